import { atMost, type Audit, balanced, balancedAcrossShards, equal, newIn, sum } from '../platform';

export const WALLET_ENTRIES = `ledger_entries WHERE account = 'wallet'`;

// Both sides of a transfer have one time. Across shards the sum of an instant soon stands still, while the whole never does.
const INSTANT = `CONCAT(''@sharded(, createdAt))`;

const SUMS_TO_ZERO = balancedAcrossShards(
  'ledger_sums_to_zero',
  [INSTANT, '-amount', WALLET_ENTRIES],
  [INSTANT, 'amount', `ledger_entries WHERE account <> 'wallet'`],
  {
    report(instants) {
      const actual = sum(instants, (each) => Number(each.actual) - Number(each.expected));
      return actual === 0 ? [] : [{ subject: 'ledger', expected: 0, actual }];
    },
  },
);

const OWN_ENTRIES = `${WALLET_ENTRIES} AND @only(holder)`;

const KEPT_OR_SPENT = `(SELECT userId, toppedUp AS amount FROM wallets WHERE toppedUp IS NOT NULL AND @only(userId)
  UNION ALL SELECT userId, amount FROM spent_top_ups WHERE @only(userId)) parts`;

const RULES = [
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
  balanced(
    'topped_up_matches_entries',
    ['holder', 'amount', `${OWN_ENTRIES} AND kind IN ('top_up', 'top_up_returned')`],
    ['userId', 'amount', KEPT_OR_SPENT],
  ),
  atMost(
    'topped_up_within_balance',
    'userId',
    'balance',
    'toppedUp',
    'wallets WHERE toppedUp > 0 AND @only(userId)',
  ),
];

export const LEDGER_AUDIT: Audit = {
  kind: 'ledger',
  rules: [SUMS_TO_ZERO],
  growing: ['ledger_entries'],
  // It counts as changed only if its new entries do not add up, since its rule reads all of it.
  changed: [`SELECT 'ledger' FROM ${newIn('ledger_entries')} HAVING SUM(amount) <> 0`],
};

export const WALLET_AUDIT: Audit = {
  kind: 'wallet',
  rules: RULES,
  ids: [
    ['wallets', 'userId'],
    ['ledger_entries', 'holder', `account = 'wallet'`],
  ],
  changed: [`SELECT DISTINCT holder FROM ${newIn('ledger_entries')} AND account = 'wallet'`],
};
