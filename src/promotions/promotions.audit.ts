import { HELD_UNITS, IS_LIVE } from '../orders';
import { atMost, type Audit, balanced, equal, pair } from '../platform';

const QUOTA_ORDERS = `quotas q JOIN sales s ON s.promotionId = q.promotionId AND s.quotaId = q.id
  JOIN orders o ON o.saleId = s.id WHERE @only(q.promotionId)`;

const RULES = [
  atMost(
    'user_within_promotion_limit',
    pair('q.id', 'o.userId'),
    'MAX(q.highestLimit)',
    `SUM(${HELD_UNITS})`,
    `${QUOTA_ORDERS} GROUP BY q.id, o.userId`,
  ),
  balanced(
    'quota_holding_matches_orders',
    [pair('q.id', 'o.userId'), HELD_UNITS, QUOTA_ORDERS],
    [
      pair('q.id', 'h.userId'),
      'h.units',
      'quotas q JOIN quota_holdings h ON h.quotaId = q.id WHERE @only(q.promotionId)',
    ],
  ),
  equal(
    'sale_is_under_its_promotions_limit',
    's.id',
    '1',
    'q.promotionId <=> p.id AND q.perUserLimit <=> p.perUserLimit AND COALESCE(q.slot = s.slot, TRUE)',
    'promotions p JOIN sales s ON s.promotionId = p.id LEFT JOIN quotas q ON q.id = s.quotaId WHERE @only(p.id)',
  ),
  equal(
    'sale_of_removed_slot_is_closed',
    's.id',
    '1',
    's.closedAt IS NOT NULL',
    `promotions p JOIN sales s ON s.promotionId = p.id
     WHERE @only(p.id) AND p.timeZone IS NOT NULL AND s.slot IS NULL`,
  ),
  equal(
    'sale_follows_its_promotions_limit',
    's.id',
    'COALESCE(p.perUserLimit, 1)',
    's.perUserLimit',
    `promotions p JOIN sales s ON s.promotionId = p.id
     WHERE @only(p.id) AND s.followsLimitAt IS NOT NULL AND s.closedAt IS NULL`,
  ),
];

export const PROMOTION_AUDIT: Audit = {
  kind: 'promotion',
  table: 'promotions',
  rules: RULES,
  ids: [
    ['promotions', 'id'],
    ['quotas', 'promotionId'],
  ],
  changed: ['SELECT promotionId FROM sales WHERE id IN (:saleIds) AND promotionId IS NOT NULL'],
  targeted: ['SELECT id FROM promotions WHERE id IN (:targets)'],
  // A promotion and a quota last as long as any of their sales.
  live: [
    `SELECT s.promotionId FROM sales s WHERE s.promotionId IN (:ids) AND ${IS_LIVE}`,
    `SELECT q.id FROM quotas q JOIN sales s ON s.promotionId = q.promotionId AND s.quotaId = q.id WHERE q.id IN (:ids) AND ${IS_LIVE}`,
  ],
};
