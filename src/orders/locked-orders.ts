import type { EventType } from '../events';
import { currentTrace, joinTrace, present, Refusal, type Result, traced } from '../platform';
import type { Task, TaskKey } from '../providers';
import type { LockedStock } from '../seckill';
import {
  type Canceller,
  type Order,
  type OrderTerms,
  ownedBy,
  type Payment,
  totalOf,
} from './order.entities';
import { orderView, type OrderView } from './orders.view';
import type { PaymentsById } from './payments.repository';
import { type Step, type Transition, TRANSITIONS } from './transitions';

/** Most buyers have paid, and the provider has said so, before a checkout is first asked about. */
const FIRST_POLL_MS = 10_000;

/** What no traced request has caused, such as an expiry, belongs to the purchase. */
const traceFor = (order: Order) => currentTrace() ?? order.trace;

export class OrderChanges {
  readonly orders = new Set<Order>();
  /** Those whose checkout or hold has changed. */
  readonly terms = new Set<Order>();
  readonly amended = new Set<Order>();
  readonly completed: Order[] = [];
  readonly cancelled: Order[] = [];
  readonly retaken: Order[] = [];
  readonly postponed = new Set<Order>();
  readonly tasks: Task[] = [];
  readonly endedTasks: TaskKey[] = [];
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

  /** For a request about one order, which goes on with its purchase's trace. With a `userId`, another user's is not found. */
  find(id: string, userId?: string): Result<Order> {
    const order = ownedBy(this.orders.get(id), userId);
    if (!(order instanceof Refusal)) joinTrace(order.trace);
    return order;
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
    if (event) this.emit(event, order);
    return true;
  }

  emit(event: EventType, order: Order): void {
    (this.changes.events[event] ??= []).push(traced(this.view(order), traceFor(order)));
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
    if (payment.checkoutId !== null && payment.checkoutId === order.checkoutId) this.endCheckout(order);
    if (payment.outcome !== 'applied') return;
    this.payments.set(payment.id, payment);
    order.paymentId = payment.id;
    if (order.status !== 'expired') return void this.advance(order, 'pay');
    order.retakenAt = payment.createdAt;
    this.changes.retaken.push(order);
    this.advance(order, 'payAfterExpiry');
  }

  /** Pays an order whose total is 0. */
  complete(order: Order, now: Date): void {
    order.completedAt = now;
    this.changes.completed.push(order);
    this.advance(order, 'pay');
  }

  setCheckout(order: Order, checkout: { id: string; provider: string } | null): void {
    order.checkoutId = checkout?.id ?? null;
    order.checkoutProvider = checkout?.provider ?? null;
    this.changes.terms.add(order);
  }

  /** The buyer can pay its open checkout from now on, so a worker asks about it in case no notification comes. */
  watchCheckout(order: Order): void {
    this.setTask(order, 'poll', FIRST_POLL_MS);
  }

  /** The provider has said that its open checkout is paid or closed, so nothing is left to ask. */
  endCheckout(order: Order): void {
    this.changes.endedTasks.push({ ownerId: order.saleId, id: present(order.checkoutId) });
    this.setCheckout(order, null);
  }

  /** A worker closes its open checkout at the provider, and reports it if it turns out to be paid. */
  abandonCheckout(order: Order): void {
    if (order.checkoutId === null) return;
    this.setTask(order, 'close');
    this.setCheckout(order, null);
  }

  /** The order is due. A worker closes its checkout, and only then expires it. */
  closeBeforeExpiry(order: Order): void {
    this.setTask(order, 'expire');
  }

  hold(order: Order, until: Date): void {
    order.heldUntil = until;
    this.changes.terms.add(order);
  }

  /** Gives the buyer longer to pay. */
  postpone(order: Order, byMs: number): void {
    const later = (time: Date) => new Date(time.getTime() + byMs);
    order.payBy = later(order.payBy);
    if (order.heldUntil) this.hold(order, later(order.heldUntil));
    this.changes.postponed.add(order);
  }

  amend(order: Order, terms: OrderTerms): void {
    this.changes.amended.add(Object.assign(order, terms));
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

  private setTask(order: Order, kind: Task['kind'], delayMs = 0): void {
    const [id, provider] = [present(order.checkoutId), present(order.checkoutProvider)];
    this.changes.tasks.push(traced({ ownerId: order.saleId, id, kind, provider, delayMs }, traceFor(order)));
  }
}
