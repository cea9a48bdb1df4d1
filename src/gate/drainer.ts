import { Inject, Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batcher, chunks, ignoreOutage, isId, ROLE, type Role, toUserId } from '../platform';
import type { Entry, Outcome } from './entry';
import { Journal, type Records } from './journal';
import { PARTITIONS } from './keys';
import { Settlement } from './settlement';
import { Waiters } from './waiters';

/** In a rush the next entry is moments away, and looking again is cheaper than another job. */
const LINGER_LOOKS = 5;
const LINGER_MS = 2;
/** A backlog is settled in pieces, so that even a slow MySQL commits each one within its deadline. */
const ENTRIES_PER_TRANSACTION = 2_000;

/** Moves entries from the journal through settlement, and their outcomes back. */
@Injectable()
export class Drainer implements OnModuleDestroy {
  private readonly logger = new Logger(Drainer.name);
  private readonly running = new Set<Promise<void>>();
  /** The partitions whose leased records this process is settling. */
  private readonly busy = new Set<number>();
  private stopping = false;

  /** Partitions that are ready together share a transaction, which keeps many small packets cheap. */
  private readonly batches = new Batcher<Entry[], Map<string, Outcome>>(
    async (batches) => {
      const outcomes = new Map<string, Outcome>();
      for (const entries of chunks(batches.flat(), ENTRIES_PER_TRANSACTION)) {
        for (const [entryId, outcome] of await this.settlement.settle(entries))
          outcomes.set(entryId, outcome);
      }
      return batches.map(() => outcomes);
    },
    { lanes: 2, size: 8 },
  );

  constructor(
    private readonly journal: Journal,
    private readonly settlement: Settlement,
    private readonly waiters: Waiters,
    @Inject(ROLE) private readonly role: Role,
  ) {}

  /** Drains until the partition is empty. After a fault its entries stay, and the sweep comes back. */
  drain(partition: number): Promise<void> {
    // A slow MySQL outlasts the lease, and reading the same records again would only pile them up.
    if (this.stopping || this.busy.has(partition)) return Promise.resolve();
    const run = this.drainWhileLeased(partition)
      .catch((error: unknown) => this.logger.error(error))
      .finally(() => this.running.delete(run));
    this.running.add(run);
    return run;
  }

  /** Settles everything that is in the partition now, whoever else is draining it. */
  async flush(partition: number, onProgress?: () => Promise<void>): Promise<void> {
    const lastId = await this.journal.newestId(partition);
    if (lastId === undefined) return;
    const next = () => this.journal.upTo(partition, lastId);
    for (let records = await next(); records.ids.length > 0; await onProgress?.()) {
      records = await this.settle(partition, records, next);
    }
  }

  /** Goes around BullMQ, so that no lost, stalled or delayed job can hold a partition up. */
  @Cron(CronExpression.EVERY_SECOND)
  sweep(): void {
    for (const partition of PARTITIONS) void this.drain(partition);
  }

  /** This may be the last worker, and Redis may not outlive it, so it leaves no admitted entry behind. */
  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.running);
    if (this.role !== 'api')
      await Promise.all(PARTITIONS.map((each) => this.flush(each).catch(ignoreOutage)));
  }

  private async drainWhileLeased(partition: number): Promise<void> {
    const token = randomUUID();
    let looksLeft = 0;
    const take = () => this.journal.take(partition, token, looksLeft > 0 ? 'stay' : 'leave');
    for (let records = await take(); records !== null;) {
      if (this.stopping) return this.journal.release(partition, token);
      if (records.ids.length > 0) {
        looksLeft = LINGER_LOOKS;
        this.busy.add(partition);
        records = await this.settle(partition, records, take).finally(() => this.busy.delete(partition));
      } else if (looksLeft-- > 0) {
        records = await sleep(LINGER_MS).then(take);
      } else {
        return;
      }
    }
  }

  /** `next` is sent to Redis right behind the outcomes, without waiting for their reply. */
  private async settle<T>(partition: number, { ids, records }: Records, next: () => Promise<T>): Promise<T> {
    const entries = records.flatMap((record) => this.decode(record) ?? []);
    const outcomes = await this.batches.add(entries);
    try {
      return (await Promise.all([this.journal.finish(partition, ids, entries, outcomes), next()]))[1];
    } finally {
      // After the gate, so that a winner who polls or repeats at once is not told `pending`. And after the
      // next batch has left for MySQL, which then works while these answers are written.
      process.nextTick(() => setImmediate(() => this.waiters.deliver(entries, outcomes)));
    }
  }

  /** A record that does not even say whose it is cannot be rejected. It is dropped, and reconciliation mends the gate. */
  private decode(record: string): Entry | undefined {
    try {
      const entry = JSON.parse(record) as Entry;
      const hasUser = typeof entry.userId === 'string' && toUserId(entry.userId) !== undefined;
      const named = isId(entry.id) && isId(entry.subjectId) && hasUser;
      if (named && this.settlement.knows(entry.kind))
        return { grant: {}, ...entry, at: Number(entry.at) || 0 };
    } catch {
      // It is reported below, like any other unreadable record.
    }
    this.logger.error('Dropped a journal record that is not an entry');
    return undefined;
  }
}
