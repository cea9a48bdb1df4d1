import { Injectable } from '@nestjs/common';
import { GateStore, type Rejection, Rejections } from '../gate';
import {
  Database,
  given,
  indexBy,
  type Page,
  type PageQuery,
  range,
  Refusal,
  refuse,
  type Result,
  toPage,
} from '../platform';
import { type PurchaseAsk, saleSubject, StorefrontService } from '../seckill';
import { Order } from './order.entities';
import { orderedPurchaseView, pendingPurchaseView, type PurchaseView } from './orders.view';

/** Redis is read first: an entry leaves it only after its outcome is in MySQL, so one of the two has it. */
@Injectable()
export class PurchaseLookupsService {
  constructor(
    private readonly database: Database,
    private readonly store: GateStore,
    private readonly rejections: Rejections,
    private readonly storefront: StorefrontService,
  ) {}

  async poll(userId: string, saleId: string, purchaseId: string): Promise<Result<PurchaseView>> {
    const pending = await this.pendingOf(userId, saleId);
    if (pending?.id === purchaseId) return pending;
    return this.database.session(async (sql) => {
      const order = await sql.findOneBy(Order, { saleId, userId, purchaseId });
      if (order) return orderedPurchaseView(order);
      const rejection = await this.rejections.find(sql, saleId, userId, purchaseId);
      return rejection ? rejectedView(rejection) : refuse('not_found');
    });
  }

  async list(
    userId: string,
    saleId: string,
    { limit, cursor }: PageQuery,
  ): Promise<Result<Page<PurchaseView>>> {
    const pending = await this.pendingOf(userId, saleId);
    const settled = await this.database.session(async (sql) => {
      const orders = await sql.find(Order, {
        where: given({ saleId, userId, purchaseId: range(undefined, cursor) }),
        order: { purchaseId: 'DESC' },
        take: limit + 1,
      });
      const rejections = await this.rejections.ofUser(sql, saleId, userId, limit + 1, cursor);
      return [...orders.map(orderedPurchaseView), ...rejections.map(rejectedView)];
    });
    const found = pending && (!cursor || pending.id < cursor) ? [pending, ...settled] : settled;
    const sale = found.length === 0 ? await this.storefront.find(saleId) : undefined;
    if (sale instanceof Refusal) return sale;
    // Where both stores have a purchase, MySQL's comes later and wins.
    const purchases = [...indexBy(found, ({ id }) => id).values()].sort((a, b) => (a.id < b.id ? 1 : -1));
    return toPage(purchases, limit, ({ id }) => id);
  }

  private async pendingOf(userId: string, saleId: string): Promise<PurchaseView | undefined> {
    const mark = await this.store.markOf<PurchaseAsk, unknown>(saleSubject(saleId), userId);
    return mark && 'pending' in mark
      ? pendingPurchaseView(mark.pending.id, saleId, userId, mark.pending.ask)
      : undefined;
  }
}

function rejectedView({ entryId, subjectId, userId, request, reason }: Rejection): PurchaseView {
  return {
    ...pendingPurchaseView(entryId, subjectId, userId, JSON.parse(request) as PurchaseAsk),
    status: 'rejected',
    reason,
  };
}
