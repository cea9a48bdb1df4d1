import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batching, type HeldUpWork, ignoreOutage, present } from '../../platform';
import { WaitingRequests } from '../admission/waiting-requests';
import { type Lane, PARTITIONS } from '../gate-keys';
import { SettlementService } from '../settlement/settlement.service';
import { Journal, type Settled } from './journal';
import { JournalFlusher } from './journal-flusher';
import type { Slice } from './journal-page';
import { ReadingPosition } from './reading-position';

/** In a rush the next entry is moments away, and looking again is cheaper than another job. */
const LINGER_LOOKS = 5;
const LINGER_MS = 2;
/** While entries wait for a row the consumer stays, since a new one would read them all again. */
const STAY_MS = 10;

const nameOfLane = ({ partition, number }: Lane) => `${partition}:${number}`;

/** Moves entries from the journal through settlement, and their outcomes back. */
@Injectable()
export class JournalConsumer implements OnModuleDestroy {
  private readonly logger = new Logger(JournalConsumer.name);
  private readonly running = new Set<Promise<void>>();
  /** The lanes whose records this process is settling. */
  private readonly busy = new Set<string>();
  private readonly heldUp = new Map<string, HeldUpWork>();
  private stopping = false;

  constructor(
    private readonly batching: Batching,
    private readonly journal: Journal,
    private readonly settlement: SettlementService,
    private readonly waiters: WaitingRequests,
    private readonly flusher: JournalFlusher,
  ) {}

  /** Drains until the lane is empty. After a fault its entries stay, and the sweep comes back. */
  drain(lane: Lane): Promise<void> {
    // A slow MySQL outlasts the journal's lock, and reading the same records again would only pile them up.
    if (this.stopping || this.busy.has(nameOfLane(lane))) return Promise.resolve();
    const run = this.drainWhileLocked(lane)
      .catch((error: unknown) => this.logger.error(error))
      .finally(() => this.running.delete(run));
    this.running.add(run);
    return run;
  }

  /** Goes around BullMQ, so that no lost, stalled or delayed job can hold a partition up. */
  @Cron(CronExpression.EVERY_SECOND)
  sweep(): void {
    for (const partition of PARTITIONS)
      this.journal.backlog(partition).then(
        ({ lanes }) => lanes.forEach((lane) => void this.drain(lane)),
        (error: unknown) => this.logger.error(error),
      );
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.running);
    await this.flusher.leaveNothingBehind();
  }

  private async drainWhileLocked(lane: Lane): Promise<void> {
    const token = randomUUID();
    const position = new ReadingPosition((subjectId) => this.heldUpIn(lane).has(subjectId));
    let looksLeft = 0;
    const ifEmpty = () => (looksLeft > 0 || position.isWaiting ? 'stay' : 'leave');
    const take = () => this.journal.take(lane, token, position.next(), ifEmpty());

    for (let page = await take(); page !== null;) {
      if (this.stopping) return this.journal.unlock(lane, token);
      const slices = position.read(page);
      if (page.lastId !== undefined) {
        looksLeft = LINGER_LOOKS;
        const settled = await this.settle(lane, slices, position);
        [, page] = await Promise.all([this.finish(lane, settled, page.unreadableIds), take()]);
      } else if (looksLeft-- > 0 || position.isWaiting) {
        page = await sleep(looksLeft < 0 ? STAY_MS : LINGER_MS).then(take);
      } else {
        return;
      }
    }
  }

  private heldUpIn(lane: Lane): HeldUpWork {
    const heldUp = this.heldUp.get(nameOfLane(lane)) ?? this.batching.heldUpWork();
    this.heldUp.set(nameOfLane(lane), heldUp);
    return heldUp;
  }

  /** Returns the slices that are committed. One that is held up is left to finish by itself. */
  private async settle(lane: Lane, slices: Slice[], position: ReadingPosition): Promise<Settled[]> {
    const settled: Settled[] = [];
    let isLate = false;
    const settleOne = async (slice: Slice) => {
      const own = { ...slice, ...(await this.settlement.settle(slice.entries)) };
      slice.entries.forEach(({ id }, index) => {
        if (!own.outcomes[index]) position.setAside(present(slice.recordIds[index]), id);
      });
      if (isLate) await Promise.all([this.finish(lane, [own]), this.journal.throttle(slice, false)]);
      else settled.push(own);
    };
    this.busy.add(nameOfLane(lane));
    const left = await this.heldUpIn(lane)
      .waitFor(new Map(slices.map((slice) => [slice.subjectId, settleOne(slice)])))
      .finally(() => this.busy.delete(nameOfLane(lane)));
    isLate = true;
    for (const slice of slices.filter(({ subjectId }) => left.includes(subjectId))) {
      position.passOver(slice.subjectId);
      void this.journal.throttle(slice, true).catch(ignoreOutage);
    }
    return settled;
  }

  private async finish(lane: Lane, settled: Settled[], unreadableIds?: string[]): Promise<void> {
    try {
      await this.journal.finish(lane, settled, unreadableIds);
    } finally {
      // After the gate, so that a winner who polls or repeats at once is not told `pending`. And after the
      // next batch has left for MySQL, which then works while these answers are written.
      setImmediate(() => setImmediate(() => this.waiters.deliver(settled)));
    }
  }
}
