import { ownedByUser, type PersonalRows, type Tables } from '../platform';

const PERSONAL: PersonalRows = {
  ...ownedByUser({ note: 'NULL' }),
  hostText: { column: 'reference' },
  withheld: ['subjectId'],
};

export const REFUND_TABLES: Tables = {
  refunds: {
    shardKey: 'subjectId',
    personal: {
      ...PERSONAL,
      obstacles: {
        money_owed: `refunds FORCE INDEX (by_user) WHERE userId = :userId AND status <> 'completed'`,
      },
    },
    timeline: [
      {
        id: 'r.id',
        saleId: 'o.saleId',
        columns: `'refund' AS type, r.orderId, r.packetId, r.rainId, r.status, r.cause AS reason, r.amount`,
        from: `refunds r FORCE INDEX (by_user) LEFT JOIN orders o ON o.id = r.orderId @sharded(AND o.saleId = r.subjectId)
          WHERE r.userId = :userId`,
      },
    ],
  },
  refund_steps: { shardKey: 'subjectId', personal: PERSONAL },
};
