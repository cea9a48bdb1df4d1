import { atMost, balanced, equal, pair } from './invariant';
import { RAIN_INVARIANTS } from './rain-invariants';
import { TICKET_INVARIANTS } from './ticket-invariants';

export const WALLET_ENTRIES = `ledger_entries WHERE account = 'wallet'`;

const LEDGER = [equal('ledger_sums_to_zero', `'ledger'`, '0', 'COALESCE(SUM(amount), 0)', 'ledger_entries')];

const OWN_ENTRIES = `${WALLET_ENTRIES} AND @only(holder)`;

const WALLET = [
  atMost('wallet_not_negative', 'holder', '0', '-SUM(amount)', `${OWN_ENTRIES} GROUP BY holder`),
  balanced(
    'wallet_matches_entries',
    ['holder', 'amount', OWN_ENTRIES],
    ['userId', 'balance', 'wallets WHERE @only(userId)'],
  ),
  equal(
    'entry_balance_follows',
    'id',
    'SUM(amount) OVER (PARTITION BY holder ORDER BY number)',
    'balanceAfter',
    OWN_ENTRIES,
  ),
];

const PACKETS = 'packets WHERE @only(id)';
const CLAIMS = 'claims WHERE @only(packetId)';
const CLAIMS_OF_PACKETS = 'claims c JOIN packets p ON p.id = c.packetId WHERE @only(p.id)';
const PACKET_ENTRIES = `${WALLET_ENTRIES} AND packetId IS NOT NULL AND @only(packetId)`;
const LEAST_SHARE = `IF(p.kind = 'equal', p.amount DIV p.count, COALESCE(p.minShare, 1))`;
const GREATEST_SHARE = `IF(p.kind = 'equal', (p.amount + p.count - 1) DIV p.count, COALESCE(p.maxShare, p.amount))`;

const PACKET = [
  atMost('packet_within_count', 'p.id', 'MAX(p.count)', 'COUNT(*)', `${CLAIMS_OF_PACKETS} GROUP BY p.id`),
  atMost(
    'packet_within_amount',
    'p.id',
    'MAX(p.amount - p.refundedAmount)',
    'SUM(c.amount)',
    `${CLAIMS_OF_PACKETS} GROUP BY p.id`,
  ),
  balanced('packet_count_matches_claims', ['packetId', '1', CLAIMS], ['id', 'claimedCount', PACKETS]),
  balanced('packet_amount_matches_claims', ['packetId', 'amount', CLAIMS], ['id', 'claimedAmount', PACKETS]),
  equal(
    'claim_positions_have_no_gap',
    'packetId',
    'COUNT(*)',
    'MAX(position)',
    `${CLAIMS} GROUP BY packetId`,
  ),
  equal(
    'share_within_bounds',
    pair('p.id', 'c.userId'),
    `LEAST(GREATEST(c.amount, ${LEAST_SHARE}), ${GREATEST_SHARE})`,
    'c.amount',
    CLAIMS_OF_PACKETS,
  ),
  equal(
    'closed_packet_is_empty',
    'id',
    'amount',
    'claimedAmount + refundedAmount',
    `${PACKETS} AND (status <> 'open' OR claimedCount = count)`,
  ),
  balanced(
    'packet_refund_matches',
    ['packetId', 'amount', 'refunds WHERE packetId IS NOT NULL AND @only(packetId)'],
    ['id', 'refundedAmount', PACKETS],
  ),
  balanced(
    'packet_account_holds_remainder',
    ['id', 'amount - claimedAmount - refundedAmount', PACKETS],
    ['holder', 'amount', `ledger_entries WHERE account = 'packet' AND @only(holder)`],
  ),
  balanced(
    'claim_paid_to_wallet',
    [pair('packetId', 'userId'), 'amount', CLAIMS],
    [pair('packetId', 'holder'), 'amount', `${PACKET_ENTRIES} AND kind = 'packet_claimed'`],
  ),
  balanced(
    'sender_paid_for_packet',
    [pair('id', 'senderId'), 'amount - refundedAmount', PACKETS],
    [pair('packetId', 'holder'), '-amount', `${PACKET_ENTRIES} AND kind <> 'packet_claimed'`],
  ),
];

const SALES = 'sales WHERE @only(id)';
const ORDERS = 'orders WHERE @only(saleId)';
const HOLDINGS = 'holdings WHERE @only(saleId)';
const PAYMENTS = 'payments p JOIN orders o ON o.id = p.orderId WHERE @only(o.saleId)';
const REFUNDS = 'refunds r JOIN orders o ON o.id = r.orderId WHERE @only(o.saleId)';
const RESTOCKS = `(SELECT o.id, r.restockQuantity AS quantity FROM ${REFUNDS}
  UNION ALL SELECT orderId, quantity FROM restocks WHERE @only(saleId)) restocked`;
const REFUND_STEPS = `refund_steps s JOIN refunds r ON r.id = s.refundId AND r.userId = s.userId JOIN orders o ON o.id = r.orderId
  WHERE @only(o.saleId)`;
const IS_UNDONE = `EXISTS (SELECT 1 FROM refund_steps f
  WHERE f.userId = s.userId AND f.refundId = s.refundId AND f.status = 'failed' AND f.reference = s.reference)`;
const TOTAL = 'quantity * unitPrice + adjustment';
const IS_CHECKOUT_OF_ORDER = 'c.saleId = o.saleId AND c.orderId = o.id';
const IS_PAID = `status IN ('paid', 'refunded')`;
const PAID_UNITS = `IF(${IS_PAID}, quantity - restockedQuantity, 0)`;
const HELD_UNITS = `IF(status = 'awaiting_payment', quantity, ${PAID_UNITS})`;
const ORDERS_WITH_HOLDINGS = 'orders LEFT JOIN holdings USING (saleId, userId) WHERE @only(saleId)';
/** Paying leaves a purchase open. */
const IS_PAID_AND_OPEN = `(${IS_PAID} AND purchaseId <=> openPurchaseId)`;
const OPEN_ORDERS = `${ORDERS_WITH_HOLDINGS} AND (status = 'awaiting_payment' OR ${IS_PAID_AND_OPEN})`;
const SOLD = 'sold + (SELECT COALESCE(SUM(units), 0) FROM paid_units WHERE saleId = sales.id)';
/** The opening stock is there for early access. */
const DUE_TIME = `IF(r.at > s.startsAt, r.at,
  LEAST(COALESCE(r.at, s.startsAt), s.startsAt - INTERVAL s.earlySeconds SECOND))`;
const BUYER = pair('saleId', 'userId');

const SALE = [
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
    `orders o LEFT JOIN payments p ON p.id = o.paymentId WHERE o.retakenAt IS NOT NULL AND @only(o.saleId)`,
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
    ['o.id', 'p.amount', `${PAYMENTS} AND p.outcome = 'applied'`],
  ),
  balanced(
    'order_refunds_match',
    ['o.id', 'r.amount', `${REFUNDS} AND r.cause = 'requested'`],
    ['id', 'refundedAmount', ORDERS],
  ),
  balanced('order_restocks_match', ['id', 'quantity', RESTOCKS], ['id', 'restockedQuantity', ORDERS]),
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
  balanced(
    'unapplied_payment_is_refunded',
    ['p.id', 'p.amount', `${PAYMENTS} AND p.outcome <> 'applied'`],
    ['r.paymentId', 'r.amount', `${REFUNDS} AND r.cause <> 'requested'`],
  ),
  // A completed refund has one completion that no failure undid, and any other has none.
  atMost(
    'refund_paid_at_most_once',
    'r.id',
    `MAX(r.status = 'completed')`,
    'COUNT(*)',
    `${REFUND_STEPS} AND s.status = 'completed' AND NOT ${IS_UNDONE} GROUP BY r.id`,
  ),
  equal(
    'failed_refund_is_owed',
    'r.id',
    '1',
    `r.status <> 'completed'`,
    `${REFUND_STEPS} AND s.status = 'failed' AND s.reference = r.reference`,
  ),
  equal(
    'open_checkout_is_for_the_total',
    'o.id',
    TOTAL,
    `IF(o.status = 'awaiting_payment', c.amount, NULL)`,
    `orders o LEFT JOIN checkouts c ON ${IS_CHECKOUT_OF_ORDER} AND c.id = o.checkoutId WHERE o.checkoutId IS NOT NULL AND @only(o.saleId)`,
  ),
  equal(
    'collected_payment_matches_checkout',
    'p.id',
    'p.amount',
    `(SELECT c.amount FROM checkouts c WHERE ${IS_CHECKOUT_OF_ORDER} AND c.id = p.checkoutId AND c.handout IS NOT NULL)`,
    `${PAYMENTS} AND p.checkoutId IS NOT NULL`,
  ),
  equal(
    'automatic_refund_is_pursued',
    'r.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = o.saleId AND t.id = r.id)',
    `${REFUNDS} AND r.attempt > 0 AND r.givenUpAt IS NULL AND r.status <> 'completed'`,
  ),
  balanced(
    'buyer_paid_for_order',
    [pair('o.id', 'o.userId'), 'p.amount - o.refundedAmount', `${PAYMENTS} AND p.provider = 'wallet'`],
    [
      pair('e.orderId', 'e.holder'),
      '-e.amount',
      `ledger_entries e LEFT JOIN orders o ON o.id = e.orderId WHERE e.account = 'wallet' AND e.orderId IS NOT NULL AND @only(o.saleId)`,
    ],
  ),
];

const QUOTA_ORDERS = `quotas q JOIN sales s ON s.promotionId = q.promotionId AND s.quotaId = q.id
  JOIN orders o ON o.saleId = s.id WHERE @only(q.promotionId)`;

const PROMOTION = [
  atMost(
    'user_within_promotion_limit',
    pair('q.id', 'o.userId'),
    'MAX(q.highestLimit)',
    `SUM(${HELD_UNITS})`,
    `${QUOTA_ORDERS} GROUP BY q.id, o.userId`,
  ),
  balanced(
    'quota_holding_matches_orders',
    [pair('q.id', 'o.userId'), HELD_UNITS, QUOTA_ORDERS],
    [
      pair('q.id', 'h.userId'),
      'h.units',
      'quotas q JOIN quota_holdings h ON h.quotaId = q.id WHERE @only(q.promotionId)',
    ],
  ),
  equal(
    'sale_is_under_its_promotions_limit',
    's.id',
    '1',
    'q.promotionId <=> p.id AND q.perUserLimit <=> p.perUserLimit AND COALESCE(q.slot = s.slot, TRUE)',
    'promotions p JOIN sales s ON s.promotionId = p.id LEFT JOIN quotas q ON q.id = s.quotaId WHERE @only(p.id)',
  ),
  equal(
    'sale_follows_its_promotions_limit',
    's.id',
    'COALESCE(p.perUserLimit, 1)',
    's.perUserLimit',
    `promotions p JOIN sales s ON s.promotionId = p.id
     WHERE @only(p.id) AND s.followsLimitAt IS NOT NULL AND s.closedAt IS NULL`,
  ),
];

/** G1, G2 and G6, recomputed from the rows. */
export const INVARIANTS = {
  ledger: LEDGER,
  wallet: WALLET,
  packet: PACKET,
  sale: [...SALE, ...TICKET_INVARIANTS],
  promotion: PROMOTION,
  rain: RAIN_INVARIANTS,
};

export type Kind = keyof typeof INVARIANTS;

export const KINDS = Object.keys(INVARIANTS) as Kind[];

export const RULES = KINDS.flatMap((kind) => INVARIANTS[kind].map(({ name }) => name));
