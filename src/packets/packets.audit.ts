import { atMost, type Audit, balanced, balancedAcrossShards, equal, newIn, pair } from '../platform';
import { WALLET_ENTRIES } from '../wallets';

const PACKETS = 'packets WHERE @only(id)';
const CLAIMS = 'claims WHERE @only(packetId)';
const CLAIMS_OF_PACKETS = 'claims c JOIN packets p ON p.id = c.packetId WHERE @only(p.id)';
const PACKET_ENTRIES = `${WALLET_ENTRIES} AND packetId IS NOT NULL AND @only(packetId)`;
const LEAST_SHARE = `IF(p.kind = 'equal', p.amount DIV p.count, COALESCE(p.minShare, 1))`;
const GREATEST_SHARE = `IF(p.kind = 'equal', (p.amount + p.count - 1) DIV p.count, COALESCE(p.maxShare, p.amount))`;

const RULES = [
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
  balancedAcrossShards(
    'claim_paid_to_wallet',
    [pair('packetId', 'userId'), 'amount', CLAIMS],
    [pair('packetId', 'holder'), 'amount', `${PACKET_ENTRIES} AND kind = 'packet_claimed'`],
  ),
  balancedAcrossShards(
    'sender_paid_for_packet',
    [pair('id', 'senderId'), 'amount - refundedAmount', PACKETS],
    [pair('packetId', 'holder'), '-amount', `${PACKET_ENTRIES} AND kind IN ('packet_sent', 'refund')`],
  ),
];

export const PACKET_AUDIT: Audit = {
  kind: 'packet',
  table: 'packets',
  rules: RULES,
  ids: [
    ['packets', 'id'],
    ['claims', 'packetId'],
    ['refunds', 'packetId'],
    ['ledger_entries', 'packetId'],
    ['ledger_entries', 'holder', `account = 'packet'`],
  ],
  changed: [`SELECT DISTINCT packetId FROM ${newIn('ledger_entries')} AND packetId IS NOT NULL`],
  live: [
    `SELECT id FROM packets WHERE id IN (:ids) AND (status = 'open' OR COALESCE(finishedAt, endsAt) > :since)`,
  ],
};
