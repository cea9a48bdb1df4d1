import { AUDITED_PAYMENTS, TOTAL } from '../orders';
import { type Audit, equal } from '../platform';

const IS_CHECKOUT_OF_ORDER = 'c.saleId = o.saleId AND c.orderId = o.id';

const RULES = [
  equal(
    'open_checkout_is_for_the_total',
    'o.id',
    TOTAL,
    `IF(o.status = 'awaiting_payment', c.amount, NULL)`,
    `orders o LEFT JOIN checkouts c ON ${IS_CHECKOUT_OF_ORDER} AND c.id = o.checkoutId WHERE o.checkoutId IS NOT NULL AND @only(o.saleId)`,
  ),
  equal(
    'open_checkout_is_watched',
    'o.id',
    '1',
    '(SELECT COUNT(*) FROM provider_tasks t WHERE t.ownerId = o.saleId AND t.id = o.checkoutId)',
    `orders o JOIN checkouts c ON ${IS_CHECKOUT_OF_ORDER} AND c.id = o.checkoutId
      WHERE o.status = 'awaiting_payment' AND c.handout IS NOT NULL AND @only(o.saleId)`,
  ),
  equal(
    'collected_payment_matches_checkout',
    'p.id',
    'p.amount',
    `(SELECT c.amount FROM checkouts c WHERE ${IS_CHECKOUT_OF_ORDER} AND c.id = p.checkoutId AND c.handout IS NOT NULL)`,
    `${AUDITED_PAYMENTS} AND p.checkoutId IS NOT NULL`,
  ),
];

export const CHECKOUT_AUDIT: Audit = { kind: 'sale', rules: RULES };
