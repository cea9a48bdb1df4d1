import { atMost, type Audit, balanced, equal, newIn, pair } from '../platform';

const SALES = 'sales WHERE @only(id)';
const ORDERS = 'orders WHERE @only(saleId)';
const HOLDINGS = 'holdings WHERE @only(saleId)';
export const AUDITED_PAYMENTS = 'payments p JOIN orders o ON o.id = p.orderId WHERE @only(o.saleId)';
export const TOTAL = 'quantity * unitPrice + adjustment';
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

const RULES = [
  atMost(
    'sale_not_oversold',
    's.id',
    `(SELECT COALESCE(SUM(quantity), 0) FROM releases r
      WHERE r.saleId = s.id AND r.deletedAt IS NULL AND ${DUE_TIME} <= s.stockAt)
     - (SELECT COALESCE(SUM(quantity), 0) FROM removals WHERE saleId = s.id)`,
    `(SELECT COALESCE(SUM(${HELD_UNITS}), 0) FROM orders WHERE saleId = s.id)`,
    'sales s WHERE @only(s.id)',
  ),
  // A limit may be lowered below what a user already holds, so the highest that the sale ever had counts.
  atMost(
    'user_within_limit',
    pair('s.id', 'o.userId'),
    'MAX(s.highestLimit)',
    `SUM(${HELD_UNITS})`,
    'orders o JOIN sales s ON s.id = o.saleId WHERE @only(s.id) GROUP BY s.id, o.userId',
  ),
  balanced('sale_taken_matches_orders', ['saleId', 'quantity', ORDERS], ['id', 'taken', SALES]),
  balanced(
    'sale_returned_matches_orders',
    ['saleId', `quantity - ${HELD_UNITS}`, ORDERS],
    ['id', 'returned', SALES],
  ),
  balanced(
    'sale_retaken_matches_orders',
    ['saleId', 'IF(retakenAt IS NULL, 0, quantity)', ORDERS],
    ['id', 'retaken', SALES],
  ),
  equal(
    'retaken_order_paid_in_time',
    'o.id',
    '1',
    'p.paidAt <= o.payBy',
    'orders o LEFT JOIN payments p ON p.id = o.paymentId WHERE o.retakenAt IS NOT NULL AND @only(o.saleId)',
  ),
  balanced('sale_sold_matches_orders', ['saleId', PAID_UNITS, ORDERS], ['id', SOLD, SALES]),
  balanced(
    'sale_removed_matches_removals',
    ['saleId', 'quantity', 'removals WHERE @only(saleId)'],
    ['id', 'removed', SALES],
  ),
  balanced(
    'holding_paid_matches_orders',
    [BUYER, `${PAID_UNITS} - IF(${IS_PAID_AND_OPEN}, quantity, 0)`, ORDERS_WITH_HOLDINGS],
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
    `refundedAmount = ${TOTAL} AND unitPrice > 0`,
    `status = 'refunded'`,
    ORDERS,
  ),
  equal(
    'free_order_is_paid',
    'id',
    '1',
    `status = 'paid' AND paymentId IS NULL`,
    `${ORDERS} AND unitPrice = 0`,
  ),
];

export const IS_LIVE = 's.endsAt > :since AND (s.closedAt IS NULL OR s.closedAt > :since)';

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
      OR EXISTS (SELECT 1 FROM raffles WHERE id = s.id AND drawnAt IS NULL)
      OR s.id IN (SELECT o.saleId FROM refunds t FORCE INDEX (by_status) ${withOrder('t', 'subjectId')}
        WHERE t.status IN ('pending', 'failed') AND t.attempt > 0 AND t.givenUpAt IS NULL))`,
  ],
};
