import { type LockedOrders, type OrderView, totalOf, WALLET, wasPaid, whyNotPayable } from '../orders';
import { type Batch, Refusal, refuse, type Result, type Tx } from '../platform';
import type { LockedWallets } from '../wallets';
import { newPayment } from './new-payment';

export interface Payer {
  userId: string;
  orderId: string;
  expectedTotal?: number;
}

/** Orders that their buyers pay from their wallets. */
export function walletPaymentBatch(
  tx: Tx,
  orders: LockedOrders,
  wallets: LockedWallets,
): Batch<Payer, Result<OrderView>> {
  return {
    decide({ orderId, userId, expectedTotal }) {
      const order = orders.find(orderId, userId);
      if (order instanceof Refusal) return order;
      if (wasPaid(order)) return orders.view(order);
      const refusal = whyNotPayable(order, tx.now);
      if (refusal) return refusal;

      const amount = totalOf(order);
      if (amount !== (expectedTotal ?? amount)) return refuse('price_changed', `The total is ${amount}.`);
      if (amount === 0) {
        orders.complete(order, tx.now);
        return orders.view(order);
      }
      const paid = wallets.debit({ userId, amount, kind: 'order_paid', orderId });
      if (paid instanceof Refusal) return paid;
      orders.addPayment(order, newPayment(order, { provider: WALLET, reference: orderId, amount }, tx.now));
      return orders.view(order);
    },
    write() {
      wallets.write();
      orders.write();
    },
  };
}
