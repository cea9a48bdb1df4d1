import { Injectable } from '@nestjs/common';
import { groupBy, present, Redis } from '../platform';
import { committedMark, type Entry, type Outcome } from './entry';
import { Keys } from './keys';
import { SCRIPTS } from './scripts';

const BATCH_SIZE = 1_000;

/** Records as the stream holds them, oldest first. */
export interface Records {
  ids: string[];
  records: string[];
}

/** The entries that a gate admitted and settlement has not yet committed: a stream per partition. */
@Injectable()
export class Journal {
  constructor(
    private readonly redis: Redis,
    private readonly keys: Keys,
  ) {}

  /** Returns `null` if another drainer is at work. */
  async take(partition: number, token: string, ifEmpty: 'stay' | 'leave'): Promise<Records | null> {
    const keys = [this.keys.ofPartition(partition, 'journal'), this.keys.ofPartition(partition, 'drainer')];
    const reply = await this.redis.run<string | null>(SCRIPTS.take, keys, [
      token,
      BATCH_SIZE,
      +(ifEmpty === 'leave'),
    ]);
    if (reply === null) return null;
    const taken = JSON.parse(reply) as Records;
    // Lua encodes an empty list as an object.
    return Array.isArray(taken.ids) ? taken : { ids: [], records: [] };
  }

  async release(partition: number, token: string): Promise<void> {
    await this.redis.run(SCRIPTS.release, [this.keys.ofPartition(partition, 'drainer')], [token]);
  }

  async newestId(partition: number): Promise<string | undefined> {
    const key = this.keys.ofPartition(partition, 'journal');
    return (await this.redis.call(key, (client) => client.xrevrange(key, '+', '-', 'COUNT', 1)))[0]?.[0];
  }

  /** Reads without the drainer's lease. */
  async upTo(partition: number, lastId: string, limit = BATCH_SIZE): Promise<Records> {
    const key = this.keys.ofPartition(partition, 'journal');
    const rows = await this.redis.call(key, (client) => client.xrange(key, '-', lastId, 'COUNT', limit));
    return { ids: rows.map(([id]) => id), records: rows.map(([, fields]) => fields[1] ?? '') };
  }

  /** How many entries wait, and when the oldest was admitted. */
  async backlog(partition: number): Promise<{ depth: number; oldestAtMs: number | null }> {
    const key = this.keys.ofPartition(partition, 'journal');
    const [depth, { ids }] = await Promise.all([
      this.redis.call(key, (client) => client.xlen(key)),
      this.upTo(partition, '+', 1),
    ]);
    return { depth, oldestAtMs: ids[0] === undefined ? null : parseInt(ids[0]) };
  }

  async finish(
    partition: number,
    recordIds: string[],
    entries: Entry[],
    outcomes: Map<string, Outcome>,
  ): Promise<void> {
    const ofEachSubject = [...groupBy(entries, ({ subjectId }) => subjectId).values()];
    const subjects = ofEachSubject.map((own) => ({
      userIds: own.map(({ userId }) => userId),
      entryIds: own.map(({ id }) => id),
      marks: own.map(({ id }) => {
        const outcome = present(outcomes.get(id));
        return 'win' in outcome ? committedMark(id, outcome.win) : '';
      }),
    }));
    const marksKeys = ofEachSubject.map(([first]) => this.keys.ofGate(present(first), 'marks'));
    const keys = [this.keys.ofPartition(partition, 'journal'), ...marksKeys];
    await this.redis.run(SCRIPTS.finish, keys, [JSON.stringify({ recordIds, subjects })]);
  }
}
