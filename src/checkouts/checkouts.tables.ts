import { OF_OWN_ORDERS } from '../orders';
import type { Tables } from '../platform';

export const CHECKOUT_TABLES: Tables = {
  checkouts: {
    shardKey: 'saleId',
    // A provider's link may hold the `returnUrl`.
    personal: { where: OF_OWN_ORDERS, erase: { openId: 'NULL', handout: `JSON_REMOVE(handout, '$.url')` } },
  },
};
