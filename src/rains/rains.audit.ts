import {
  atMost,
  type Audit,
  balanced,
  balancedAcrossShards,
  byFirstId,
  equal,
  newIn,
  pair,
} from '../platform';
import { WALLET_ENTRIES } from '../wallets';

const ROUNDS = 'rain_rounds WHERE @only(rainId)';
const PRIZES = 'rain_prizes WHERE @only(rainId)';
const WINS = 'rain_wins WHERE @only(rainId)';
const WINS_OF_RAINS = 'rain_wins w JOIN rains r ON r.id = w.rainId';
const ROUND = pair('rainId', 'round');

/** The tables' own constraints keep the counts and amounts that these compare within their budgets. */
const RULES = [
  balanced('round_count_matches_wins', [ROUND, '1', `${WINS} AND prize = 0`], [ROUND, 'wonCount', ROUNDS]),
  balanced('round_amount_matches_wins', [ROUND, 'amount', WINS], [ROUND, 'wonAmount', ROUNDS]),
  balanced(
    'prize_count_matches_wins',
    [pair(ROUND, 'prize'), '1', `${WINS} AND prize > 0`],
    [pair(ROUND, 'number'), 'wonCount', PRIZES],
  ),
  atMost(
    'user_within_wins_per_user',
    pair('r.id', 'w.userId'),
    'MAX(GREATEST(r.winsPerUser, COALESCE(r.formerWins, 0)))',
    'COUNT(*)',
    `${WINS_OF_RAINS} WHERE @only(r.id) GROUP BY r.id, w.userId`,
  ),
  equal(
    'coupon_given_once',
    pair(pair('w.rainId', 'w.round'), 'w.prize'),
    'COUNT(*)',
    'COUNT(DISTINCT c.number)',
    `rain_prizes p JOIN rain_wins w ON w.rainId = p.rainId AND w.round = p.round AND w.prize = p.number
     LEFT JOIN rain_coupons c ON c.rainId = w.rainId AND c.round = w.round AND c.prize = w.prize AND c.number = w.coupon
     WHERE p.couponsAt IS NOT NULL AND @only(p.rainId) GROUP BY w.rainId, w.round, w.prize`,
  ),
  equal(
    'win_within_bounds',
    'w.id',
    'IF(w.prize > 0, 0, LEAST(GREATEST(w.amount, COALESCE(r.minShare, 1)), COALESCE(r.maxShare, w.amount + 1)))',
    'w.amount',
    `${WINS_OF_RAINS} WHERE @only(r.id)`,
  ),
  equal(
    'closed_round_is_empty',
    ROUND,
    'amount',
    'wonAmount + refundedAmount',
    `${ROUNDS} AND (closedAt IS NOT NULL OR wonCount = count)`,
  ),
  equal(
    'round_refund_matches',
    pair('d.rainId', 'd.round'),
    'd.refundedAmount',
    'COALESCE(f.amount, 0)',
    'rain_rounds d LEFT JOIN refunds f ON f.id = d.refundId AND f.rainId = d.rainId WHERE @only(d.rainId)',
  ),
  balanced(
    'rain_account_holds_remainder',
    ['rainId', 'amount - wonAmount - refundedAmount', ROUNDS],
    ['holder', 'amount', `ledger_entries WHERE account = 'rain' AND @only(holder)`],
  ),
  balancedAcrossShards(
    'win_paid_to_wallet',
    [pair('id', pair('rainId', 'userId')), 'amount', `${WINS} AND @among(id)`],
    [
      pair('id', pair('rainId', 'holder')),
      'amount',
      `${WALLET_ENTRIES} AND kind = 'rain_won' AND @among(id)`,
    ],
    { among: 'SELECT id FROM rain_wins WHERE rainId IN (?)', report: byFirstId },
  ),
  balancedAcrossShards(
    'sender_paid_for_rain',
    [
      pair('r.id', 'r.senderId'),
      'd.amount - d.refundedAmount',
      'rains r JOIN rain_rounds d ON d.rainId = r.id WHERE @only(r.id) AND @among(r.senderId)',
    ],
    [
      pair('rainId', 'holder'),
      '-amount',
      `${WALLET_ENTRIES} AND kind IN ('rain_sent', 'refund') AND rainId IS NOT NULL AND @only(rainId) AND @among(holder)`,
    ],
    { among: 'SELECT DISTINCT senderId FROM rains WHERE id IN (?)', report: byFirstId },
  ),
];

export const RAIN_AUDIT: Audit = {
  kind: 'rain',
  table: 'rains',
  rules: RULES,
  ids: [
    ['rains', 'id'],
    ['rain_rounds', 'rainId'],
    ['rain_prizes', 'rainId'],
    ['rain_wins', 'rainId'],
    ['ledger_entries', 'holder', `account = 'rain'`],
  ],
  growing: ['rains'],
  changed: [
    `SELECT id FROM ${newIn('rains')}`,
    `SELECT rainId FROM ${newIn('ledger_entries')} AND rainId IS NOT NULL`,
  ],
  targeted: ['SELECT id FROM rains WHERE id IN (:targets)'],
  live: ['SELECT rainId FROM rain_rounds WHERE rainId IN (:ids) AND (closedAt IS NULL OR closedAt > :since)'],
};
