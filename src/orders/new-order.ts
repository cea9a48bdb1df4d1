import { currentTrace, instantAt, isRehearsed, newId, newRehearsedId, traced } from '../platform';
import { Sale } from '../seckill';
import { Order } from './order.entities';
import { orderView } from './orders.view';
import type { PurchaseEntry } from './purchase-entry';
import { isPaidAtOnce } from './purchase-rules';

/** `id` is that of the purchase, or of the ticket. */
export function newOrder(
  { id, userId, ask }: Pick<PurchaseEntry, 'id' | 'userId' | 'ask'>,
  sale: Sale,
  unitPrice: number,
  now: Date,
): Order {
  const payByMs = now.getTime() + sale.paymentWindowSeconds * 1_000;
  const hasDelivery = sale.delivery !== null;
  return {
    id: isRehearsed(sale.id) ? newRehearsedId(now) : newId(now),
    saleId: sale.id,
    purchaseId: id,
    userId,
    sku: sale.sku,
    quantity: ask.quantity,
    unitPrice,
    adjustment: 0,
    deliveryStatus: hasDelivery ? 'needed' : null,
    status: isPaidAtOnce(unitPrice, hasDelivery) ? 'paid' : 'awaiting_payment',
    payBy: instantAt(payByMs),
    heldUntil: sale.paymentGraceSeconds > 0 ? instantAt(payByMs + sale.paymentGraceSeconds * 1_000) : null,
    checkoutId: null,
    checkoutProvider: null,
    paymentId: null,
    refundedAmount: 0,
    restockedQuantity: 0,
    metadata: ask.metadata ?? null,
    trace: currentTrace() ?? null,
    createdAt: now,
  };
}

/** A free order with no delivery is paid as it is made. */
export function eventsOfNew(orders: Order[]) {
  const views = orders.map((order) => traced(orderView(order), order.trace));
  return { 'order.created': views, 'order.paid': views.filter(({ status }) => status === 'paid') };
}
