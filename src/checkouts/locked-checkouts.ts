import {
  isIncomplete,
  type LockedOrders,
  type Order,
  type OrderView,
  totalOf,
  whyNotPayable,
} from '../orders';
import { Answer, groupBy, present, Refusal, refuse, type Result, toJsonText } from '../platform';
import { type Channel, type Handout, MAX_NUMBERS, numberOf } from '../providers';
import type { Sale } from '../seckill';
import type { Amender } from './amendments';
import type { Checkout } from './checkout.entity';
import { checkoutView, type CheckoutView } from './checkouts.view';

/** A buyer comes back a little after their turn, and the call then takes a moment too. */
const WAIT_MARGIN_MS = 5_000;

/** How a buyer wants to pay. */
export type CheckoutOptions = Pick<Checkout, 'provider' | 'channel' | 'openId'> & Channel;

export function comeBackIn(waitMs: number): Refusal {
  const detail =
    'The payment provider is busy. The order is kept for as much longer as its checkout must wait.';
  return new Refusal('try_again', { detail, retryAfterSeconds: Math.ceil(waitMs / 1_000) });
}

/** Returned in place of a result: this checkout must first be closed at its provider, outside any transaction. */
export class OpenCheckoutConflict {
  constructor(readonly checkout: Checkout) {}
}

/** The checkouts of orders that are under their row locks. */
export class LockedCheckouts {
  readonly changed = new Set<Checkout>();
  private readonly byOrder: Map<string, Checkout[]>;

  constructor(
    private readonly now: Date,
    private readonly orders: LockedOrders,
    checkouts: Checkout[],
    private readonly sales: Map<string, Sale>,
  ) {
    this.byOrder = groupBy(checkouts, ({ orderId }) => orderId);
  }

  /**
   * Returns the open checkout if it has these options. Otherwise it makes a new one, which its provider does not know
   * yet.
   */
  reserve(
    order: Order,
    { provider, channel, openId, lifeMs }: CheckoutOptions,
    closedId?: string,
  ): Result<Checkout | OpenCheckoutConflict> {
    const refusal = whyNotPayable(order, this.now);
    if (refusal) return refusal;
    if (totalOf(order) === 0) return refuse('invalid_state', 'The total is 0, so paying needs no provider.');
    const open = this.openOf(order);
    const isWanted = open?.provider === provider && open.channel === channel && open.openId === openId;
    if (isWanted && !open.withdrawnAt && open.expiresAt > this.now) return open;

    const earlier = this.byOrder.get(order.id) ?? [];
    if (earlier.length === MAX_NUMBERS)
      return refuse('invalid_state', `An order has at most ${MAX_NUMBERS} checkouts.`);
    const conflict = this.dropOpenCheckout(order, closedId);
    if (conflict) return conflict;
    // A buyer who changes their mind while they wait keeps their turn.
    const own = earlier.filter((each) => each.provider === provider);
    const last = own.at(-1);
    const coming = own.findLast((each) => each.turnAt && each.turnAt > this.now);
    const turnAt = coming?.turnAt ?? (last && !last.handout ? last.turnAt : null);
    const checkout: Checkout = {
      saleId: order.saleId,
      orderId: order.id,
      id: numberOf(order.id, earlier.length + 1),
      provider,
      channel,
      openId,
      amount: totalOf(order),
      title: this.saleOf(order).title,
      handout: null,
      expiresAt: new Date(Math.min(order.payBy.getTime(), this.now.getTime() + lifeMs)),
      turnAt,
      withdrawnAt: null,
      createdAt: this.now,
    };
    this.byOrder.set(order.id, [...earlier, checkout]);
    this.changed.add(checkout);
    this.orders.setCheckout(order, checkout);
    return checkout;
  }

  /**
   * Stores the provider's link, or passes on its refusal. If two requests started the same checkout, the first link
   * is kept.
   */
  handOut(order: Order, id: string, started: Result<Handout>): Result<Answer<CheckoutView>> {
    const open = this.stillOpen(order, id);
    if (open instanceof Refusal) return open;
    if (open.handout) return new Answer(200, checkoutView(open, 'open'));
    if (started instanceof Refusal) {
      // Drop this checkout, so that the next request tries with a new order number.
      this.orders.setCheckout(order, null);
      return started;
    }
    open.handout = toJsonText(started);
    this.changed.add(open);
    this.orders.watchCheckout(order);
    return new Answer(201, checkoutView(open, 'open'));
  }

  /** The checkout must wait for its provider's limit. */
  putOff(order: Order, id: string, waitMs: number, lifeMs: number): Result<Answer<CheckoutView>> {
    const open = this.stillOpen(order, id);
    if (open instanceof Refusal) return open;
    if (open.handout) return new Answer(200, checkoutView(open, 'open'));
    const turnMs = this.giveTurn(order, open, waitMs);
    open.expiresAt = new Date(Math.min(order.payBy.getTime(), turnMs + lifeMs));
    return comeBackIn(turnMs - this.now.getTime());
  }

  /** The same for closing the open checkout, which must come before another is started. */
  putOffClosing(order: Order, waitMs: number): Refusal {
    const [refusal, open] = [whyNotPayable(order, this.now), this.openOf(order)];
    return refusal ?? comeBackIn(open ? this.giveTurn(order, open, waitMs) - this.now.getTime() : waitMs);
  }

  /** The provider has closed it by itself, so the buyer's next request gets a new one. */
  noteClosed(order: Order, id: string): void {
    if (order.checkoutId === id) this.orders.endCheckout(order);
  }

  /** An open checkout stays only if paying it would still pay the order. */
  amend(order: Order, amender: Amender, closedId?: string): Result<OrderView | OpenCheckoutConflict> {
    const amendment = amender(order, this.saleOf(order), this.now);
    if (amendment instanceof Refusal) return amendment;
    const amended = { ...order, ...amendment.terms };
    const isOutdated = totalOf(amended) !== totalOf(order) || isIncomplete(amended);
    const conflict = isOutdated && this.dropOpenCheckout(order, closedId);
    if (conflict) return conflict;
    this.orders.amend(order, amendment.terms);
    if (amendment.event) this.orders.emit(amendment.event, order);
    return this.orders.view(order);
  }

  private saleOf({ saleId }: Order): Sale {
    return present(this.sales.get(saleId));
  }

  /** Returns the turn, and gives the order as much more time as the wait takes. A turn that is still to come stays. */
  private giveTurn(order: Order, checkout: Checkout, waitMs: number): number {
    const nowMs = this.now.getTime();
    if (checkout.turnAt && checkout.turnAt > this.now) return checkout.turnAt.getTime();
    // After an earlier turn only the time that has really passed is made up, so that asking often gains none.
    const lastTurnMs = Math.max(...present(this.byOrder.get(order.id)).map(({ turnAt }) => Number(turnAt)));
    const turnMs = nowMs + Math.ceil(waitMs);
    this.orders.postpone(order, Math.max(turnMs - Math.max(lastTurnMs, nowMs - WAIT_MARGIN_MS), 0));
    this.changed.add(Object.assign(checkout, { turnAt: new Date(turnMs) }));
    return turnMs;
  }

  private stillOpen(order: Order, id: string): Result<Checkout> {
    const open = this.openOf(order);
    const refusal = whyNotPayable(order, this.now);
    if (!refusal && open?.id === id && !open.withdrawnAt) return open;
    return refusal ?? refuse('try_again', 'The order changed while its checkout was started.');
  }

  private openOf({ id, checkoutId }: Order): Checkout | undefined {
    return this.byOrder.get(id)?.find((checkout) => checkout.id === checkoutId);
  }

  /**
   * Detaches the order's open checkout, unless the buyer could still pay it, which is a conflict. `closedId` is the
   * one that the caller has just tried to close. In case that failed, a worker closes it again.
   */
  private dropOpenCheckout(order: Order, closedId: string | undefined): OpenCheckoutConflict | undefined {
    const open = this.openOf(order);
    if (!open?.handout || open.id === closedId) return void this.orders.abandonCheckout(order);
    open.withdrawnAt ??= this.now;
    this.changed.add(open);
    return new OpenCheckoutConflict(open);
  }
}
