import { newIdsBeside } from '../gate';
import { groupBy, indexBy, invalid, present, Refusal, refuse, type Result, sum } from '../platform';
import {
  audienceView,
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
    const plan = new PromotionPlan(promotion, newQuotas(promotion, slots), []);
    const added = plan.add(dto.sales, [...slots.entries()], now, (index) => `sales.${index}.`);
    return added instanceof Refusal ? added : plan;
  }

  /** Adds one sale, or one to each slot that has not ended, and returns them. */
  extend(offer: PromotionSaleDto, now: Date): Result<Stock[]> {
    const slots = [...slotsOf(this.promotion).entries()];
    const left = slots.filter(([, { endsAt }]) => endsAt > now);
    if (slots.length > 0 && left.length === 0) return refuse('invalid_state', 'Every slot has ended.');
    return this.add([offer], left, now, () => '');
  }

  private add(
    offers: PromotionSaleDto[],
    slots: [number, Slot][],
    now: Date,
    pathOf: (index: number) => string,
  ) {
    const places: [number | null, Slot | undefined][] = slots.length > 0 ? slots : [[null, undefined]];
    const count = offers.length * places.length;
    if (this.stocks.length + count > MAX_SALES) return tooManySales('sales');

    const ids = newIdsBeside(this.promotion.id, count, now);
    const quotas = indexBy(this.quotas, ({ slot }) => slot);
    const existing = this.stocks.map(({ sale }) => sale);
    const bySku = groupBy(existing, ({ sku }) => sku);
    const added: Stock[] = [];
    const rooms = new SharedRooms(existing);
    for (const [place, slot] of places) {
      for (const [index, offer] of offers.entries()) {
        const stock = this.planSale(present(ids[added.length]), offer, slot, now);
        if (stock instanceof Refusal) return under(pathOf(index), stock);
        const twins = bySku.get(offer.sku) ?? [];
        if (twins.some((twin) => overlap(twin, stock.sale)))
          return invalid(`${pathOf(index)}sku`, 'repeated_sku', 'must not be on sale twice at the same time');
        bySku.set(offer.sku, [...twins, stock.sale]);
        this.enrol(stock, place, present(quotas.get(null) ?? quotas.get(place)));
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
    return { ...terms, ...slot, releases: [{ quantity: sum(offer.releases, ({ quantity }) => quantity) }] };
  }

  private enrol({ sale }: Stock, slot: number | null, quota: Quota): void {
    const { id: promotionId, pausedAt } = this.promotion;
    Object.assign(sale, { promotionId, slot, quotaId: quota.id });
    sale.delivery ??= this.promotion.delivery;
    setPause(sale, 'promotionPausedAt', pausedAt);
  }
}

function newQuotas(promotion: Promotion, slots: Slot[]): Quota[] {
  const { id: promotionId, perUserLimit, limitPer, createdAt } = promotion;
  const isPerSlot = limitPer === 'slot';
  return newIdsBeside(promotionId, isPerSlot ? slots.length : 1, createdAt).map((id, index) => ({
    id,
    promotionId,
    slot: isPerSlot ? index : null,
    perUserLimit,
    highestLimit: perUserLimit,
  }));
}

const overlap = (a: Sale, b: Sale) => !a.closedAt && a.startsAt < b.endsAt && b.startsAt < a.endsAt;

function setByPromotion(field: string): Refusal {
  return invalid(field, 'set_by_promotion', 'must be left out, since the promotion or its slots set it');
}

function under(path: string, { code, fields }: Refusal): Refusal {
  return new Refusal(code, {
    errors: fields.errors?.map((error) => ({ ...error, field: path + error.field })),
  });
}
