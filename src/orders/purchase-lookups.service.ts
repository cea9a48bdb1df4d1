import { Injectable } from '@nestjs/common';
import { GateStore, type Rejection, RejectionsRepository } from '../gate';
import {
  byId,
  Database,
  type Page,
  type PageQuery,
  Refusal,
  refuse,
  type Result,
  sortedBy,
  type Sql,
  toPage,
} from '../platform';
import { type Buyer, InventoryRepository, nameOfBuyer, saleSubject, StorefrontService } from '../seckill';
import type { Order } from './order.entities';
import { orderedPurchaseView, pendingPurchaseView, type PurchaseView } from './orders.view';
import { fingerprintOf, type PurchaseRequest } from './purchase-entry';
import { PurchasesRepository } from './purchases.repository';

/** Redis is read first: an entry leaves it only after its outcome is in MySQL, so one of the two has it. */
@Injectable()
export class PurchaseLookupsService {
  /** Every page that a shopper opens asks for their list, and nearly all of those are empty. */
  private readonly hasTried = this.database.batchedRead(async (sql, buyers: Buyer[]) => {
    const users = buyers.map(({ saleId, userId }) => ({ subjectId: saleId, userId }));
    const [holdings, rejected] = await Promise.all([
      this.inventory.holdingsOf(sql, buyers),
      this.rejections.usersAmong(sql, users),
    ]);
    const tried = [...holdings, ...rejected.map(({ subjectId, userId }) => ({ saleId: subjectId, userId }))];
    const names = new Set(tried.map(nameOfBuyer));
    return buyers.map((buyer) => names.has(nameOfBuyer(buyer)));
  });

  constructor(
    private readonly database: Database,
    private readonly purchases: PurchasesRepository,
    private readonly inventory: InventoryRepository,
    private readonly store: GateStore,
    private readonly rejections: RejectionsRepository,
    private readonly storefront: StorefrontService,
  ) {}

  async poll(userId: string, saleId: string, purchaseId: string): Promise<Result<PurchaseView>> {
    const pending = await this.pendingOf(userId, saleId);
    if (pending?.id === purchaseId) return pending;
    return this.database.session(async (sql) => {
      const order = (await this.purchases.ordersOf(sql, [{ saleId, userId, purchaseId }])).get(purchaseId);
      if (order) return orderedPurchaseView(order);
      const rejection = await this.rejections.find(sql, saleId, userId, purchaseId);
      if (!rejection) return refuse('not_found');
      const repeated = rejection.reason === 'purchase_in_progress' && (await this.repeatedBy(sql, rejection));
      return repeated ? orderedPurchaseView(repeated) : rejectedView(rejection);
    });
  }

  async list(userId: string, saleId: string, query: PageQuery): Promise<Result<Page<PurchaseView>>> {
    const { limit, cursor } = query;
    const pending = await this.pendingOf(userId, saleId);
    const read = async (sql: Sql) => {
      const orders = await this.purchases.ordersOfBuyer(sql, { saleId, userId }, limit + 1, cursor);
      const rejections = await this.rejections.ofUser(sql, saleId, userId, limit + 1, cursor);
      return [...orders.map(orderedPurchaseView), ...rejections.map(rejectedView)];
    };
    const settled = (await this.hasTried({ saleId, userId })) ? await this.database.session(read) : [];
    const found = pending && (!cursor || pending.id < cursor) ? [pending, ...settled] : settled;
    const sale = found.length === 0 ? await this.storefront.find(saleId) : undefined;
    if (sale instanceof Refusal) return sale;
    // Where both stores have a purchase, MySQL's comes later and wins.
    const purchases = sortedBy([...byId(found).values()], ({ id }) => id).reverse();
    return toPage(purchases, limit, ({ id }) => id);
  }

  /** A gate that had forgotten a winner took their repeat for a new purchase. Polling it gives the win. */
  private async repeatedBy(
    sql: Sql,
    { subjectId: saleId, userId, request, createdAt }: Rejection,
  ): Promise<Order | undefined> {
    const { key: digest, ...ask } = JSON.parse(request) as PurchaseRequest & { key?: string };
    const [key] = (await this.purchases.usedKeys(sql, digest ? [{ saleId, userId, digest }] : [])).values();
    if (key)
      return key.fingerprint === fingerprintOf(ask)
        ? (await this.purchases.ordersOf(sql, [key])).get(key.purchaseId)
        : undefined;
    const [open] = (await this.purchases.openOrdersOf(sql, [{ saleId, userId }])).values();
    const isSame =
      open?.status === 'awaiting_payment' && open.quantity === ask.quantity && open.createdAt <= createdAt;
    return isSame ? open : undefined;
  }

  private async pendingOf(userId: string, saleId: string): Promise<PurchaseView | undefined> {
    const entry = await this.store.pendingOf<PurchaseRequest>(saleSubject(saleId), userId);
    return entry && pendingPurchaseView(entry.id, saleId, userId, entry.ask);
  }
}

function rejectedView({ entryId, subjectId, userId, request, reason }: Rejection): PurchaseView {
  const ask = JSON.parse(request) as PurchaseRequest;
  return { ...pendingPurchaseView(entryId, subjectId, userId, ask), status: 'rejected', reason };
}
