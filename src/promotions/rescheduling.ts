import { DAY_MS, groupBy, indexBy, invalid, present, Refusal, refuse, sortedBy } from '../platform';
import {
  flawInEnd,
  flawInNewTime,
  hasOrders,
  moveAnnouncements,
  moveSale,
  type Obstacle,
  obstacleTo,
  obstructed,
  type Stock,
} from '../seckill';
import type { LocalClock } from './local-clock';
import { type PromotionPlan, repeatedSku } from './promotion-plan';
import type { EditSlotsDto, PostponePromotionDto } from './promotions.dto';
import { clockOf, type Hours, layOut, overlapping, skipped, type Slot, slotsOf, slotsText } from './slots';

/** One change to the times of a promotion whose sales are locked. It works in memory, and stores nothing. */
export class Rescheduling {
  /** The sales that were moved or closed. */
  readonly changed = new Set<Stock>();
  readonly added: Stock[] = [];
  private readonly slots: Slot[];
  private readonly clock: LocalClock;
  private readonly stocksBySlot: Map<number | null, Stock[]>;
  /** An edit of a single sale may have left these, which is no reason to refuse. */
  private readonly repeatedBefore: string[];
  /** Sales become visible, and rooms open, for the whole promotion. So those times move only when all of it does. */
  private announcementMs = 0;

  constructor(
    private readonly plan: PromotionPlan,
    private readonly now: Date,
  ) {
    this.slots = slotsOf(plan.promotion);
    this.clock = clockOf(plan.promotion.timeZone ?? 'UTC');
    this.stocksBySlot = groupBy(plan.stocks, ({ sale }) => sale.slot);
    this.repeatedBefore = plan.repeatedSkus();
  }

  postpone({ startsAt, from = new Date(0) }: PostponePromotionDto): Refusal | undefined {
    const { promotion } = this.plan;
    // A sale that ran and was closed is history.
    const stocks = this.plan.stocks.filter(({ sale, opensAt }) => !sale.closedAt || sale.closedAt < opensAt);
    const periods = this.slots.length > 0 ? this.slots : stocks.map(({ sale }) => sale);
    const starts = periods.map((each) => +each.startsAt);
    const firstMs = Math.min(...starts.filter((startMs) => startMs >= +from));
    if (firstMs === Infinity) return invalid('from', 'not_a_slot', 'must not be after the last start');
    const ms = +startsAt - firstMs;
    const flaw = flawInNewTime('startsAt', startsAt, this.now);
    if (flaw) return flaw;
    if (firstMs === Math.min(...starts)) this.announcementMs = ms;
    moveAnnouncements(promotion, this.announcementMs, this.now);
    const refusal =
      this.slots.length > 0
        ? this.postponeSlots(firstMs, startsAt)
        : this.postponeSales(
            stocks.filter(({ sale }) => +sale.startsAt >= firstMs),
            ms,
          );
    return refusal ?? this.finish('startsAt');
  }

  editSlots({ move = [], add = [], remove = [] }: EditSlotsDto): Refusal | undefined {
    if (this.slots.length === 0) return invalid('move', 'needs_slots', 'can be given only with slots');
    const byStart = indexBy(this.slots, ({ startsAt }) => +startsAt);
    const last = present(this.slots.at(-1));
    // New slots come first, so that they copy what the request's author saw.
    for (const [index, { like = last.startsAt, ...hours }] of add.entries()) {
      const model = byStart.get(+like);
      const refusal = model ? this.addSlot(`add.${index}`, model, hours) : notASlot(`add.${index}.like`);
      if (refusal) return refusal;
    }
    const take = (start: Date) => {
      const slot = byStart.get(+start);
      byStart.delete(+start);
      return slot;
    };
    for (const [index, { slot: start, ...hours }] of move.entries()) {
      const slot = take(start);
      const refusal = slot ? this.moveSlot(`move.${index}`, slot, hours) : notASlot(`move.${index}.slot`);
      if (refusal) return refusal;
    }
    for (const [index, start] of remove.entries()) {
      const slot = take(start);
      const refusal = slot ? this.removeSlot(`remove.${index}`, slot) : notASlot(`remove.${index}`);
      if (refusal) return refusal;
    }
    if (this.slots.length === 0)
      return invalid('remove', 'last_slot', 'must leave a slot: to end the promotion, close it');
    return this.finish(move.length > 0 ? 'move' : 'add');
  }

  private postponeSales(stocks: Stock[], ms: number): Refusal | undefined {
    for (const stock of stocks) {
      const obstacle = this.obstacleAmong([stock]);
      if (obstacle) return obstructed('startsAt', obstacle, stock.sale.sku);
      this.move(stock, ms, ms);
    }
    return undefined;
  }

  /** By the local clock, so that slots at 10:00 are at 10:00 after daylight saving has begun too. */
  private postponeSlots(firstMs: number, startsAt: Date): Refusal | undefined {
    const { clock } = this;
    const moving = this.slots.filter((slot) => +slot.startsAt >= firstMs);
    const by = clock.readingAt(startsAt) - clock.readingAt(new Date(firstMs));
    const readings = moving.map((slot): [number, number] => [
      clock.readingAt(slot.startsAt) + by,
      clock.readingAt(slot.endsAt) + by,
    ]);
    const planned = layOut(clock, readings, present(readings.at(-1))[1] + DAY_MS);
    for (const [index, slot] of moving.entries()) {
      const hours = planned[index];
      if (!hours) return skipped('startsAt', this.nameOf(slot));
      // The clock may show the new start twice, and the request says which time it means.
      const refusal = this.moveSlot('', slot, index === 0 ? { ...hours, startsAt } : hours);
      if (refusal) return refusal;
    }
    return undefined;
  }

  private moveSlot(path: string, slot: Slot, { startsAt = slot.startsAt, endsAt }: Partial<Hours>) {
    const startMs = +startsAt - +slot.startsAt;
    const hours = { startsAt, endsAt: endsAt ?? new Date(+slot.endsAt + startMs) };
    const endMs = +hours.endsAt - +slot.endsAt;
    if (startMs === 0 && endMs === 0) return undefined;
    const [name, stocks] = [this.nameOf(slot), this.stocksOf(slot)];
    const field = fieldOf(path, startMs === 0 ? 'endsAt' : 'startsAt');
    const obstacle = startMs === 0 ? this.hasEnded(slot) : this.obstacleToSlot(slot);
    if (obstacle) return obstructed(field, obstacle, name);
    const flaw =
      flawInNewTime(field, startMs === 0 ? hours.endsAt : startsAt, this.now) ?? flawInHours(path, hours);
    if (flaw) return flaw;

    // A sale that was ended ahead of its running slot stays ended.
    for (const stock of startMs === 0
      ? stocks.filter((each) => each.status(+this.now) !== 'ended')
      : stocks) {
      const strays = straysOf(stock);
      this.move(stock, startMs, endMs);
      if (straysOf(stock) > strays) return doesNotFit(field, stock, name);
    }
    Object.assign(slot, hours);
    return undefined;
  }

  private addSlot(path: string, model: Slot, hours: Hours): Refusal | undefined {
    const field = `${path}.startsAt`;
    const flaw = flawInNewTime(field, hours.startsAt, this.now) ?? flawInHours(path, hours);
    if (flaw) return flaw;
    const models = this.stocksOf(model).filter(({ sale }) => !sale.closedAt);
    if (models.length === 0)
      return refuse(
        'invalid_state',
        `Every sale of “${this.nameOf(model)}” is closed, so there is none to copy.`,
      );
    const numbers = [
      ...this.slots.map(({ number }) => number),
      ...this.plan.quotas.map(({ slot }) => slot ?? 0),
    ];
    const slot = { ...hours, number: Math.max(...numbers) + 1 };
    const copies = this.plan.copyInto(slot, models, this.now);
    if (copies instanceof Refusal) return copies;
    const stray = copies.find((copy, index) => straysOf(copy) > straysOf(present(models[index])));
    if (stray) return doesNotFit(field, stray, this.nameOf(slot));
    this.slots.push(slot);
    this.added.push(...copies);
    return undefined;
  }

  /** Its sales are closed and not deleted, since gates, places and links may name them. */
  private removeSlot(field: string, slot: Slot): Refusal | undefined {
    const obstacle = this.obstacleToSlot(slot);
    if (obstacle) return obstructed(field, obstacle, this.nameOf(slot));
    for (const stock of this.stocksOf(slot)) {
      const { sale } = this.edit(stock);
      sale.closedAt ??= this.now;
      sale.slot = null;
    }
    this.slots.splice(this.slots.indexOf(slot), 1);
    return undefined;
  }

  /** Checks the whole, since slots may pass through each other's places on the way. */
  private finish(field: string): Refusal | undefined {
    const slots = sortedBy(this.slots, ({ startsAt }) => startsAt.toISOString());
    const early = slots.find(({ startsAt }, index) => startsAt < (slots[index - 1]?.endsAt ?? startsAt));
    if (early) return overlapping(field, this.nameOf(early));
    this.plan.promotion.slots = slotsText(slots);
    const tooLate = [...this.changed].map(({ sale }) => flawInEnd(sale)).find(Boolean);
    const sku = this.plan.repeatedSkus().find((each) => !this.repeatedBefore.includes(each));
    return tooLate ?? (sku === undefined ? undefined : repeatedSku(field, sku));
  }

  private obstacleToSlot(slot: Slot): Obstacle | undefined {
    const obstacle = this.hasEnded(slot) ?? this.obstacleAmong(this.stocksOf(slot));
    return obstacle ?? (slot.startsAt <= this.now ? 'has_begun' : undefined);
  }

  private obstacleAmong(stocks: Stock[]): Obstacle | undefined {
    if (stocks.some(({ sale }) => hasOrders(sale))) return 'has_orders';
    const hasBegun = stocks.some(({ sale, opensAt }) => !sale.closedAt && opensAt <= this.now);
    const obstacle = stocks.map((stock) => obstacleTo(stock, this.now)).find(Boolean);
    return obstacle ?? (hasBegun ? 'has_begun' : undefined);
  }

  private hasEnded({ endsAt }: Slot): Obstacle | undefined {
    return endsAt <= this.now ? 'has_ended' : undefined;
  }

  private move(stock: Stock, startMs: number, endMs: number): void {
    moveSale(this.edit(stock), startMs, endMs);
    moveAnnouncements(stock.sale, this.announcementMs, this.now);
  }

  private edit(stock: Stock): Stock {
    stock.beginEdit(this.now);
    this.changed.add(stock);
    return stock;
  }

  private stocksOf({ number }: Slot): Stock[] {
    return this.stocksBySlot.get(number) ?? [];
  }

  private nameOf({ startsAt }: Slot): string {
    return this.clock.nameOf(startsAt);
  }
}

/** A postponement has no path, and only its `startsAt` to blame. */
const fieldOf = (path: string, name: keyof Hours) => (path ? `${path}.${name}` : 'startsAt');

function flawInHours(path: string, { startsAt, endsAt }: Hours): Refusal | undefined {
  if (endsAt > startsAt) return undefined;
  return invalid(fieldOf(path, 'endsAt'), 'not_after_start', 'must leave the end after the start');
}

/** How many of a sale's times keep it from selling as planned. A change of its slot must add none. */
function straysOf({ sale, releases }: Stock): number {
  const { startsAt, endsAt, visibleAt, roomOpensAt, closedAt } = sale;
  if (closedAt) return 0;
  const late = [startsAt, roomOpensAt, ...releases.map(({ at }) => at)].filter(
    (time) => time && time >= endsAt,
  );
  return late.length + [visibleAt, roomOpensAt].filter((time) => time && time > startsAt).length;
}

function doesNotFit(field: string, { sale: { sku } }: Stock, name: string): Refusal {
  const message = `must keep ${sku} in “${name}” visible and its room open by its start, and its own start and releases before its end`;
  return invalid(field, 'does_not_fit', message, { name, sku });
}

function notASlot(field: string): Refusal {
  return invalid(
    field,
    'not_a_slot',
    'must be the present start of a slot, which is moved or removed only once',
  );
}
