import type { EventType } from '../events';
import { present, type Result } from '../platform';
import type { Task } from '../providers';
import type { LockedStock } from '../seckill';
import { type Canceller, type Order, ownedBy, type Payment, totalOf } from './order.entities';
import { orderView, type OrderView } from './orders.view';
import type { PaymentsById } from './payments.repository';
import { type Step, type Transition, TRANSITIONS } from './transitions';

export class OrderChanges {
  readonly orders = new Set<Order>();
  /** Those whose checkout, total, metadata or hold has changed. */
  readonly terms = new Set<Order>();
  readonly cancelled: Order[] = [];
  readonly retaken: Order[] = [];
  readonly tasks: Task[] = [];
  readonly payments: Payment[] = [];
  readonly events: Partial<Record<EventType, OrderView[]>> = {};
}

/** Orders under their row locks, and what their steps do to the stock. It is the only code that changes an order. */
export class LockedOrders {
  private readonly changes = new OrderChanges();
  readonly write = () => this.store(this.changes);

  constructor(
    readonly stock: LockedStock,
    private readonly orders: Map<string, Order>,
    private readonly payments: PaymentsById,
    /** As they were before this batch. */
    private readonly owedAmounts: Map<string, number>,
    private readonly store: (changes: OrderChanges) => void,
  ) {}

  /** With a `userId`, another user's order is not found. */
  find(id: string, userId?: string): Result<Order> {
    return ownedBy(this.orders.get(id), userId);
  }

  get all(): Order[] {
    return [...this.orders.values()];
  }

  get(id: string): Order {
    return present(this.orders.get(id));
  }

  /** The payment that was applied. */
  paymentOf({ paymentId }: Order): Payment | null {
    return paymentId === null ? null : present(this.payments.get(paymentId));
  }

  view(order: Order): OrderView {
    return orderView(order, this.paymentOf(order), this.owedAmounts.get(order.id));
  }

  /** Takes the step, with its stock and its event, if the order's status allows it. Returns whether it did. */
  advance(order: Order, step: Step): boolean {
    const { from, to, stock, event }: Transition = TRANSITIONS[step];
    if (order.status !== from) return false;
    order.status = to;
    this.abandonCheckout(order);
    this.changes.orders.add(order);
    if (stock) this.stock[stock](order);
    if (event) (this.changes.events[event] ??= []).push(this.view(order));
    return true;
  }

  /** Returns whether it still awaited payment. */
  cancel(order: Order, { reason, operator }: Canceller, now: Date): boolean {
    if (order.status !== TRANSITIONS.cancel.from) return false;
    Object.assign(order, { cancelledAt: now, cancelReason: reason, cancelledBy: operator ?? null });
    this.changes.cancelled.push(order);
    return this.advance(order, 'cancel');
  }

  /** Stores a payment, and pays the order with it if it is applied. An expired order needs `mayRetake`. */
  addPayment(order: Order, payment: Payment): void {
    this.changes.payments.push(payment);
    if (payment.checkoutId !== null && payment.checkoutId === order.checkoutId) this.setCheckout(order, null);
    if (payment.outcome !== 'applied') return;
    this.payments.set(payment.id, payment);
    order.paymentId = payment.id;
    if (order.status !== 'expired') return void this.advance(order, 'pay');
    order.retakenAt = payment.createdAt;
    this.changes.retaken.push(order);
    this.advance(order, 'payAfterExpiry');
  }

  setCheckout(order: Order, checkout: { id: string; provider: string } | null): void {
    order.checkoutId = checkout?.id ?? null;
    order.checkoutProvider = checkout?.provider ?? null;
    this.changes.terms.add(order);
  }

  /** A worker closes its open checkout at the provider, and reports it if it turns out to be paid. */
  abandonCheckout(order: Order, kind: 'close' | 'expire' = 'close'): void {
    const { saleId: ownerId, checkoutId: id, checkoutProvider: provider } = order;
    if (id === null || provider === null) return;
    this.changes.tasks.push({ ownerId, id, kind, provider });
    this.setCheckout(order, null);
  }

  /** The order is due, and keeps its units until its checkout is closed or the time is up. */
  holdForCheckout(order: Order, until: Date): void {
    this.abandonCheckout(order, 'expire');
    order.heldUntil = until;
  }

  adjust(order: Order, terms: Pick<Order, 'adjustment' | 'metadata'>): void {
    this.changes.terms.add(Object.assign(order, terms));
  }

  /** Counts a refund of the applied payment. */
  addRefund(order: Order, amount: number): void {
    order.refundedAmount += amount;
    this.changes.orders.add(order);
    if (order.refundedAmount === totalOf(order)) this.advance(order, 'refundInFull');
  }

  /** Puts some of a paid order's units back on sale. */
  restock(order: Order, quantity: number): void {
    order.restockedQuantity += quantity;
    this.changes.orders.add(order);
    this.stock.restock(order, quantity);
  }
}
