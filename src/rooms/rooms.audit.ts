import { type Audit, balanced, equal, pair } from '../platform';
import { COUNTERS } from './locked-room';

const PLACES = 'rooms m STRAIGHT_JOIN tickets t ON t.saleId = m.id WHERE @only(m.id)';
const NUMBERED = `rooms m STRAIGHT_JOIN ranks r ON r.saleId = m.id
  STRAIGHT_JOIN tickets t ON t.saleId = r.saleId AND t.id = r.ticketId WHERE @only(m.id)`;
const ROOMS = 'rooms WHERE @only(id)';

/** SQL cannot work the shuffle out, so a shuffled place has some rank from the first to the last of these. */
const LANE_OFFSET = 'IF(r.number < 0, 0, m.earlyCount)';
const SHUFFLED = 'COALESCE(IF(r.number < 0, m.earlyShuffled, m.mainShuffled), 0)';
const FIRST_RANK = `${LANE_OFFSET} + IF(ABS(r.number) > ${SHUFFLED}, ABS(r.number), 1)`;
const LAST_RANK = `${LANE_OFFSET} + GREATEST(ABS(r.number), ${SHUFFLED})`;

const RULES = [
  ...Object.entries(COUNTERS).map(([state, counter]) =>
    balanced(`room_counts_${state}_places`, ['m.id', `t.state = '${state}'`, PLACES], ['id', counter, ROOMS]),
  ),
  balanced('room_counts_its_places', ['m.id', '1', PLACES], ['id', 'earlyCount + mainCount', ROOMS]),
  balanced(
    'every_place_has_a_number',
    ['m.id', '1', PLACES],
    ['m.id', 'r.number BETWEEN -m.earlyCount AND m.mainCount', NUMBERED],
  ),
  equal(
    'calls_follow_the_ranks',
    pair('m.id', 'r.number'),
    '1',
    `IF(t.state = 'waiting', ${LAST_RANK} > m.reachedRank, ${FIRST_RANK} <= m.reachedRank)`,
    `${NUMBERED} AND t.state <> 'withdrawn'`,
  ),
  equal(
    'called_place_has_its_pass',
    pair('m.id', 't.userId'),
    '1',
    'EXISTS (SELECT 1 FROM passes p WHERE p.roomId = m.id AND p.userId = t.userId)',
    `${PLACES} AND t.state = 'called'`,
  ),
  equal(
    'buyer_was_called',
    'o.id',
    '1',
    'EXISTS (SELECT 1 FROM tickets t WHERE t.userId = o.userId AND t.saleId = s.roomId AND t.calledAt IS NOT NULL)',
    // An order that was reinstated after a restore is its own purchase, and its place may be lost.
    'sales s STRAIGHT_JOIN orders o ON o.saleId = s.id WHERE s.roomId IS NOT NULL AND o.purchaseId <> o.id AND @only(s.id)',
  ),
];

/** A room is audited with its first sale, and that counts as live while any sale of the room is. */
export const ROOM_AUDIT: Audit = {
  kind: 'sale',
  rules: RULES,
  ids: [['rooms', 'id']],
  live: [
    `SELECT f.id FROM sales f JOIN sales s ON s.promotionId = f.promotionId AND s.roomId = f.id
     WHERE f.id IN (:ids) AND f.roomSharedAt IS NOT NULL AND s.endsAt > :since AND (s.closedAt IS NULL OR s.closedAt > :since)`,
  ],
};
