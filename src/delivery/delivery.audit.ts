import { type Audit, equal } from '../platform';

const ORDERS = 'orders WHERE @only(saleId)';
const IS_COMPLETE = `deliveryStatus IN ('chosen', 'approved')`;
/** An order keeps the terms that it was made under, and the processes' clocks may differ a little. */
const HAS_TODAYS_TERMS = '(s.editedAt IS NULL OR o.createdAt > s.editedAt + INTERVAL 5 SECOND)';

/** With `order_paid_once_in_full`, whose total has the fee, these say that no order was paid without it. */
const RULES = [
  equal(
    'order_has_delivery_of_sale',
    'o.id',
    '1',
    'o.deliveryStatus IS NOT NULL',
    `sales s STRAIGHT_JOIN orders o ON o.saleId = s.id
      WHERE @only(s.id) AND s.delivery IS NOT NULL AND ${HAS_TODAYS_TERMS}`,
  ),
  equal(
    'order_complete_before_payment',
    'id',
    '1',
    `${IS_COMPLETE} AND deliveryOption IS NOT NULL`,
    `${ORDERS} AND deliveryStatus IS NOT NULL AND (status IN ('paid', 'refunded') OR checkoutId IS NOT NULL)`,
  ),
];

export const DELIVERY_AUDIT: Audit = { kind: 'sale', rules: RULES };
