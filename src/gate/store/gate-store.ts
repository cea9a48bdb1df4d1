import { Injectable } from '@nestjs/common';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { defineScript, ignoreOutage, Redis, type Script } from '../../platform';
import { type Entry, entryIn, nameOf, type Subject, subjectNamed } from '../entry';
import { GateKeys, partitionOf } from '../gate-keys';
import { encode, type GateImage } from './gate-image';

const PUSH = defineScript('refused', join(__dirname, 'push.lua'));
const ADD_SHARES = defineScript('refused', join(__dirname, 'add-shares.lua'));
const DROP = defineScript('allowed', join(__dirname, 'drop.lua'));
const INSPECT = defineScript('allowed', join(__dirname, 'inspect.lua'));
const GATES_AT_ONCE = 100;

/** A gate as Redis has it. `inspect.lua` describes the fields. */
export interface Inspection {
  version?: number;
  terms?: string;
  isBusy: boolean;
  flaw?: string;
}

/** Tells many gates, a few at a time, so that no call waits in Redis past its deadline. */
export function forEachGate<T, Out>(subjects: T[], tell: (subject: T) => Promise<Out>): Promise<Out[]> {
  return pLimit(GATES_AT_ONCE).map(subjects, tell);
}

/** Reads and writes the gates in Redis, apart from admission and the journal. */
@Injectable()
export class GateStore {
  constructor(
    private readonly redis: Redis,
    private readonly keys: GateKeys,
  ) {}

  run<T>(script: Script, subject: Subject, args: (string | number | Buffer)[]): Promise<T> {
    return this.redis.run<T>(script, this.keys.forScript(partitionOf(subject.subjectId), [subject]), args);
  }

  /** Any process may push any committed image at any time. Returns whether the gate was missing. */
  async push(subject: Subject, image: GateImage, wrongVersion?: number): Promise<boolean> {
    const isNew = await this.run<1 | null>(PUSH, subject, [
      JSON.stringify(encode(image)),
      wrongVersion ?? '',
    ]);
    if (isNew) for (const shares of image.shares?.() ?? []) await this.run(ADD_SHARES, subject, shares);
    return isNew === 1;
  }

  async drop(subject: Subject): Promise<void> {
    await this.run(DROP, subject, [nameOf(subject)]);
  }

  /** The user's entry in the journal. Nothing if there is none, or if Redis is away. */
  async pendingOf<Ask>(subject: Subject, userId: string): Promise<Entry<Ask> | undefined> {
    const key = this.keys.ofGate(subject, 'pending');
    const text = await this.redis.call(key, (client) => client.hget(key, userId)).catch(ignoreOutage);
    return text ? entryIn(subject, text) : undefined;
  }

  async inspect(subject: Subject): Promise<Inspection> {
    return JSON.parse(await this.run<string>(INSPECT, subject, [nameOf(subject)])) as Inspection;
  }

  /** The partition's gates that were asked since they were last inspected, or are due another look. */
  async watched(partition: number, until: Date | 'all', limit: number): Promise<Subject[]> {
    const key = this.keys.ofWatched(partition);
    const names = await this.redis.call(key, (client) =>
      client.zrangebyscore(key, '-inf', until === 'all' ? '+inf' : until.getTime(), 'LIMIT', 0, limit),
    );
    return names.map(subjectNamed);
  }

  /** Until somebody asks it again. */
  async stopWatching(subject: Subject): Promise<void> {
    const key = this.keys.ofWatched(partitionOf(subject.subjectId));
    await this.redis.call(key, (client) => client.zrem(key, nameOf(subject)));
  }
}
