import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batching, groupBy, ignoreOutage, present, type Role, ROLE, withDeadline } from '../../platform';
import { WaitingRequests } from '../admission/waiting-requests';
import { GateKeys, type Lane, partitionOf, PARTITIONS } from '../gate-keys';
import { SET_ASIDE_PAUSE_MS, SettlementService } from '../settlement/settlement.service';
import { Journal } from './journal';
import { partOf, type Slice } from './journal-page';

/** The longest that a refund waits for entries in flight. Any that come later are told `ended`. */
const HONOUR_TIMEOUT_MS = 5_000;
/** For an entry that is set aside. Waiting longer for one wallet would hold up other subjects' refunds. */
const TRIES = 5;

/** Settles what is in the journal now, whoever else is draining it, for those who cannot go on until it is. */
@Injectable()
export class JournalFlusher {
  constructor(
    private readonly batching: Batching,
    private readonly keys: GateKeys,
    private readonly journal: Journal,
    private readonly settlement: SettlementService,
    private readonly waiters: WaitingRequests,
    @Inject(ROLE) private readonly role: Role,
  ) {}

  /** Reads each journal once. Each subject has its own promise, so that none waits for one that is held up. */
  flushEach(subjectIds: string[]): Map<string, Promise<void>> {
    const flushes = new Map<string, Promise<void>>();
    for (const [partition, own] of groupBy(subjectIds, partitionOf)) {
      const started = this.start(partition, (id) => own.includes(id));
      for (const id of own)
        flushes.set(
          id,
          started.then((each) => each.get(id)),
        );
    }
    return flushes;
  }

  /**
   * Starts settling the entries of subjects that are about to be closed, and returns a way to wait for one subject's.
   * Settlement needs the subject's lock, so that wait must end before the lock is taken.
   */
  honourInFlight(subjectIds: string[]): (id: string) => Promise<void> {
    const flushes = this.flushEach(subjectIds);
    return (id) =>
      withDeadline(present(flushes.get(id)), HONOUR_TIMEOUT_MS, 'The journal').catch(ignoreOutage);
  }

  /** This may be the last worker, and Redis may not outlive it. */
  async leaveNothingBehind(): Promise<void> {
    if (this.role === 'api') return;
    const flushAll = async (partition: number) =>
      Promise.all((await this.start(partition, () => true)).values());
    await Promise.all(PARTITIONS.map((partition) => flushAll(partition).catch(ignoreOutage)));
  }

  /** Resolves when only the subjects that are held up are left, with the end of each subject's flush. */
  private async start(
    partition: number,
    isWanted: (subjectId: string) => boolean,
  ): Promise<Map<string, Promise<void>>> {
    const heldUp = this.batching.heldUpWork();
    const flushes = new Map<string, Promise<void>>();
    for (const lane of (await this.journal.backlog(partition)).lanes)
      for await (const page of this.journal.pages(this.keys.ofLane(lane, 'journal'))) {
        const work = new Map<string, Promise<void>>();
        for (const slice of page.slices.filter(({ subjectId }) => isWanted(subjectId))) {
          const earlier = flushes.get(slice.subjectId) ?? Promise.resolve();
          const flush = earlier.then(() => this.settle(lane, slice));
          flushes.set(slice.subjectId, flush);
          work.set(slice.subjectId, flush);
        }
        await heldUp.waitFor(work);
      }
    return flushes;
  }

  private async settle(lane: Lane, slice: Slice, triesLeft = TRIES): Promise<void> {
    const settled = { ...slice, ...(await this.settlement.settle(slice.entries)) };
    await this.journal.finish(lane, [settled]).finally(() => this.waiters.deliver([settled]));
    const left = partOf(slice, (index) => !settled.outcomes[index]);
    if (left.entries.length > 0 && triesLeft > 1)
      await sleep(SET_ASIDE_PAUSE_MS).then(() => this.settle(lane, left, triesLeft - 1));
  }
}
