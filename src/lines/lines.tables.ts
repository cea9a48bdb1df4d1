import { ownedByUser, type Tables } from '../platform';
import { OFFERS_END } from '../seckill';

export const LINE_TABLES: Tables = {
  ranks: { shardKey: 'saleId' },
  tickets: {
    shardKey: 'saleId',
    personal: {
      ...ownedByUser({ metadata: 'NULL' }),
      parts: { sale: 'SELECT saleId FROM tickets WHERE userId = :userId' },
      winsIndex: 'one_per_user',
    },
    timeline: [
      {
        id: 't.id',
        saleId: 't.saleId',
        columns: `IF(s.roomId IS NULL, 'ticket', 'place') AS type, t.orderId, t.reason, CASE
          WHEN t.state = 'unlisted' THEN 'withdrawn' WHEN t.state <> 'waiting' OR s.roomId IS NOT NULL THEN t.state
          WHEN s.closedAt IS NOT NULL OR ${OFFERS_END} <= :now THEN 'lost' WHEN s.rafflePhase <> 'drawn' THEN 'entered' ELSE 'waiting' END AS status`,
        from: 'tickets t FORCE INDEX (one_per_user) STRAIGHT_JOIN sales s ON s.id = t.saleId WHERE t.userId = :userId',
      },
    ],
  },
};
