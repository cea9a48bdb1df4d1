import { ownedByUser, type Tables } from '../platform';
import { TOTAL } from './order.entities';

const BY_USER = 'orders o FORCE INDEX (one_per_purchase)';

/** Finds the rows that were made for a user's orders. */
export const OF_OWN_ORDERS = 'saleId IN (:saleIds) AND orderId IN (:orderIds)';

export const ORDER_TABLES: Tables = {
  orders: {
    shardKey: 'saleId',
    personal: {
      ...ownedByUser({ metadata: 'NULL', address: 'NULL' }),
      parts: {
        order: 'SELECT id FROM orders WHERE userId = :userId',
        sale: 'SELECT saleId FROM orders WHERE userId = :userId',
      },
      obstacles: { open_order: `${BY_USER} WHERE userId = :userId AND status = 'awaiting_payment'` },
      locksFirst: true,
      winsIndex: 'one_per_purchase',
      withheld: ['cancelledBy', 'trace'],
    },
    timeline: [
      {
        id: 'o.id',
        saleId: 'o.saleId',
        columns: `'order' AS type, o.id AS orderId, status, quantity, sku AS item, ${TOTAL} AS amount,
          cancelledAt, cancelReason, cancelledBy,
          deliveryStatus, deliveryOption, deliveryTitle, deliveryFee, deliveryVersion, address`,
        from: `${BY_USER} WHERE o.userId = :userId`,
      },
      {
        id: 'j.entryId',
        saleId: 's.id',
        columns: `'purchase' AS type, 'rejected' AS status, j.reason`,
        from: 'rejections j FORCE INDEX (of_user) STRAIGHT_JOIN sales s ON s.id = j.subjectId WHERE j.userId = :userId',
      },
    ],
  },
  payments: {
    shardKey: 'saleId',
    personal: {
      where: 'orderId IN (:orderIds)',
      hostText: {
        column: 'reference',
        where: `checkoutId IS NULL AND provider <> 'wallet'`,
        copiedTo: 'payment_references',
      },
      withheld: ['saleId', 'disputeSeenAt'],
    },
    timeline: [
      {
        id: 'p.id',
        saleId: 'o.saleId',
        columns: `'payment' AS type, p.orderId, p.outcome AS status, p.amount`,
        from: `${BY_USER} STRAIGHT_JOIN payments p FORCE INDEX (by_order) ON p.orderId = o.id @sharded(AND p.saleId = o.saleId)
          WHERE o.userId = :userId`,
      },
    ],
  },
  payment_references: { shardKey: 'reference', lies: 'by its key' },
  restocks: { shardKey: 'saleId', personal: { where: OF_OWN_ORDERS } },
};
