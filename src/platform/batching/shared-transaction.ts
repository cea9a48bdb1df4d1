import { Logger } from '@nestjs/common';
import { distinct, present } from '../collections';
import type { Database } from '../database/database';
import { isDuplicateKey, isFailedGuard } from '../database/errors';
import type { Tx, WhenBusy } from '../database/sql';
import { Outage } from '../refusal';
import { type Span, within } from '../telemetry/tracing';
import { type BatchKind, type LoggedAction, NEEDS_LOCK, type OpenBatch } from './batch';
import { batchSizes, busyRows, lateLocks } from './batch-metrics';
import type { RowWaits } from './row-waits';

export interface Home {
  subjectId: string;
  shard: number;
}

/** A member, and what has become of it. It has no `ending` while its row is someone else's. */
export interface Place<Member, Out> {
  member: Member;
  home?: Home;
  span?: Span;
  ending?: { outcome: Out; followedUp: Promise<unknown> } | { error: unknown };
}

/** From this many members on, a batch holds its lock long enough for taking it last to be worth a second transaction. */
export const CROWD = 16;

export const isOpen = ({ ending }: Place<unknown, unknown>) => ending === undefined;

const logger = new Logger('Batch');

/** Commits members of one kind together, so that each ends as it would have alone. */
export class SharedTransaction<Member, Out> {
  constructor(
    private readonly database: Database,
    private readonly rowWaits: RowWaits,
    private readonly kind: BatchKind<Member, Out>,
  ) {}

  /** An outage ends only the members that are not committed by then. */
  async run(places: Place<Member, Out>[], whenBusy: WhenBusy): Promise<void> {
    try {
      if (whenBusy === 'wait' && places.length >= CROWD) await this.commitUnlocked(places);
      if (places.some(isOpen)) await this.commitOrHalve(places.filter(isOpen), whenBusy);
    } catch (error) {
      for (const place of places) place.ending ??= { error };
    }
  }

  /** If it fails on its data, its members are left for a batch that locks first. */
  private async commitUnlocked(places: Place<Member, Out>[]): Promise<void> {
    const { name, openUnlocked } = this.kind;
    if (!openUnlocked) return;
    try {
      await this.commit(places, 'wait', openUnlocked);
      if (!places.every(isOpen)) lateLocks.inc({ work: name, outcome: 'committed' });
    } catch (error) {
      if (error instanceof Outage) throw error;
      if (isDuplicateKey(error) || isFailedGuard(error)) lateLocks.inc({ work: name, outcome: 'conflict' });
      else logger.error(error);
    }
  }

  /** A batch that fails on its data is halved until the bad member is alone. */
  private async commitOrHalve(places: Place<Member, Out>[], whenBusy: WhenBusy): Promise<void> {
    const { open, lastResort } = this.kind;
    try {
      return await this.commit(places, whenBusy, open).catch((error: unknown) => {
        // Another process has just taken a key or a reference, and a second look, on every shard, will find it.
        if (isDuplicateKey(error)) return this.commit(places, whenBusy, open, 'everywhere');
        throw error;
      });
    } catch (error) {
      if (error instanceof Outage) throw error;
      if (places.length === 1 && !lastResort) return places.forEach((place) => (place.ending = { error }));
      logger.error(error);
    }
    if (places.length === 1 && lastResort) return this.commit(places, whenBusy, lastResort);
    const half = places.length >> 1;
    await this.commitOrHalve(places.slice(0, half), whenBusy);
    await this.commitOrHalve(places.slice(half), whenBusy);
  }

  private async commit(
    places: Place<Member, Out>[],
    whenBusy: WhenBusy,
    open: OpenBatch<Member, Out | typeof NEEDS_LOCK>,
    looking: 'at home' | 'everywhere' = 'at home',
  ) {
    const startedMs = performance.now();
    const { result, followedUp } = await this.database.commit(async (tx) => {
      tx.whenBusy = whenBusy;
      if (places[0]?.home && looking === 'at home')
        tx.subjectIds = distinct(places.map(({ home }) => present(home).subjectId));
      const members = places.map(({ member }) => member);
      const batch = await open(tx, members);
      const ready = tx.skipped.size === 0 ? places : places.filter(({ member }) => !this.isBusy(tx, member));
      // Also for a batch that locks last, or one that is merely large would count as held up.
      for (const subjectId of new Set(ready.map(({ member }) => this.kind.subjectOf?.(member) ?? '')))
        this.rowWaits.noteLocked(subjectId);
      const decided = ready
        .map((place) => ({ place, outcome: within(place.span, () => batch.decide(place.member)) }))
        .filter((each): each is typeof each & { outcome: Out } => each.outcome !== NEEDS_LOCK);
      await batch.write();
      for (const { place, outcome } of decided)
        (place.member as Partial<LoggedAction>).logAction?.(tx, outcome);
      return { decided, busy: places.length - ready.length };
    });
    const { decided, busy } = result;
    // The members await this, each when its own turn comes.
    followedUp.catch(() => undefined);
    for (const { place, outcome } of decided) {
      place.ending = { outcome, followedUp };
      place.span?.child('commit', 'client', startedMs)?.end({ 'qiang.batch.size': decided.length });
    }

    const work = this.kind.name;
    if (decided.length > 0) batchSizes.observe({ work }, decided.length);
    if (busy > 0) busyRows.inc({ work }, busy);
  }

  private isBusy({ skipped }: Tx, member: Member): boolean {
    return skipped.has(this.kind.subjectOf?.(member) ?? '') || skipped.has(this.kind.rowOf?.(member) ?? '');
  }
}
