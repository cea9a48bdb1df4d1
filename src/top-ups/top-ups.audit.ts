import { atMost, type Audit, balanced, equal } from '../platform';
import { WALLET_ENTRIES } from '../wallets';

const REFUNDS = `payouts WHERE topUpId IS NOT NULL AND status <> 'failed' AND @only(userId)`;
const KEPT = `(SELECT id, amount - chargedBackAmount AS amount FROM top_ups WHERE status = 'paid' AND @only(userId)
  UNION ALL SELECT topUpId, -amount FROM ${REFUNDS}) kept`;

const RULES = [
  balanced(
    'top_up_matches_ledger',
    ['id', 'amount', KEPT],
    ['topUpId', 'amount', `${WALLET_ENTRIES} AND topUpId IS NOT NULL AND @only(holder)`],
  ),
  atMost(
    'top_up_refunds_within_payment',
    'topUpId',
    'MAX(topUpAmount)',
    'SUM(amount)',
    `${REFUNDS} GROUP BY topUpId`,
  ),
  balanced(
    'wallet_hold_matches_top_ups',
    ['userId', 'heldAmount', 'top_ups WHERE @only(userId)'],
    ['userId', 'held', 'wallets WHERE @only(userId)'],
  ),
  equal(
    'top_up_is_watched',
    'u.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = u.userId AND t.id = u.id)',
    `top_ups u WHERE (u.status = 'open' OR u.heldAmount > 0) AND @only(u.userId)`,
  ),
];

export const TOP_UP_AUDIT: Audit = { kind: 'wallet', rules: RULES, ids: [['top_ups', 'userId']] };
