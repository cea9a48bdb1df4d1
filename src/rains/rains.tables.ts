import { ownedByUser, type Tables } from '../platform';

export const RAIN_TABLES: Tables = {
  rains: {
    shardKey: 'id',
    rush: { kind: 'rain', title: 'title' },
    personal: {
      where: 'senderId = :userId',
      parts: { rain: 'SELECT id FROM rains WHERE senderId = :userId' },
      erase: { senderId: ':alias' },
      hostText: { column: 'title' },
      withheld: ['secret'],
    },
  },
  rain_rounds: { shardKey: 'rainId' },
  rain_prizes: { shardKey: 'rainId' },
  rain_coupons: { shardKey: 'rainId' },
  rain_wins: {
    shardKey: 'rainId',
    personal: {
      ...ownedByUser({ network: 'NULL' }),
      parts: { rain: 'SELECT rainId FROM rain_wins WHERE userId = :userId' },
      winsIndex: 'by_user',
    },
    timeline: [
      {
        id: 'w.id',
        columns: `'win' AS type, w.rainId, 'settled' AS status, NULLIF(w.amount, 0) AS amount, p.title AS item`,
        from: `rain_wins w FORCE INDEX (by_user) LEFT JOIN rain_prizes p ON p.rainId = w.rainId AND p.round = w.round AND p.number = w.prize
          WHERE w.userId = :userId`,
      },
      {
        id: 'j.entryId',
        columns: `'tap' AS type, r.id AS rainId, 'rejected' AS status, j.reason`,
        // One that found nothing free was answered as a miss.
        from: `rejections j FORCE INDEX (of_user) STRAIGHT_JOIN rains r ON r.id = j.subjectId
          WHERE j.userId = :userId AND j.reason <> 'sold_out'`,
      },
    ],
  },
};
