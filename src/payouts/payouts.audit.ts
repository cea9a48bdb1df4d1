import { type Audit, balanced, equal } from '../platform';
import { WALLET_ENTRIES } from '../wallets';

const RULES = [
  balanced(
    'payout_matches_ledger',
    ['id', 'amount', `payouts WHERE status <> 'failed' AND topUpId IS NULL AND @only(userId)`],
    ['payoutId', '-amount', `${WALLET_ENTRIES} AND payoutId IS NOT NULL AND @only(holder)`],
  ),
  equal(
    'payout_is_pursued',
    'p.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = p.userId AND t.id = p.id)',
    `payouts p WHERE p.status IN ('pending', 'awaiting_user') AND @only(p.userId)`,
  ),
  equal(
    'completed_payout_has_reference',
    'id',
    '1',
    'reference IS NOT NULL',
    `payouts WHERE status = 'completed' AND @only(userId)`,
  ),
];

/** The refunds of top-ups are compared with the ledger along with those. */
export const PAYOUT_AUDIT: Audit = { kind: 'wallet', rules: RULES, ids: [['payouts', 'userId']] };
