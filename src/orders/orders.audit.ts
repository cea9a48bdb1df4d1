import { atMost, type Audit, balanced, equal, newIn, pair, SELECT_GROUPS } from '../platform';
import { OFFERS_END } from '../seckill';
import { TOTAL } from './order.entities';

const SALES = 'sales WHERE @only(id)';
const ORDERS = 'orders WHERE @only(saleId)';
const HOLDINGS = 'holdings WHERE @only(saleId)';
export const AUDITED_PAYMENTS = 'payments p JOIN orders o ON o.id = p.orderId WHERE @only(o.saleId)';
const IS_PAID = `status IN ('paid', 'refunded')`;
const PAID_UNITS = `IF(${IS_PAID}, quantity - restockedQuantity, 0)`;
export const HELD_UNITS = `IF(status = 'awaiting_payment', quantity, ${PAID_UNITS})`;
const ORDERS_WITH_HOLDINGS = 'orders LEFT JOIN holdings USING (saleId, userId) WHERE @only(saleId)';
/** Paying leaves a purchase open. */
const IS_PAID_AND_OPEN = `(${IS_PAID} AND purchaseId <=> openPurchaseId)`;
const OPEN_ORDERS = `${ORDERS_WITH_HOLDINGS} AND (status = 'awaiting_payment' OR ${IS_PAID_AND_OPEN})`;
const SOLD = 'sold + (SELECT COALESCE(SUM(units), 0) FROM paid_units WHERE saleId = sales.id)';
/** The opening stock is there for early access. */
const DUE_TIME = `IF(r.at > s.startsAt, r.at,
  LEAST(COALESCE(r.at, s.startsAt), s.startsAt - INTERVAL s.earlySeconds SECOND))`;
const BUYER = pair('saleId', 'userId');

/** One row for each sale, as `t`, so that the orders are read once and never copied. */
const totalsOf = (units: string) =>
  `(${SELECT_GROUPS} saleId, SUM(${units}) AS units FROM ${ORDERS} AND ${units} <> 0 GROUP BY saleId) t`;

/** A counter of each sale must be the sum of these units over its orders. */
const matchesOrders = (name: string, counter: string, units: string) =>
  balanced(name, ['saleId', 'units', totalsOf(units)], ['id', counter, SALES]);

const RULES = [
  atMost(
    'sale_not_oversold',
    's.id',
    `(SELECT COALESCE(SUM(quantity), 0) FROM releases r
      WHERE r.saleId = s.id AND r.deletedAt IS NULL AND ${DUE_TIME} <= s.stockAt)
     - (SELECT COALESCE(SUM(quantity - unreleased), 0) FROM removals WHERE saleId = s.id)`,
    'COALESCE(t.units, 0)',
    `sales s LEFT JOIN ${totalsOf(HELD_UNITS)} ON t.saleId = s.id WHERE @only(s.id)`,
  ),
  // A limit may be lowered below what a user already holds, so the highest that the sale ever had counts.
  atMost(
    'user_within_limit',
    pair('o.saleId', 'o.userId'),
    'MAX(s.highestLimit)',
    `SUM(${HELD_UNITS})`,
    `orders o STRAIGHT_JOIN sales s ON s.id = o.saleId WHERE @only(o.saleId) AND ${HELD_UNITS} <> 0 GROUP BY o.saleId, o.userId`,
  ),
  matchesOrders('sale_taken_matches_orders', 'taken', 'quantity'),
  matchesOrders('sale_returned_matches_orders', 'returned', `quantity - ${HELD_UNITS}`),
  matchesOrders('sale_retaken_matches_orders', 'retaken', 'IF(retakenAt IS NULL, 0, quantity)'),
  equal(
    'retaken_order_paid_in_time',
    'o.id',
    '1',
    'p.paidAt <= o.payBy',
    'orders o LEFT JOIN payments p ON p.id = o.paymentId WHERE o.retakenAt IS NOT NULL AND @only(o.saleId)',
  ),
  matchesOrders('sale_sold_matches_orders', SOLD, PAID_UNITS),
  balanced(
    'sale_removed_matches_removals',
    ['saleId', 'quantity - unreleased', 'removals WHERE @only(saleId)'],
    ['id', 'removed', SALES],
  ),
  balanced(
    'holding_paid_matches_orders',
    [BUYER, `${PAID_UNITS} - IF(${IS_PAID_AND_OPEN}, quantity, 0)`, `${ORDERS_WITH_HOLDINGS} AND ${IS_PAID}`],
    [BUYER, 'paidUnits', HOLDINGS],
  ),
  balanced(
    'holding_open_matches_orders',
    [BUYER, '1', OPEN_ORDERS],
    [BUYER, '1', `${HOLDINGS} AND openPurchaseId IS NOT NULL`],
  ),
  equal(
    'purchase_key_has_order',
    pair('saleId', 'purchaseId'),
    '1',
    'COUNT(id) > 0',
    'purchase_keys LEFT JOIN orders USING (userId, saleId, purchaseId) WHERE @only(saleId) GROUP BY saleId, purchaseId',
  ),
  balanced(
    'order_paid_once_in_full',
    ['id', TOTAL, `${ORDERS} AND ${IS_PAID}`],
    ['o.id', 'p.amount', `${AUDITED_PAYMENTS} AND p.outcome = 'applied'`],
  ),
  atMost('order_refund_within_total', 'id', TOTAL, 'refundedAmount', ORDERS),
  atMost('order_restock_within_quantity', 'id', 'quantity', 'restockedQuantity', ORDERS),
  equal(
    'order_refunded_when_in_full',
    'id',
    `refundedAmount = ${TOTAL} AND refundedAmount > 0`,
    `status = 'refunded'`,
    ORDERS,
  ),
  equal(
    'free_order_is_paid',
    'id',
    '1',
    `status = 'paid' AND paymentId IS NULL`,
    `${ORDERS} AND unitPrice = 0 AND deliveryStatus IS NULL`,
  ),
];

/** A sale lives past its end for as long as a ticket may get an offer. */
export const IS_LIVE = `(s.endsAt > :since OR (s.waitingCount > 0 AND ${OFFERS_END} > :since))
  AND (s.closedAt IS NULL OR s.closedAt > :since)`;

/** Joins a row that was made for an order with that order, as `o`. */
export const withOrder = (alias: string, shardKey: string) =>
  `STRAIGHT_JOIN orders o ON o.id = ${alias}.orderId @sharded(AND o.saleId = ${alias}.${shardKey})`;

export const SALE_AUDIT: Audit = {
  kind: 'sale',
  table: 'sales',
  rules: RULES,
  ids: [
    ['sales', 'id'],
    ['orders', 'saleId'],
    ['holdings', 'saleId'],
    ['removals', 'saleId'],
    ['purchase_keys', 'saleId'],
  ],
  growing: ['sales', 'orders'],
  changed: [`SELECT id FROM ${newIn('sales')}`, `SELECT saleId FROM ${newIn('orders')}`],
  targeted: [
    'SELECT id FROM sales WHERE id IN (:targets)',
    'SELECT saleId FROM orders WHERE id IN (:targets)',
  ],
  live: [`SELECT s.id FROM sales s WHERE s.id IN (:ids) AND ${IS_LIVE}`],
  // It has unpaid orders, a draw to come, or refunds that Qiang is paying. Its promotion is then unsettled too.
  unsettled: [
    `SELECT s.id, s.promotionId FROM sales s WHERE (s.id IN (:ended) OR s.promotionId IN (:ended)) AND (
      EXISTS (SELECT 1 FROM orders FORCE INDEX (by_sale) WHERE saleId = s.id AND status = 'awaiting_payment')
      OR EXISTS (SELECT 1 FROM raffles WHERE id = s.id AND drawnAt IS NULL AND s.closedAt IS NULL)
      OR s.id IN (SELECT o.saleId FROM refunds t FORCE INDEX (by_status) ${withOrder('t', 'subjectId')}
        WHERE t.status IN ('pending', 'failed') AND t.attempt > 0 AND t.givenUpAt IS NULL))`,
  ],
};
