import { Injectable } from '@nestjs/common';
import { whyNotReopened } from '../gate';
import { CancellationsService, type CloseSaleDto } from '../orders';
import {
  Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  invalid,
  Refusal,
  refuse,
  type Result,
  RowWaits,
  type Tx,
} from '../platform';
import {
  audienceView,
  type DeliveryTermsDto,
  deliveryText,
  Drand,
  editRoom,
  type EditWaitingRoomDto,
  flawInDelivery,
  flawInTerms,
  followLimit,
  PromotionSalesService,
  type Quota,
  QuotasRepository,
  ROOM_TERMS,
  type Sale,
  SalesRepository,
  SalesService,
  setPause,
  setRoomTerms,
} from '../seckill';
import { PromotionPlan } from './promotion-plan';
import type { Promotion } from './promotion.entity';
import type {
  EditPromotionDto,
  EditSlotsDto,
  PostponePromotionDto,
  PromotionSaleDto,
} from './promotions.dto';
import { PromotionsRepository } from './promotions.repository';
import { PromotionsService } from './promotions.service';
import type { AdminPromotionView } from './promotions.view';
import { Rescheduling } from './rescheduling';
import { SharedRooms } from './shared-rooms';

type Change = (promotion: Promotion, tx: Tx) => Promise<Refusal | void>;

const CLOSED = refuse('invalid_state', 'The promotion is closed.');

/** An operator's changes to a promotion as a whole. Each locks the promotion, and then its sales, then its quotas. */
@Injectable()
export class PromotionControlService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly rowWaits: RowWaits,
    private readonly promotions: PromotionsRepository,
    private readonly promotionsService: PromotionsService,
    private readonly quotas: QuotasRepository,
    private readonly sales: SalesRepository,
    private readonly salesService: SalesService,
    private readonly promotionSales: PromotionSalesService,
    private readonly cancellations: CancellationsService,
    private readonly drand: Drand,
  ) {}

  edit(id: string, dto: EditPromotionDto): Promise<Result<AdminPromotionView>> {
    const { title, perUserLimit, delivery, waitingRoom } = dto;
    return this.changeAndShow(id, async (promotion, tx) => {
      if (promotion.closedAt) return CLOSED;
      promotion.title = title ?? promotion.title;
      const refusal =
        (delivery === undefined ? undefined : await this.setDelivery(tx, promotion, delivery)) ??
        (waitingRoom && (await this.changeRooms(tx, promotion, waitingRoom)));
      if (refusal || perUserLimit === undefined) return refusal;
      return this.changeLimit(tx, promotion, perUserLimit);
    });
  }

  setPaused(id: string, paused: boolean): Promise<Result<AdminPromotionView>> {
    return this.changeAndShow(id, async (promotion, tx) => {
      if (promotion.closedAt) return CLOSED;
      await this.promotionSales.change(tx, id, ['promotionPausedAt', 'pausedAt'], (sale) =>
        setPause(sale, 'promotionPausedAt', paused ? tx.now : null),
      );
      promotion.pausedAt = paused ? (promotion.pausedAt ?? tx.now) : null;
    });
  }

  async close(
    id: string,
    { cancelUnpaid }: CloseSaleDto,
    operator: string,
  ): Promise<Result<AdminPromotionView>> {
    const closed = await this.changeAndShow(id, async (promotion, tx) => {
      await this.promotionSales.change(tx, id, ['closedAt'], (sale) => {
        sale.closedAt = tx.now;
      });
      promotion.closedAt ??= tx.now;
    });
    if (closed instanceof Refusal || !cancelUnpaid) return closed;
    for (const sale of closed.sales)
      if (sale.stock.reserved > 0) await this.cancellations.cancelUnpaidOf(sale.id, operator);
    return this.promotionsService.find(id);
  }

  async addSale(
    key: IdempotencyKey,
    id: string,
    offer: PromotionSaleDto,
  ): Promise<Result<Answer<AdminPromotionView>>> {
    const chain = await this.drand.chainFor([offer]);
    const extend: Change = async (promotion, tx) => {
      if (promotion.closedAt) return CLOSED;
      const stocks = await this.sales.stocksOfPromotion(tx, id);
      const quotas = await this.lockQuotas(tx, id);
      const added = new PromotionPlan(promotion, quotas, stocks).extend(offer, tx.now);
      if (added instanceof Refusal) return added;
      if (chain instanceof Refusal) return chain;
      const quotaIds = added.map(({ sale }) => sale.quotaId);
      const refusal = await whyNotReopened(tx, quotaIds);
      if (refusal) return refusal;
      this.salesService.add(tx, added, chain);
    };
    return this.once(key, id, extend);
  }

  postpone(key: IdempotencyKey, id: string, dto: PostponePromotionDto) {
    return this.reschedule(key, id, (rescheduling) => rescheduling.postpone(dto));
  }

  editSlots(key: IdempotencyKey, id: string, dto: EditSlotsDto) {
    return this.reschedule(key, id, (rescheduling) => rescheduling.editSlots(dto));
  }

  /** It holds every sale's lock, so a purchase is settled either before it, or by the new times. */
  private reschedule(
    key: IdempotencyKey,
    id: string,
    change: (rescheduling: Rescheduling) => Refusal | undefined,
  ) {
    return this.once(key, id, async (promotion, tx) => {
      if (promotion.closedAt) return CLOSED;
      const stocks = await this.promotionSales.lock(tx, id);
      const quotas = await this.lockQuotas(tx, id);
      const plan = new PromotionPlan(promotion, [...quotas], stocks);
      const rescheduling = new Rescheduling(plan, tx.now);
      const { changed, added } = rescheduling;
      const refusal =
        change(rescheduling) ??
        (await whyNotReopened(
          tx,
          added.map(({ sale }) => sale.quotaId),
        ));
      if (refusal) return refusal;
      await this.promotionSales.saveRescheduled(tx, [...changed]);
      this.quotas.queueInsert(tx, plan.quotas.slice(quotas.length));
      this.salesService.add(tx, added);
    });
  }

  private async once(
    key: IdempotencyKey,
    id: string,
    change: Change,
  ): Promise<Result<Answer<AdminPromotionView>>> {
    const creation = {
      create: (tx: Tx) => this.change(tx, id, change),
      find: () => Promise.resolve(undefined),
    };
    const answer = await this.rowWaits.change(id, () => this.idempotency.once(key, creation));
    if (answer instanceof Refusal) return answer;
    const view = await this.promotionsService.find(id);
    return view instanceof Refusal ? view : new Answer(answer.status, view);
  }

  private async setDelivery(tx: Tx, promotion: Promotion, dto: DeliveryTermsDto | null) {
    const before = promotion.delivery;
    promotion.delivery = deliveryText(dto);
    return (
      flawInDelivery(dto) ??
      this.promotionSales.change(tx, promotion.id, ['delivery'], (sale) => {
        if (sale.delivery === before) sale.delivery = promotion.delivery;
      })
    );
  }

  private async changeLimit(tx: Tx, promotion: Promotion, limit: number | null): Promise<Refusal | void> {
    const { id } = promotion;
    promotion.perUserLimit = limit;
    const refusal = await this.promotionSales.change(tx, id, ['perUserLimit', 'highestLimit'], (sale) => {
      if (sale.followsLimitAt) followLimit(sale, limit, tx.now);
      return flawInTerms(sale);
    });
    if (refusal) return refusal;
    const quotas = await this.lockQuotas(tx, id);
    for (const quota of quotas) setLimit(quota, limit);
    this.quotas.queueUpdate(tx, quotas, ['perUserLimit', 'highestLimit']);
  }

  /** Gives the promotion's sales their rooms, or changes those. A sale that has sold and ended gets none. */
  private async changeRooms(tx: Tx, promotion: Promotion, dto: EditWaitingRoomDto): Promise<Refusal | void> {
    const isNew = promotion.roomRate === null;
    setRoomTerms(promotion, dto);
    const terms = audienceView(promotion).waitingRoom;
    if (!terms) return invalid('waitingRoom.rate', 'required', 'must be given for a new room');
    const rooms = new SharedRooms([]);
    const change = (sale: Sale) => {
      const hasEnded = sale.endsAt <= tx.now;
      if (isNew ? hasEnded && (sale.roomId || sale.taken + sale.ticketCount > 0) : !sale.roomSharedAt)
        return undefined;
      if (isNew && sale.roomId)
        return refuse('invalid_state', 'One of its sales has a waiting room of its own.');
      const refusal = editRoom(sale, terms);
      if (isNew) rooms.enrol(sale, tx.now);
      return hasEnded ? undefined : refusal;
    };
    return this.promotionSales.change(tx, promotion.id, [...ROOM_TERMS, 'roomId', 'roomSharedAt'], change);
  }

  private async lockQuotas(tx: Tx, promotionId: string): Promise<Quota[]> {
    return this.quotas.lock(tx, await this.quotas.idsOfPromotion(tx, promotionId));
  }

  private changeAndShow(id: string, change: Change): Promise<Result<AdminPromotionView>> {
    return this.rowWaits.change(id, async () => {
      const refusal = await this.database.transaction((tx) => this.change(tx, id, change));
      return refusal ?? this.promotionsService.find(id);
    });
  }

  private async change(tx: Tx, id: string, change: Change): Promise<Refusal | undefined> {
    const [promotion] = await this.promotions.lock(tx, [id]);
    if (!promotion) return refuse('not_found');
    const refusal = await change(promotion, tx);
    if (refusal) return refusal;
    this.promotions.queueUpdate(
      tx,
      [promotion],
      ['title', 'perUserLimit', 'delivery', 'slots', 'pausedAt', 'closedAt', ...ROOM_TERMS],
    );
    return undefined;
  }
}

function setLimit(quota: Quota, limit: number | null): void {
  quota.perUserLimit = limit;
  quota.highestLimit =
    limit === null || quota.highestLimit === null ? null : Math.max(quota.highestLimit, limit);
}
