import { distinct, type Mistake, present, sum } from '../../platform';
import type { Revision, Stock } from '../../seckill';
import type { PlannedSale } from './plan';
import { remark } from './remarks';
import type { SaleRow } from './sale-imports.repository';
import { salePlanView, type SalePlanView } from './spreadsheets.view';
import { planText, readPlan, type StoredPlan } from './stored-plan';

export type Term = keyof SalePlanView;
type Edit = Revision['terms'];

/** A release's time, or `start` for the opening stock, which moves with the sale's start. */
type Moment = string;

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const momentOf = (at: Date | string, startsAt: Date | string): Moment =>
  isSame(at, startsAt) ? 'start' : new Date(at).toISOString();

function unitsAt({ releases, startsAt }: StoredPlan | SalePlanView, moment: Moment): number {
  const all: { at: Date | string; quantity: number }[] = releases;
  return sum(all, ({ at, quantity }) => (momentOf(at, startsAt) === moment ? quantity : 0));
}

/**
 * What a changed row asks of the sale that it made. Only what the sheet has changed since then counts, so whatever
 * an operator has edited by hand stays.
 */
export class SaleEdit {
  /** The plan to store once it is applied. */
  readonly plan: string;
  /** What the sheet says otherwise than it did. */
  private readonly rewritten: Term[];
  /** Those of them that the sale does not have yet. */
  readonly changed: Term[];
  readonly before: SalePlanView;
  readonly after: SalePlanView;
  readonly changesTimedRelease: boolean;
  private readonly followsLimit: boolean;
  private readonly wasMoved: boolean;
  private readonly moments: Moment[];

  constructor(
    readonly row: SaleRow,
    readonly planned: PlannedSale,
    private readonly stock: Stock,
  ) {
    const { perUserLimit, price } = planned.dto;
    this.followsLimit = row.promotionId !== null && !perUserLimit && price > 0;
    this.plan = planText(planned, this.followsLimit);
    const [then, now] = [readPlan(present(row.plan)), readPlan(this.plan)];
    this.before = salePlanView(stock);
    this.after = salePlanView(planned.stock);
    this.wasMoved = ![then, now].some(({ startsAt }) => isSame(startsAt, this.before.startsAt));
    if (this.followsLimit) this.after.perUserLimit = row.promotionLimit ?? 1;

    const moments = distinct(
      [then, now].flatMap(({ releases, startsAt }) => releases.map(({ at }) => momentOf(at, startsAt))),
    ).filter((moment) => unitsAt(then, moment) !== unitsAt(now, moment));
    this.moments = moments.filter((moment) => unitsAt(this.before, moment) !== unitsAt(now, moment));
    this.changesTimedRelease = this.moments.some((moment) => moment !== 'start');
    this.rewritten = (Object.keys(this.after) as Term[]).filter((term) =>
      term === 'releases' ? moments.length > 0 : !isSame(then[term], now[term]),
    );
    this.changed = this.rewritten.filter((term) =>
      term === 'releases' ? this.moments.length > 0 : !isSame(this.before[term], this.after[term]),
    );
  }

  revisionAt(now: Date): Revision {
    const { terms } = this;
    const startsAt = terms.startsAt ?? this.before.startsAt;
    // With no time, a release follows a start that is still to come.
    const opening = startsAt > now ? undefined : startsAt;
    const releases = this.moments.map((moment) => ({
      at: moment === 'start' ? opening : new Date(moment),
      quantity: this.growthAt(moment),
    }));
    return {
      terms,
      removals: this.cuts.map(({ release, quantity }) => ({ releaseId: release.id, quantity })),
      releases: releases.filter(({ quantity }) => quantity > 0),
    };
  }

  /** The body of the sale's ordinary edit. */
  private get terms(): Edit {
    const terms = this.rewritten.filter((term) => term !== 'releases');
    const edit: Edit = Object.fromEntries(terms.map((term) => [term, this.after[term]]));
    const startsFollowing = this.followsLimit && terms.includes('perUserLimit');
    return startsFollowing ? { ...edit, perUserLimit: undefined, followsPromotionLimit: true } : edit;
  }

  /** The units to take from each release that shrinks. */
  private get cuts(): { release: Stock['releases'][number]; quantity: number }[] {
    const { stock } = this;
    return this.moments.flatMap((moment) => {
      let excess = -this.growthAt(moment);
      return stock.releases.flatMap((release) => {
        if (excess <= 0 || momentOf(stock.timeOf(release), stock.sale.startsAt) !== moment) return [];
        const quantity = Math.min(excess, release.quantity);
        excess -= quantity;
        return { release, quantity };
      });
    });
  }

  /** What no edit can do, as far as that can be told beforehand. The sale's own rules have the last word. */
  objections(now: Date): [Term, Mistake][] {
    const { before, after, changed, stock, planned } = this;
    const saleId = stock.sale.id;
    if (stock.sale.closedAt) return changed.map((term) => [term, remark('sale_closed', { saleId })]);
    const turnsRaffle = changed.includes('raffle') && !(before.raffle && after.raffle);
    const fixed = changed.filter((term) => term === 'sku' || term === (turnsRaffle ? 'raffle' : 'strategy'));
    const cutsOpenRelease = this.cuts.some(({ release }) =>
      [stock, planned.stock].some((each) => each.isReleased(release, now.getTime())),
    );

    const found = fixed.map((term): [Term, Mistake] => [term, remark('not_editable', { saleId })]);
    if (cutsOpenRelease) found.push(['releases', remark('release_opened', { saleId })]);
    // Its releases have moved with it, so one at the sheet's time would be a second.
    if (this.wasMoved && this.changesTimedRelease) found.push(['releases', remark('sale_moved', { saleId })]);
    if (changed.includes('endsAt') && after.endsAt <= now) found.push(['endsAt', remark('already_over')]);
    return found;
  }

  private growthAt(moment: Moment): number {
    return unitsAt(this.after, moment) - unitsAt(this.before, moment);
  }
}
