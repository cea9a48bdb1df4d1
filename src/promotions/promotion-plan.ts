import { newIdsBeside } from '../gate';
import { groupBy, invalid, present, Refusal, refuse, type Result, sum } from '../platform';
import {
  audienceView,
  copyOfSale,
  type CreateSaleDto,
  deliveryText,
  flawInDelivery,
  flawInTerms,
  followLimit,
  newAudience,
  newSale,
  type Quota,
  type Sale,
  setPause,
  type Stock,
} from '../seckill';
import type { Promotion } from './promotion.entity';
import { type CreatePromotionDto, MAX_SALES, type PromotionSaleDto } from './promotions.dto';
import { SharedRooms } from './shared-rooms';
import { planSlots, type Slot, slotsOf, slotsText, tooManySales } from './slots';

/** A promotion with its quotas and its sales. It plans new sales in memory, and stores nothing. */
export class PromotionPlan {
  constructor(
    readonly promotion: Promotion,
    readonly quotas: Quota[],
    readonly stocks: Stock[],
  ) {}

  static create(id: string, dto: CreatePromotionDto, now: Date): Result<PromotionPlan> {
    const slots = dto.slots ? planSlots(dto.slots) : [];
    if (slots instanceof Refusal) return slots;
    if (dto.limitPer === 'slot' && !dto.slots)
      return invalid('limitPer', 'needs_slots', 'can be slot only with slots');
    const flaw = flawInDelivery(dto.delivery);
    if (flaw) return flaw;
    const promotion: Promotion = {
      id,
      title: dto.title,
      perUserLimit: dto.perUserLimit ?? null,
      limitPer: dto.limitPer ?? 'promotion',
      timeZone: dto.slots?.timeZone ?? null,
      slots: slotsText(slots),
      ...newAudience(dto, now),
      delivery: deliveryText(dto.delivery),
      pausedAt: null,
      closedAt: null,
      createdAt: now,
    };
    const plan = new PromotionPlan(promotion, newQuotas(promotion, slots, now), []);
    const added = plan.add(dto.sales, slots, now, (index) => `sales.${index}.`);
    return added instanceof Refusal ? added : plan;
  }

  /** Adds one sale, or one to each slot that has not ended, and returns them. */
  extend(offer: PromotionSaleDto, now: Date): Result<Stock[]> {
    const slots = slotsOf(this.promotion);
    const left = slots.filter(({ endsAt }) => endsAt > now);
    if (slots.length > 0 && left.length === 0) return refuse('invalid_state', 'Every slot has ended.');
    return this.add([offer], left, now, () => '');
  }

  /** Fills a new slot with copies of these sales, and returns them. It gets a quota and a room as the others have. */
  copyInto(slot: Slot, models: Stock[], now: Date): Result<Stock[]> {
    if (this.stocks.length + models.length > MAX_SALES) return tooManySales('add');
    if (this.promotion.limitPer === 'slot') this.quotas.push(...newQuotas(this.promotion, [slot], now));
    const [quota, rooms] = [this.quotaOf(slot), new SharedRooms([])];
    const ids = newIdsBeside(this.promotion.id, models.length, now);
    const copies: Stock[] = [];
    for (const model of models) {
      const copy = copyOfSale(model, present(ids[copies.length]), slot, now);
      if (copy instanceof Refusal) return copy;
      this.enrol(copy, slot, quota);
      if (model.sale.roomSharedAt) rooms.enrol(copy.sale, now);
      copies.push(copy);
    }
    this.stocks.push(...copies);
    return copies;
  }

  /** Those that are on sale twice at some time. */
  repeatedSkus(): string[] {
    const sales = this.stocks.map(({ sale }) => sale).filter(({ closedAt }) => !closedAt);
    const inOrder = sales.sort((a, b) => +a.startsAt - +b.startsAt);
    return [...groupBy(inOrder, ({ sku }) => sku)]
      .filter(([, twins]) => twins.slice(1).some((twin, index) => overlap(present(twins[index]), twin)))
      .map(([sku]) => sku);
  }

  private quotaOf(slot: Slot | undefined): Quota {
    return present(this.quotas.find((quota) => quota.slot === null || quota.slot === slot?.number));
  }

  private add(offers: PromotionSaleDto[], slots: Slot[], now: Date, pathOf: (index: number) => string) {
    const places = slots.length > 0 ? slots : [undefined];
    const count = offers.length * places.length;
    if (this.stocks.length + count > MAX_SALES) return tooManySales('sales');

    const ids = newIdsBeside(this.promotion.id, count, now);
    const existing = this.stocks.map(({ sale }) => sale);
    const bySku = groupBy(existing, ({ sku }) => sku);
    const added: Stock[] = [];
    const rooms = new SharedRooms(existing);
    for (const slot of places) {
      const quota = this.quotaOf(slot);
      for (const [index, offer] of offers.entries()) {
        const stock = this.planSale(present(ids[added.length]), offer, slot, now);
        if (stock instanceof Refusal) return under(pathOf(index), stock);
        const twins = bySku.get(offer.sku) ?? [];
        if (twins.some((twin) => overlap(twin, stock.sale)))
          return repeatedSku(`${pathOf(index)}sku`, offer.sku);
        bySku.set(offer.sku, [...twins, stock.sale]);
        this.enrol(stock, slot, quota);
        stock.sale.delivery ??= this.promotion.delivery;
        if (this.promotion.roomRate !== null) rooms.enrol(stock.sale, now);
        added.push(stock);
      }
    }
    this.stocks.push(...added);
    return added;
  }

  private planSale(id: string, offer: PromotionSaleDto, slot: Slot | undefined, now: Date): Result<Stock> {
    const dto = this.termsOf(offer, slot);
    const stock = dto instanceof Refusal ? dto : newSale(id, dto, now);
    // Nobody means to give a user many of a free sale by leaving a field out.
    if (stock instanceof Refusal || offer.perUserLimit || offer.price === 0) return stock;
    followLimit(stock.sale, this.promotion.perUserLimit, now);
    return flawInTerms(stock.sale) ?? stock;
  }

  /** Merges a sale's terms with its promotion's and its slot's, which it may repeat but not contradict. */
  private termsOf(offer: PromotionSaleDto, slot: Slot | undefined): Result<CreateSaleDto> {
    const shared = audienceView(this.promotion);
    const group = shared.group ?? offer.group;
    const earlyAccess = shared.earlyAccess ?? offer.earlyAccess;
    const { earlyAccess: own } = offer;
    if ((offer.group ?? group) !== group) return setByPromotion('group');
    if (own && (own.group !== earlyAccess?.group || own.seconds !== earlyAccess.seconds))
      return setByPromotion('earlyAccess');
    if (shared.waitingRoom && offer.waitingRoom) return setByPromotion('waitingRoom');
    const waitingRoom = shared.waitingRoom ?? offer.waitingRoom;
    const hideFigures = shared.hideFigures || offer.hideFigures;
    const terms = { ...offer, group, earlyAccess, hideFigures, waitingRoom };
    if (!slot)
      return offer.endsAt
        ? { ...terms, endsAt: offer.endsAt }
        : invalid('endsAt', 'required', 'must be given, unless there are slots');

    const timed = offer.releases.findIndex(({ at }) => at);
    if (offer.startsAt) return setByPromotion('startsAt');
    if (offer.endsAt) return setByPromotion('endsAt');
    if (offer.raffle) return setByPromotion('raffle');
    if (timed >= 0) return setByPromotion(`releases.${timed}.at`);
    // In a slot all releases open at its start, so they are merged into one to save rows.
    const releases = [{ quantity: sum(offer.releases, ({ quantity }) => quantity) }];
    return { ...terms, startsAt: slot.startsAt, endsAt: slot.endsAt, releases };
  }

  private enrol({ sale }: Stock, slot: Slot | undefined, quota: Quota): void {
    const { id: promotionId, pausedAt } = this.promotion;
    Object.assign(sale, { promotionId, slot: slot?.number ?? null, quotaId: quota.id });
    setPause(sale, 'promotionPausedAt', pausedAt);
  }
}

function newQuotas(promotion: Promotion, slots: Slot[], now: Date): Quota[] {
  const { id: promotionId, perUserLimit, limitPer } = promotion;
  const isPerSlot = limitPer === 'slot';
  return newIdsBeside(promotionId, isPerSlot ? slots.length : 1, now).map((id, index) => ({
    id,
    promotionId,
    slot: isPerSlot ? present(slots[index]).number : null,
    perUserLimit,
    highestLimit: perUserLimit,
  }));
}

const overlap = (a: Sale, b: Sale) => !a.closedAt && a.startsAt < b.endsAt && b.startsAt < a.endsAt;

export function repeatedSku(field: string, sku: string): Refusal {
  return invalid(field, 'repeated_sku', `must not put ${sku} on sale twice at the same time`);
}

function setByPromotion(field: string): Refusal {
  return invalid(field, 'set_by_promotion', 'must be left out, since the promotion or its slots set it');
}

function under(path: string, { code, fields }: Refusal): Refusal {
  return new Refusal(code, {
    errors: fields.errors?.map((error) => ({ ...error, field: path + error.field })),
  });
}
