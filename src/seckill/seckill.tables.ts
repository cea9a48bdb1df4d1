import { ownedByUser, type Tables } from '../platform';

const OF_SALES = 'saleId IN (:saleIds)';
const OF_QUOTAS = 'quotaId IN (:quotaIds)';

export const SECKILL_TABLES: Tables = {
  sales: { shardKey: 'id', rush: { kind: 'sale', title: 'title' } },
  releases: { shardKey: 'saleId' },
  removals: { shardKey: 'saleId' },
  paid_units: { shardKey: 'saleId' },
  holdings: {
    shardKey: 'saleId',
    personal: {
      ...ownedByUser({}, OF_SALES),
      // A holding has no index by user, and may be all that is left of a rejected purchase.
      parts: {
        sale: 'SELECT s.id FROM sales s STRAIGHT_JOIN holdings h ON h.saleId = s.id AND h.userId = :userId',
      },
    },
  },
  purchase_keys: { shardKey: 'saleId', personal: ownedByUser({ fingerprint: `''` }, OF_SALES) },
  quotas: { shardKey: 'id' },
  quota_holdings: {
    shardKey: 'quotaId',
    personal: {
      ...ownedByUser({}, OF_QUOTAS),
      parts: { quota: 'SELECT DISTINCT quotaId FROM sales WHERE id IN (:saleIds) AND quotaId IS NOT NULL' },
    },
  },
};
