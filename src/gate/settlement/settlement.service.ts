import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Batching,
  type BatchQueue,
  chunksByWeight,
  distinct,
  Outage,
  present,
  type Settings,
  SETTINGS,
  underLock,
} from '../../platform';
import type { Entry, Outcome } from '../entry';
import { type RushKind, RushKinds, type SettlementBatch } from '../rush-kind';
import type { GateImage } from '../store/gate-image';
import { EntryBatches, type Verdict } from './entry-batches';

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

/** Decides entries for good, in MySQL. It takes the time and terms of admission from the gate, and no count. */
@Injectable()
export class SettlementService {
  private readonly queues = new Map<string, BatchQueue<Entry, Verdict>>();

  constructor(
    private readonly batching: Batching,
    private readonly kinds: RushKinds,
    private readonly batches: EntryBatches,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Settles one subject's entries in order. An outage is thrown, and is never taken for a bad entry. */
  async settle(entries: Entry[]): Promise<Settlement> {
    const { kind: name, subjectId } = present(entries[0]);
    const kind = this.kinds.get(name);
    const verdicts: Verdict[] = [];
    for (const some of chunksByWeight(entries, ENTRIES_PER_TRANSACTION, weigher(kind)))
      verdicts.push(...(await this.queueOf(kind).addAll(some)));
    // They may have been decided in several transactions, and the newest image counts the wins of all.
    const images = distinct(verdicts.map(({ images }) => images)).flatMap(
      (each) => each.get(subjectId) ?? [],
    );
    return {
      outcomes: verdicts.map(({ outcome }) => outcome),
      image: images.sort((a, b) => b.version - a.version)[0],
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
    const { settlement } = kind;
    const openUnlocked = settlement.openUnlocked?.bind(settlement);
    queue = this.batching.queue({
      name: `settle-${kind.name}`,
      size: ENTRIES_PER_TRANSACTION,
      weightOf: weigher(kind),
      subjectOf: ({ subjectId }) => subjectId,
      homeOf: ({ subjectId }) => subjectId,
      traceOf: ({ trace }) => trace,
      commonRowOf: (subjectId) => settlement.commonRowOf?.(subjectId),
      open: (tx, entries) => this.batches.locked(tx, entries, settlement.open(tx, entries)),
      openUnlocked:
        openUnlocked && (async (tx, entries) => this.batches.unlocked(tx, await openUnlocked(tx, entries))),
      lastResort: (tx, entries) =>
        this.batches.locked(tx, entries, underLock(settlement.open(tx, entries), [], rejectingInsteadOf)),
    });
    this.queues.set(kind.name, queue);
    return queue;
  }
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
