import { Injectable } from '@nestjs/common';
import {
  type Batch,
  type Code,
  groupBy,
  Hold,
  ignoreOutage,
  type Locking,
  NEEDS_LOCK,
  present,
  type Tx,
  underLock,
} from '../../platform';
import { type Entry, mayBeReplayed, type Outcome } from '../entry';
import { directWins, settlementSizes } from '../gate.metrics';
import { CLOCK_SLACK_MS } from '../holders/lease';
import type { SettlementBatch, UnlockedBatch } from '../rush-kind';
import type { GateImage } from '../store/gate-image';
import { GateStore } from '../store/gate-store';
import { RejectionsRepository } from './rejections.repository';
import { sealedAmong } from './seals.repository';

/** An entry that was set aside has no outcome. `images` is the whole transaction's, by subject. */
export interface Verdict {
  outcome: Outcome | undefined;
  images: Map<string, GateImage>;
}

/** Adds to a kind's batch what all kinds need: an entry keeps its first outcome, and the gates get their new images. */
@Injectable()
export class EntryBatches {
  constructor(
    private readonly rejections: RejectionsRepository,
    private readonly store: GateStore,
    private readonly hold: Hold,
  ) {}

  locked(tx: Tx, entries: Entry[], opening: Locking<SettlementBatch>): Promise<Batch<Entry, Verdict>> {
    const replayable = entries.filter(mayBeReplayed);
    const subjectIds = replayable.map(({ subjectId }) => subjectId);
    const reads = [this.rejections.reasonsOf(tx, replayable), sealedAmong(tx, subjectIds)] as const;
    return underLock(opening, [...reads], (batch, rejectedBefore, sealed) => {
      const latestMs = tx.now.getTime() + CLOCK_SLACK_MS;
      const outcomes = new Map<string, Outcome>();
      const [decided, won] = [[] as Entry[], [] as Entry[]];
      const rejected: { entry: Entry; reason: Code }[] = [];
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
        const isHeld = this.hold.isOn && !entry.boundTo;
        const outcome: Outcome = isHeld
          ? { reason: 'paused' }
          : batch.decide(entry, Math.min(entry.at, latestMs));
        if ('win' in outcome) won.push(entry);
        else if (mayBeReplayed(entry)) rejected.push({ entry, reason: outcome.reason });
        return outcome;
      };
      return {
        decide(entry) {
          const outcome = recall(entry) ?? decideNew(entry);
          if (outcome) outcomes.set(entry.id, outcome);
          if (outcome) decided.push(entry);
          return { outcome, images };
        },
        write: () => {
          if (decided.length === 0) return;
          batch.write();
          this.rejections.queueInsert(tx, rejected);
          tx.afterCommit(() => this.announce(batch, decided, won, images));
        },
      };
    });
  }

  unlocked(tx: Tx, batch: UnlockedBatch): Batch<Entry, Verdict | typeof NEEDS_LOCK> {
    const latestMs = tx.now.getTime() + CLOCK_SLACK_MS;
    const won: Entry[] = [];
    const images = new Map<string, GateImage>();
    const isHeld = this.hold.isOn;
    return {
      decide(entry) {
        const outcome = isHeld ? undefined : batch.win(entry, Math.min(entry.at, latestMs));
        if (outcome) won.push(entry);
        return outcome ? { outcome, images } : NEEDS_LOCK;
      },
      write: () => {
        if (won.length === 0) return;
        batch.write();
        tx.atCommit(() => this.rejections.queueGuard(tx, won.filter(mayBeReplayed)));
        tx.afterCommit(() => this.announce(batch, won, won, images));
      },
    };
  }

  /** Fills `images`. The journal takes them to the gates, but it knows nothing of wins by the direct path. */
  private announce(
    batch: Pick<SettlementBatch, 'imageOf'>,
    decided: Entry[],
    won: Entry[],
    images: Verdict['images'],
  ) {
    const { kind } = present(decided[0]);
    settlementSizes.observe({ kind }, decided.length);
    for (const subjectId of new Set(decided.map((entry) => entry.subjectId))) {
      const image = batch.imageOf(subjectId);
      if (typeof image === 'object') images.set(subjectId, image);
    }
    const direct = won.filter(({ grant, boundTo, subjectId }) => !grant && !boundTo && images.has(subjectId));
    for (const [subjectId, { length }] of groupBy(direct, ({ subjectId }) => subjectId)) {
      directWins.inc({ kind }, length);
      // Redis has just failed this process, so nobody waits for it. Reconciliation pushes what is lost.
      void this.store.push({ kind, subjectId }, present(images.get(subjectId))).catch(ignoreOutage);
    }
  }
}
