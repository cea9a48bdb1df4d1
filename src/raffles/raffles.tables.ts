import { ownedByUser, type Tables } from '../platform';

export const RAFFLE_TABLES: Tables = {
  raffles: { shardKey: 'id' },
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
        columns: `'ticket' AS type, t.orderId, t.reason, CASE WHEN t.state = 'unlisted' THEN 'withdrawn' WHEN t.state <> 'waiting' THEN t.state
          WHEN s.closedAt IS NOT NULL OR s.endsAt <= :now THEN 'lost' WHEN s.rafflePhase <> 'drawn' THEN 'entered' ELSE 'waiting' END AS status`,
        from: 'tickets t FORCE INDEX (one_per_user) STRAIGHT_JOIN sales s ON s.id = t.saleId WHERE t.userId = :userId',
      },
    ],
  },
};
