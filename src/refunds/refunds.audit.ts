import { AUDITED_PAYMENTS, withOrder } from '../orders';
import { atMost, type Audit, balanced, equal, newIn } from '../platform';

const ORDERS = 'orders WHERE @only(saleId)';
const REFUNDS = 'refunds r JOIN orders o ON o.id = r.orderId WHERE @only(o.saleId)';
const RESTOCKS = `(SELECT o.id, r.restockQuantity AS quantity FROM ${REFUNDS}
  UNION ALL SELECT orderId, quantity FROM restocks WHERE @only(saleId)) restocked`;
const REFUND_STEPS = `refund_steps s JOIN refunds r ON r.id = s.refundId AND r.userId = s.userId JOIN orders o ON o.id = r.orderId
  WHERE @only(o.saleId)`;
const IS_UNDONE = `EXISTS (SELECT 1 FROM refund_steps f
  WHERE f.userId = s.userId AND f.refundId = s.refundId AND f.status = 'failed' AND f.reference = s.reference)`;

const RULES = [
  balanced(
    'order_refunds_match',
    ['o.id', 'r.amount', `${REFUNDS} AND r.cause = 'requested'`],
    ['id', 'refundedAmount', ORDERS],
  ),
  balanced('order_restocks_match', ['id', 'quantity', RESTOCKS], ['id', 'restockedQuantity', ORDERS]),
  balanced(
    'unapplied_payment_is_refunded',
    ['p.id', 'p.amount', `${AUDITED_PAYMENTS} AND p.outcome <> 'applied'`],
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
    'automatic_refund_is_pursued',
    'r.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = o.saleId AND t.id = r.id)',
    `${REFUNDS} AND r.attempt > 0 AND r.givenUpAt IS NULL AND r.status <> 'completed'`,
  ),
];

/** The refunds of packets and rains are audited with those. */
export const REFUND_AUDIT: Audit = {
  kind: 'sale',
  rules: RULES,
  ids: [['restocks', 'saleId']],
  growing: ['refunds'],
  changed: [`SELECT o.saleId FROM ${newIn('refunds', withOrder('t', 'subjectId'))}`],
  targeted: [`SELECT o.saleId FROM refunds r ${withOrder('r', 'subjectId')} WHERE r.id IN (:targets)`],
};
