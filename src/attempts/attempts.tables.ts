import { ownedByUser, type Tables } from '../platform';
import { KEPT_DAYS } from './attempt.entity';

export const ATTEMPT_TABLES: Tables = {
  attempts: {
    shardKey: 'userId',
    lies: 'by its key',
    personal: {
      ...ownedByUser(),
      eraseLate: 'DELETE FROM attempts WHERE userId = :userId AND firstAt <= :erasedAt',
    },
    timeline: [
      {
        id: 'id',
        saleId: `IF(kind = 'sale', subjectId, NULL)`,
        columns: `'refusal' AS type, 'refused' AS status, code AS reason, count, firstAt,
          IF(kind = 'packet', subjectId, NULL) AS packetId, IF(kind = 'rain', subjectId, NULL) AS rainId`,
        from: `attempts FORCE INDEX (PRIMARY) WHERE userId = :userId AND lastAt >= :now - INTERVAL ${KEPT_DAYS} DAY`,
      },
    ],
  },
};
