import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { defineScript, present, Redis } from '../../platform';
import { pendingNameOf, type Subject } from '../entry';
import { GateKeys, partitionOf } from '../gate-keys';
import { RushKinds } from '../rush-kind';
import type { Settlement } from '../settlement/settlement.service';
import { encode } from '../store/gate-image';
import { type JournalPage, pageOf, type Slice } from './journal-page';

const TAKE = defineScript('allowed', join(__dirname, 'take.lua'));
const UNLOCK = defineScript('allowed', join(__dirname, 'unlock.lua'));
const FINISH = defineScript('allowed', join(__dirname, 'finish.lua'));
const THROTTLE = defineScript('allowed', join(__dirname, 'throttle.lua'));
const BATCH_SIZE = 1_000;
/** Longer than settlement takes to give up on a locked row and try again. */
const THROTTLE_MS = 10_000;

/** Before every record. */
export const START = '0';

export type Settled = Slice & Settlement;

/** The entries that a gate admitted and settlement has not yet committed, in a Redis stream for each partition. */
@Injectable()
export class Journal {
  constructor(
    private readonly redis: Redis,
    private readonly keys: GateKeys,
    private readonly kinds: RushKinds,
  ) {}

  /** Returns `null` if another consumer is at work. */
  async take(partition: number, token: string, afterId: string, ifEmpty: 'stay' | 'leave') {
    const keys = [this.keys.ofPartition(partition, 'journal'), this.keys.ofPartition(partition, 'consumer')];
    const args = [token, BATCH_SIZE, +(ifEmpty === 'leave'), afterId];
    const reply = await this.redis.run<[ids: string[], records: string[]] | null>(TAKE, keys, args);
    return reply && pageOf(...reply, this.kinds);
  }

  async unlock(partition: number, token: string): Promise<void> {
    await this.redis.run(UNLOCK, [this.keys.ofPartition(partition, 'consumer')], [token]);
  }

  /** What is in the stream with this key now, read without the consumer's lock. */
  async *pages(key: string): AsyncIterable<JournalPage> {
    const [newest] = await this.redis.call(key, (client) => client.xrevrange(key, '+', '-', 'COUNT', 1));
    for (let afterId = START; newest && afterId !== newest[0];) {
      const rows = await this.redis.call(key, (client) =>
        client.xrange(key, `(${afterId}`, newest[0], 'COUNT', BATCH_SIZE),
      );
      if (rows.length === 0) return;
      const [ids, records] = [rows.map(([id]) => id), rows.map(([, fields]) => fields[1] ?? '')];
      const page = pageOf(ids, records, this.kinds);
      afterId = present(page.lastId);
      yield page;
    }
  }

  /** How many entries wait in the partition, and when the oldest was admitted. */
  async backlog(partition: number): Promise<{ depth: number; oldestAtMs: number | null }> {
    const key = this.keys.ofPartition(partition, 'journal');
    const [depth, [oldest]] = await this.redis.call(key, (client) =>
      Promise.all([client.xlen(key), client.xrange(key, '-', '+', 'COUNT', 1)]),
    );
    return { depth, oldestAtMs: oldest ? parseInt(oldest[0]) : null };
  }

  /** Deletes the records that have an outcome and the unreadable ones, and brings their gates up to date. */
  async finish(partition: number, slices: Settled[], unreadableIds: string[] = []): Promise<void> {
    const settled = slices.filter(({ outcomes }) => outcomes.some(Boolean));
    const subjects = settled.map(({ entries, recordIds, outcomes, image }) => {
      const decided = entries.filter((_, index) => outcomes[index]);
      return {
        image: image && encode(image),
        recordIds: recordIds.filter((_, index) => outcomes[index]),
        names: decided.map(pendingNameOf),
        deducted: decided.map(({ deducted }) => deducted ?? {}),
      };
    });
    const recordIds = unreadableIds.concat(...subjects.map(({ recordIds }) => recordIds));
    if (recordIds.length === 0) return;
    await this.redis.run(FINISH, this.keys.forScript(partition, settled), [
      JSON.stringify({ recordIds, subjects }),
    ]);
  }

  /** Keeps a subject whose row stays locked from filling the journal that it shares with others. */
  async throttle(subject: Subject, isOn: boolean): Promise<void> {
    const keys = this.keys.forScript(partitionOf(subject.subjectId), [subject]);
    await this.redis.run(THROTTLE, keys, [isOn ? THROTTLE_MS : 0]);
  }
}
