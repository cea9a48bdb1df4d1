import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { defineScript, distinct, idsOf, present, Redis, sum } from '../../platform';
import { pendingNameOf, type Subject } from '../entry';
import { GateKeys, type Lane, LANES, partitionOf } from '../gate-keys';
import { RushKinds } from '../rush-kind';
import type { Settlement } from '../settlement/settlement.service';
import { encode } from '../store/gate-image';
import { toldOnce } from '../told-once';
import { type JournalPage, pageOf, type Slice } from './journal-page';

const TAKE = defineScript('allowed', join(__dirname, 'take.lua'));
const UNLOCK = defineScript('allowed', join(__dirname, 'unlock.lua'));
const FINISH = defineScript('allowed', join(__dirname, 'finish.lua'));
const BACKLOG = defineScript('allowed', join(__dirname, 'backlog.lua'));
const THROTTLE = defineScript('allowed', join(__dirname, 'throttle.lua'));
const BATCH_SIZE = 1_000;
/** Their entries must fit into one command from Lua, which takes under 8,000 arguments. */
const RECORDS_PER_PAGE = 25;
/** Longer than settlement takes to give up on a locked row and try again. */
const THROTTLE_MS = 10_000;

/** Before every record. */
export const START = '0';

export type Settled = Slice & Settlement;

/** How many entries wait in a partition, when the oldest was admitted, and the lanes that have any. */
interface Backlog {
  depth: number;
  oldestAtMs: number | null;
  lanes: Lane[];
}

/** The entries that a gate admitted and settlement has not yet committed, in Redis streams. */
@Injectable()
export class Journal {
  constructor(
    private readonly redis: Redis,
    private readonly keys: GateKeys,
    private readonly kinds: RushKinds,
  ) {}

  /** Returns `null` if another consumer is at work. */
  async take({ partition, number }: Lane, token: string, afterId: string, ifEmpty: 'stay' | 'leave') {
    const args = [number, token, BATCH_SIZE, +(ifEmpty === 'leave'), afterId];
    const reply = await this.redis.run<[ids: string[], records: string[]] | null>(
      TAKE,
      this.keys.forScript(partition),
      args,
    );
    return reply && pageOf(...reply, this.kinds);
  }

  async unlock(lane: Lane, token: string): Promise<void> {
    await this.redis.run(UNLOCK, [this.keys.ofLane(lane, 'consumer')], [token]);
  }

  /** What is in the stream with this key now, read without the consumer's lock. */
  async *pages(key: string): AsyncIterable<JournalPage> {
    const [newest] = await this.redis.call(key, (client) => client.xrevrange(key, '+', '-', 'COUNT', 1));
    for (let afterId = START; newest && afterId !== newest[0];) {
      const rows = await this.redis.call(key, (client) =>
        client.xrange(key, `(${afterId}`, newest[0], 'COUNT', RECORDS_PER_PAGE),
      );
      if (rows.length === 0) return;
      const [ids, records] = [rows.map(([id]) => id), rows.map(([, fields]) => fields[1] ?? '')];
      const page = pageOf(ids, records, this.kinds);
      afterId = present(page.lastId);
      yield page;
    }
  }

  async backlog(partition: number): Promise<Backlog> {
    const all = await this.redis.run<[depth: number, oldestId?: string][]>(
      BACKLOG,
      this.keys.forScript(partition),
    );
    const timesMs = all.flatMap(([, oldestId]) => (oldestId ? parseInt(oldestId) : []));
    return {
      depth: sum(all, ([depth]) => depth),
      oldestAtMs: timesMs.length > 0 ? Math.min(...timesMs) : null,
      lanes: LANES.filter((_, index) => all[index]?.[1]).map((number) => ({ partition, number })),
    };
  }

  /** Deletes the records whose entries all have an outcome and the unreadable ones, and brings their gates up to date. */
  async finish(lane: Lane, slices: Settled[], unreadableIds: string[] = []): Promise<void> {
    const settled = slices.filter(({ outcomes }) => outcomes.some(Boolean));
    if (settled.length + unreadableIds.length === 0) return;
    const doneIds = new Set([...unreadableIds, ...settled.flatMap(({ recordIds }) => distinct(recordIds))]);
    const subjects = settled.map(({ entries, outcomes, image, recordIds }) => {
      recordIds.forEach((id, index) => outcomes[index] ?? doneIds.delete(id));
      const decided = entries.filter((_, index) => outcomes[index]);
      const [deductions, deductionOf] = toldOnce(decided, ({ deducted }) => deducted ?? {});
      const names = decided.map(pendingNameOf);
      return { image: image && encode(image), ids: idsOf(decided), names, deductions, deductionOf };
    });
    const batch = JSON.stringify({ recordIds: [...doneIds], subjects });
    await this.redis.run(FINISH, this.keys.forScript(lane.partition, settled), [lane.number, batch]);
  }

  /** Keeps a subject whose row stays locked from filling the journal that it shares with others. */
  async throttle(subject: Subject, isOn: boolean): Promise<void> {
    const keys = this.keys.forScript(partitionOf(subject.subjectId), [subject]);
    await this.redis.run(THROTTLE, keys, [isOn ? THROTTLE_MS : 0]);
  }
}
