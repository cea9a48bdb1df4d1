import { type Audit, balanced, equal, pair } from '../platform';

const TICKETS = 'tickets WHERE @only(saleId) AND NOT EXISTS (SELECT 1 FROM rooms WHERE rooms.id = saleId)';
const SALES = 'sales WHERE @only(id)';
const RANKED = 'ranks r JOIN tickets t ON t.saleId = r.saleId AND t.id = r.ticketId';
const OFFERS = `${RANKED} JOIN orders o ON o.saleId = t.saleId AND o.id = t.orderId WHERE @only(r.saleId)`;
const hashOf = (id: string) => `SHA2(CONCAT_WS(':', f.seed, f.beacon, f.listHash, ${id}), 256)`;

/** A raffle's or a waiting list's order, recomputed from the rows. */
const RULES = [
  balanced(
    'sale_count_matches_tickets',
    ['saleId', `state <> 'unlisted'`, TICKETS],
    ['id', 'ticketCount', SALES],
  ),
  balanced(
    'sale_waiting_matches_tickets',
    ['saleId', `state = 'waiting'`, TICKETS],
    ['id', 'waitingCount', SALES],
  ),
  equal(
    'every_ticket_has_a_rank',
    's.id',
    's.ticketCount',
    `(SELECT COUNT(*) FROM ${RANKED} WHERE r.saleId = s.id AND r.number BETWEEN 1 AND s.ticketCount AND t.state <> 'unlisted')`,
    `sales s WHERE s.ticketCount > 0 AND COALESCE(s.rafflePhase, 'drawn') = 'drawn' AND @only(s.id)`,
  ),
  equal(
    'ranks_follow_the_draw',
    pair('r.saleId', 'r.number'),
    '1',
    `${hashOf('q.ticketId')} < ${hashOf('r.ticketId')}`,
    `raffles f JOIN ranks r ON r.saleId = f.id JOIN ranks q ON q.saleId = r.saleId AND q.number = r.number - 1 WHERE @only(f.id)`,
  ),
  equal(
    'turns_follow_the_ranks',
    pair('r.saleId', 'r.number'),
    'r.number <= s.reachedRank',
    `t.state <> 'waiting'`,
    `${RANKED} JOIN sales s ON s.id = r.saleId WHERE s.roomId IS NULL AND t.state <> 'withdrawn' AND @only(r.saleId)`,
  ),
  equal(
    'offers_are_made_in_order',
    pair('r.saleId', 'r.number'),
    '1',
    'COALESCE(o.createdAt >= LAG(o.createdAt) OVER (PARTITION BY r.saleId ORDER BY r.number), TRUE)',
    OFFERS,
  ),
  balanced(
    'offer_has_its_order',
    [pair('saleId', 'userId'), '1', `${TICKETS} AND state = 'offered'`],
    [pair('o.saleId', 'o.userId'), 'o.quantity * (o.purchaseId = t.id)', OFFERS],
  ),
  balanced(
    'sale_offers_match_tickets',
    ['saleId', `state = 'offered'`, TICKETS],
    ['id', 'offerCount', SALES],
  ),
  equal(
    'raffle_sells_only_by_offers',
    'id',
    'offerCount',
    'taken',
    `${SALES} AND raffleClosesAt IS NOT NULL`,
  ),
  equal(
    'nobody_buys_while_a_ticket_waits',
    pair('t.saleId', 't.userId'),
    't.boughtBefore',
    'COALESCE(t.boughtAfter, s.taken - s.offerCount)',
    'tickets t JOIN sales s ON s.id = t.saleId WHERE s.roomId IS NULL AND @only(t.saleId)',
  ),
];

export const TICKET_AUDIT: Audit = { kind: 'sale', rules: RULES };
