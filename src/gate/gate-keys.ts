import { Injectable } from '@nestjs/common';
import { crc32 } from 'node:zlib';
import { groupBy, newId, Redis, sliceOf } from '../platform';
import { nameOf, type Subject } from './entry';

/** Part of the stored format: changing the count would strand the entries in flight. */
export const PARTITIONS = Array.from({ length: 16 }, (_, partition) => partition);

/** Those of each partition's journal, counted from 1 as in Lua. So this many workers can share one sale. */
export const LANES = [1, 2, 3, 4];

/** One stream of a partition's journal, which one consumer drains at a time. */
export interface Lane {
  partition: number;
  number: number;
}

const nameInLane = (name: string, lane: number) => (lane === 1 ? name : `${name}:${lane}`);

/** `store/gate.lua` describes them, and has them in this order. */
const PARTITION_KEYS = [
  ...['journal', 'consumer'].flatMap((name) => LANES.map((lane) => nameInLane(name, lane))),
  'depths',
  'watched',
];
const GATE_KEYS = ['state', 'pending', 'deducted', 'holders', 'shares', 'misses'] as const;

export function partitionOf(subjectId: string): number {
  return crc32(subjectId) % PARTITIONS.length;
}

const ZEROS = '000';

/** All endings of three hex digits, by what they change in an id's partition. A CRC is linear, so that is the same for every id. */
const ENDINGS = groupBy(
  Array.from({ length: 16 ** ZEROS.length }, (_, ending) => ending.toString(16).padStart(ZEROS.length, '0')),
  (ending) => partitionOf(ending) ^ partitionOf(ZEROS),
);

/** New ids, in order, of subjects that share another's partition and shard, so that their entries share a batch and their rows a server. */
export function newIdsBeside(subjectId: string, count: number, now: Date): string[] {
  const [ids, partition, slice] = [[] as string[], partitionOf(subjectId), sliceOf(subjectId)];
  while (ids.length < count) {
    const stem = newId(now).slice(0, -ZEROS.length);
    const ending = ENDINGS.get(partitionOf(stem + ZEROS) ^ partition)?.find(
      (each) => sliceOf(stem + each) === slice,
    );
    if (ending) ids.push(stem + ending);
  }
  return ids.sort();
}

/** The names of the gates' keys. None holds a user's text: user ids are only ever fields or members. */
@Injectable()
export class GateKeys {
  constructor(private readonly redis: Redis) {}

  ofWatched(partition: number): string {
    return this.redis.key(partition, 'watched');
  }

  ofLane({ partition, number }: Lane, name: 'journal' | 'consumer'): string {
    return this.redis.key(partition, nameInLane(name, number));
  }

  ofGate(subject: Subject, name: (typeof GATE_KEYS)[number]): string {
    return this.redis.key(partitionOf(subject.subjectId), `${nameOf(subject)}:${name}`);
  }

  /** For a script about these gates of one partition. */
  forScript(partition: number, subjects: Subject[] = []): string[] {
    return [
      ...PARTITION_KEYS.map((name) => this.redis.key(partition, name)),
      ...subjects.flatMap((subject) =>
        GATE_KEYS.map((name) => this.redis.key(partition, `${nameOf(subject)}:${name}`)),
      ),
    ];
  }
}
