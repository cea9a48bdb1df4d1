import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import type { Tx } from '../platform';
import { Inventory } from '../seckill';
import { Order, Payment, totalOf } from './order.entities';
import { orderView, withPayments } from './orders.view';
import { type Step, type Transition, TRANSITIONS } from './transitions';

/** The only code that changes an order. The caller holds the orders' row locks. */
@Injectable()
export class OrderLifecycle {
  constructor(
    private readonly inventory: Inventory,
    private readonly outbox: Outbox,
  ) {}

  /** Takes the step for those orders whose status allows it, with their stock and events, and returns them. */
  async advance(tx: Tx, orders: Order[], step: Step): Promise<Order[]> {
    const { from, to, stock, event }: Transition = TRANSITIONS[step];
    const moving = orders.filter(({ status }) => status === from);
    for (const order of moving) order.status = to;
    await tx.update(Order, moving, ['status', 'paymentId']);
    if (event) await this.outbox.emit(tx, { [event]: await withPayments(tx, moving, orderView) });
    // Last, because a running sale's settlement waits for this lock.
    if (stock) await this.inventory[stock](tx, moving);
    return moving;
  }

  /** Stores a payment, and pays the order with it if it is applied. */
  async addPayment(tx: Tx, order: Order, payment: Payment): Promise<void> {
    await tx.insert(Payment, [payment]);
    if (payment.outcome !== 'applied') return;
    order.paymentId = payment.id;
    await this.advance(tx, [order], 'pay');
  }

  /** Counts a refund of the applied payment, and puts `quantity` of the order's units back on sale. */
  async addRefund(tx: Tx, order: Order, amount: number, quantity: number): Promise<void> {
    order.refundedAmount += amount;
    order.restockedQuantity += quantity;
    await tx.update(Order, [order], ['refundedAmount', 'restockedQuantity']);
    if (order.refundedAmount === totalOf(order)) await this.advance(tx, [order], 'refundInFull');
    if (quantity > 0) await this.inventory.restock(tx, [{ ...order, quantity }]);
  }
}
