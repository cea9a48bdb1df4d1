import { Injectable } from '@nestjs/common';
import { crc32 } from 'node:zlib';
import { Redis } from '../platform';
import { nameOf, type Subject } from './gate-kind';

/** Part of the stored format: changing the count would strand the entries in flight. */
export const PARTITIONS = Array.from({ length: 16 }, (_, partition) => partition);

export function partitionOf(subjectId: string): number {
  return crc32(subjectId) % PARTITIONS.length;
}

/** The names of the gates' keys. None holds a user's text: user ids are only ever fields of a hash. */
@Injectable()
export class Keys {
  constructor(private readonly redis: Redis) {}

  ofPartition(partition: number, name: 'journal' | 'drainer' | 'watched'): string {
    return this.redis.key(partition, name);
  }

  ofGate(subject: Subject, name: 'state' | 'marks' | 'users' | 'shares'): string {
    return this.redis.key(partitionOf(subject.subjectId), `${nameOf(subject)}:${name}`);
  }

  /** In the order that `lua/prelude.lua` names them. */
  forScript(subject: Subject): string[] {
    const partition = partitionOf(subject.subjectId);
    return [
      ...(['state', 'marks', 'users', 'shares'] as const).map((name) => this.ofGate(subject, name)),
      ...(['journal', 'drainer', 'watched'] as const).map((name) => this.ofPartition(partition, name)),
    ];
  }
}
