import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Batching,
  type BatchQueue,
  chunksByWeight,
  type Code,
  ignoreOutage,
  Outage,
  present,
  type Settings,
  SETTINGS,
  type Tx,
  underLock,
} from '../../platform';
import type { Entry, Outcome } from '../entry';
import { directWins, settlementSizes } from '../gate.metrics';
import { CLOCK_SLACK_MS } from '../holders/lease';
import { type RushKind, RushKinds, type SettlementBatch } from '../rush-kind';
import type { GateImage } from '../store/gate-image';
import { GateStore } from '../store/gate-store';
import { RejectionsRepository } from './rejections.repository';
import { sealedAmong } from './seals.repository';

/** A backlog is settled in pieces, so that even a slow MySQL commits each one within its deadline. */
const ENTRIES_PER_TRANSACTION = 2_000;
/** A direct entry that has queued this long is turned away, so that a stalled MySQL leaves no request hanging. */
const DIRECT_PATIENCE_MS = 2_000;
/** Between the tries of an entry that was set aside. */
export const SET_ASIDE_PAUSE_MS = 50;

/** What became of one subject's entries. One that was set aside has no outcome. */
export interface Settlement {
  outcomes: (Outcome | undefined)[];
  /** The subject after them, for its gate. */
  image: GateImage | undefined;
}

/** `images` is the whole transaction's, by subject. */
interface Verdict {
  outcome: Outcome | undefined;
  images: Map<string, GateImage>;
}

/** Decides entries for good, in MySQL. It takes the time and terms of admission from the gate, and no count. */
@Injectable()
export class SettlementService {
  private readonly queues = new Map<string, BatchQueue<Entry, Verdict>>();

  constructor(
    private readonly batching: Batching,
    private readonly kinds: RushKinds,
    private readonly rejections: RejectionsRepository,
    private readonly store: GateStore,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Settles one subject's entries in order. An outage is thrown, and is never taken for a bad entry. */
  async settle(entries: Entry[]): Promise<Settlement> {
    const { kind: name, subjectId } = present(entries[0]);
    const kind = this.kinds.get(name);
    const verdicts: Verdict[] = [];
    for (const some of chunksByWeight(entries, ENTRIES_PER_TRANSACTION, weigher(kind)))
      verdicts.push(...(await this.queueOf(kind).addAll(some)));
    return {
      outcomes: verdicts.map(({ outcome }) => outcome),
      image: verdicts.at(-1)?.images.get(subjectId),
    };
  }

  /** The direct path, for a subject with no gate and while Redis is away. */
  async settleDirectly(entry: Entry): Promise<Outcome> {
    const limits = { maxWaiting: this.settings.directLimit, patienceMs: DIRECT_PATIENCE_MS };
    const deadlineMs = performance.now() + DIRECT_PATIENCE_MS;
    for (;;) {
      const { outcome } = await this.queueOf(this.kinds.get(entry.kind)).add(entry, limits);
      if (outcome) return outcome;
      if (performance.now() > deadlineMs) throw new Outage('A row stayed locked');
      await sleep(SET_ASIDE_PAUSE_MS);
    }
  }

  private queueOf(kind: RushKind): BatchQueue<Entry, Verdict> {
    let queue = this.queues.get(kind.name);
    if (queue) return queue;
    const open = (tx: Tx, entries: Entry[], adapt = (batch: SettlementBatch) => batch) => {
      const replayable = entries.filter(mayBeReplayed);
      const subjectIds = replayable.map(({ subjectId }) => subjectId);
      return underLock(
        kind.settlement.open(tx, entries),
        [this.rejections.reasonsOf(tx, replayable), sealedAmong(tx, subjectIds)],
        (batch, rejectedBefore, sealed) =>
          this.withRecords(tx, kind.name, adapt(batch), rejectedBefore, sealed),
      );
    };
    queue = this.batching.queue({
      name: `settle-${kind.name}`,
      size: ENTRIES_PER_TRANSACTION,
      weightOf: weigher(kind),
      subjectOf: ({ subjectId }) => subjectId,
      homeOf: ({ subjectId }) => subjectId,
      commonRowOf: (subjectId) => kind.settlement.commonRowOf?.(subjectId),
      open,
      lastResort: (tx, entries) => open(tx, entries, rejectingInsteadOf),
    });
    this.queues.set(kind.name, queue);
    return queue;
  }

  /** Adds what all kinds need: an entry keeps its first outcome, and the gates get their new images. */
  private withRecords(
    tx: Tx,
    kind: string,
    batch: SettlementBatch,
    rejectedBefore: Map<string, Code>,
    sealed: Set<string>,
  ) {
    const latestMs = tx.now.getTime() + CLOCK_SLACK_MS;
    const outcomes = new Map<string, Outcome>();
    const rejected: { entry: Entry; reason: Code }[] = [];
    /** Each subject of the batch, with its number of wins by the direct path. */
    const subjects = new Map<string, number>();
    const images = new Map<string, GateImage>();

    const recall = (entry: Entry): Outcome | undefined => {
      const reason = rejectedBefore.get(entry.id);
      return outcomes.get(entry.id) ?? (reason ? { reason } : batch.earlierWin(entry));
    };
    const decideNew = (entry: Entry): Outcome | undefined => {
      // It is not stored, since it may be an erased user's. A direct one is judged as of now, after the end.
      if (sealed.has(entry.subjectId) && mayBeReplayed(entry))
        return entry.grant ? { reason: 'ended' } : batch.decide(entry, latestMs);
      if (batch.isBlocked?.(entry)) return undefined;
      const outcome = batch.decide(entry, Math.min(entry.at, latestMs));
      if ('reason' in outcome && mayBeReplayed(entry)) rejected.push({ entry, reason: outcome.reason });
      if ('win' in outcome && !entry.grant && !entry.boundTo)
        subjects.set(entry.subjectId, present(subjects.get(entry.subjectId)) + 1);
      return outcome;
    };
    return {
      decide(entry: Entry): Verdict {
        if (!subjects.has(entry.subjectId)) subjects.set(entry.subjectId, 0);
        const outcome = recall(entry) ?? decideNew(entry);
        if (outcome) outcomes.set(entry.id, outcome);
        return { outcome, images };
      },
      write: async () => {
        if (outcomes.size === 0) return;
        await batch.write();
        this.rejections.queueInsert(tx, rejected);
        tx.afterCommit(() => settlementSizes.observe({ kind }, outcomes.size));
        for (const [subjectId, wins] of subjects) {
          const image = batch.imageOf(subjectId);
          if (typeof image !== 'object') continue;
          images.set(subjectId, image);
          if (wins === 0) continue;
          tx.afterCommit(() => directWins.inc({ kind }, wins));
          // Redis has just failed this process, so nobody waits for it. Reconciliation pushes what is lost.
          tx.afterCommit(() => void this.store.push({ kind, subjectId }, image).catch(ignoreOutage));
        }
      },
    };
  }
}

function mayBeReplayed(entry: Entry): boolean {
  return entry.grant !== undefined || entry.doubtful === true;
}

const weigher =
  ({ settlement }: RushKind) =>
  (entry: Entry) =>
    settlement.weightOf?.(entry) ?? 1;

/** Keeps a win that is already committed, but writes no new one. */
function rejectingInsteadOf(batch: SettlementBatch): SettlementBatch {
  return {
    earlierWin: (entry) => batch.earlierWin(entry),
    decide: () => ({ reason: 'invalid_state' }),
    imageOf: (subjectId) => batch.imageOf(subjectId),
    write: () => undefined,
  };
}
