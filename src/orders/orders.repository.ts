import { Injectable } from '@nestjs/common';
import { And, Equal, type FindOperator, In, Raw } from 'typeorm';
import { idsOf, type Page, RepositoryOf, type Sql, type Tx } from '../platform';
import type { OrderChanges } from './locked-orders';
import { AMENDABLE, Order, Restock } from './order.entities';
import { OrdersQuery, SaleFilter } from './orders.dto';
import { PaymentsRepository } from './payments.repository';
import type { UnappliedView } from './reports/reports.view';

/** What never changes about an order, and says which rows a step on it must lock. */
export type OrderRef = Pick<Order, 'id' | 'saleId' | 'userId'>;

/** Selects the refunds that count towards their order's `owedAmount`. */
export const IS_OWED_FOR_ORDER = `cause = 'requested' AND status <> 'completed'`;

const PROMOTION_SALES = 'SELECT id FROM sales WHERE promotionId = :promotionId';
const SELECT_REFS = 'SELECT id, saleId, userId FROM orders';

/** Turns the filters of a list of payments or refunds into a condition on its `orderId`. `shardKey` is that table's. */
export function ofOrders(
  { orderId, saleId, promotionId }: SaleFilter & { orderId?: string },
  shardKey: string,
) {
  const ofSales = (condition: string, parameters: object) =>
    Raw((column) => {
      const beside = `@sharded(AND o.saleId = ${column.replace('orderId', shardKey)} )`;
      return `${column} IN (SELECT o.id FROM orders o WHERE o.saleId ${condition} ${beside})`;
    }, parameters) as FindOperator<string>;
  const conditions = [
    ...(orderId ? [Equal(orderId)] : []),
    ...(saleId ? [ofSales('= :saleId', { saleId })] : []),
    ...(promotionId ? [ofSales(`IN (${PROMOTION_SALES})`, { promotionId })] : []),
  ];
  return conditions.length > 0 ? And(...conditions) : undefined;
}

const amongThe = (select: string, parameters: object) =>
  Raw((column) => `${column} IN (${select})`, parameters) as FindOperator<string>;

@Injectable()
export class OrdersRepository extends RepositoryOf(Order) {
  constructor(private readonly payments: PaymentsRepository) {
    super();
  }

  /** The orders' applied payments, and what each is still owed of its refunds. */
  moneyOf(sql: Sql, orders: Order[]) {
    return Promise.all([this.payments.namedBy(sql, orders), this.owedAmountsOf(sql, orders)]);
  }

  pageOf(sql: Sql, query: OrdersQuery): Promise<Page<Order>> {
    const { saleId, promotionId, userId, status, deliveryStatus } = query;
    const inPromotion = promotionId && amongThe(PROMOTION_SALES, { promotionId });
    const sales = saleId && inPromotion ? And(Equal(saleId), inPromotion) : (saleId ?? inPromotion);
    return this.page(
      sql,
      { saleId: sales, userId, status, deliveryStatus },
      query,
      userId && 'one_per_purchase',
    );
  }

  refsOf(sql: Sql, ids: string[]): Promise<OrderRef[]> {
    return sql.rowsIn(`${SELECT_REFS} FORCE INDEX (PRIMARY) WHERE id IN (?)`, ids);
  }

  unpaidOfUsers(sql: Sql, userIds: string[]): Promise<OrderRef[]> {
    const select = { id: true, saleId: true, userId: true };
    return sql.use(this.table).find({ select, where: { userId: In(userIds), status: 'awaiting_payment' } });
  }

  unpaidOfSale(sql: Sql, saleId: string, afterId: string, limit: number): Promise<OrderRef[]> {
    return sql.rows(
      `${SELECT_REFS} FORCE INDEX (by_sale) WHERE saleId = ? AND status = 'awaiting_payment' AND id > ?
       ORDER BY id LIMIT ?`,
      [saleId, afterId, limit],
    );
  }

  due(sql: Sql, exceptIds: string[], exceptSaleIds: string[], limit: number): Promise<OrderRef[]> {
    return sql.rows(
      `${SELECT_REFS} FORCE INDEX (by_due)
       WHERE status = 'awaiting_payment' AND ((heldUntil IS NULL AND payBy <= ?) OR heldUntil <= ?)
         AND id NOT IN (?) AND saleId NOT IN (?)
       ORDER BY heldUntil, payBy LIMIT ?`,
      [sql.now, sql.now, ['', ...exceptIds], ['', ...exceptSaleIds], limit],
    );
  }

  /** By order id. It is summed from the refunds and not stored, so a report on a refund need not lock its order. */
  private async owedAmountsOf(sql: Sql, orders: Order[]): Promise<Map<string, number>> {
    const rows = await sql.rowsIn<{ orderId: string; amount: number }>(
      `SELECT orderId, SUM(amount) AS amount FROM refunds FORCE INDEX (by_order)
       WHERE orderId IN (?) AND ${IS_OWED_FOR_ORDER} ${sql.onOwnShards('refunds')} GROUP BY orderId`,
      idsOf(orders.filter(({ refundedAmount }) => refundedAmount > 0)),
    );
    return new Map(rows.map(({ orderId, amount }) => [orderId, amount]));
  }

  /** By order id, for those that have a late, duplicate or wrong payment. */
  async unappliedOf(sql: Sql, orders: { id: string }[]): Promise<Map<string, UnappliedView>> {
    const rows = await sql.rowsIn<UnappliedView & { orderId: string }>(
      `SELECT orderId, SUM(amount) AS received, SUM(IF(status = 'completed', 0, amount)) AS owed
       FROM refunds FORCE INDEX (by_order) WHERE orderId IN (?) AND cause <> 'requested' GROUP BY orderId`,
      idsOf(orders),
    );
    return new Map(rows.map(({ orderId, ...sums }) => [orderId, sums]));
  }

  queueChanges(tx: Tx, changes: OrderChanges): void {
    const { orders, terms, amended, completed, cancelled, retaken, postponed } = changes;
    this.queueUpdate(tx, orders, ['status', 'paymentId', 'refundedAmount', 'restockedQuantity']);
    this.queueUpdate(tx, terms, ['checkoutId', 'checkoutProvider', 'heldUntil']);
    this.queueUpdate(tx, amended, [...AMENDABLE]);
    this.queueUpdate(tx, completed, ['completedAt']);
    this.queueUpdate(tx, cancelled, ['cancelledAt', 'cancelReason', 'cancelledBy']);
    this.queueUpdate(tx, retaken, ['retakenAt']);
    this.queueUpdate(tx, postponed, ['payBy']);
  }

  queueRestocks(tx: Tx, restocks: Restock[]): void {
    tx.queueInsert(Restock, restocks);
  }
}
