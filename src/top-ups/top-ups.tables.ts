import { ownedByUser, type Tables } from '../platform';

export const TOP_UP_TABLES: Tables = {
  top_ups: {
    shardKey: 'userId',
    lies: 'by its key',
    personal: {
      // A provider's link may hold the `returnUrl`.
      ...ownedByUser({ openId: 'NULL', handout: `JSON_REMOVE(handout, '$.url')` }),
      obstacles: { open_order: `top_ups WHERE userId = :userId AND status = 'open'` },
    },
  },
};
