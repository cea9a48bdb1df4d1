import { type LockedOrders, type Order, type OrderView, totalOf, whyNotPayable } from '../orders';
import {
  Answer,
  groupBy,
  invalid,
  MAX_MONEY,
  present,
  Refusal,
  refuse,
  type Result,
  toJsonText,
} from '../platform';
import { type Handout, MAX_NUMBERS, numberOf } from '../providers';
import type { Checkout } from './checkout.entity';
import type { AdjustOrderDto } from './checkouts.dto';
import { checkoutView, type CheckoutView } from './checkouts.view';

/** How a buyer wants to pay. */
export type CheckoutOptions = Pick<Checkout, 'provider' | 'channel' | 'openId'> & { lifeMs: number };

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
    private readonly titles: Map<string, string>,
  ) {
    this.byOrder = groupBy(checkouts, ({ orderId }) => orderId);
  }

  /**
   * Returns the open checkout if it has these options. Otherwise it makes a new one, which its provider does not know
   * yet.
   */
  reserve(
    order: Order,
    { lifeMs, ...options }: CheckoutOptions,
    closedId?: string,
  ): Result<Checkout | OpenCheckoutConflict> {
    const refusal = whyNotPayable(order, this.now);
    if (refusal) return refusal;
    const open = this.openOf(order);
    const isWanted =
      open?.provider === options.provider &&
      open.channel === options.channel &&
      open.openId === options.openId;
    if (isWanted && !open.withdrawnAt && open.expiresAt > this.now) return open;

    const earlier = this.byOrder.get(order.id) ?? [];
    if (earlier.length === MAX_NUMBERS)
      return refuse('invalid_state', `An order has at most ${MAX_NUMBERS} checkouts.`);
    const conflict = this.dropOpenCheckout(order, closedId);
    if (conflict) return conflict;
    const checkout: Checkout = {
      saleId: order.saleId,
      orderId: order.id,
      id: numberOf(order.id, earlier.length + 1),
      ...options,
      amount: totalOf(order),
      title: present(this.titles.get(order.saleId)),
      handout: null,
      expiresAt: new Date(Math.min(order.payBy.getTime(), this.now.getTime() + lifeMs)),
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
    const open = this.openOf(order);
    if (open?.id !== id || open.withdrawnAt)
      return (
        whyNotPayable(order, this.now) ??
        refuse('try_again', 'The order changed while its checkout was started.')
      );
    if (open.handout) return new Answer(200, checkoutView(open, 'open'));
    if (started instanceof Refusal) {
      // Drop this checkout, so that the next request tries with a new order number.
      this.orders.setCheckout(order, null);
      return started;
    }
    open.handout = toJsonText(started);
    this.changed.add(open);
    return new Answer(201, checkoutView(open, 'open'));
  }

  adjust(order: Order, dto: AdjustOrderDto, closedId?: string): Result<OrderView | OpenCheckoutConflict> {
    const adjustment = dto.adjustment ?? order.adjustment;
    const refusal = whyNotPayable(order, this.now) ?? flawInAdjustment(order, adjustment);
    if (refusal) return refusal;
    const conflict = adjustment !== order.adjustment && this.dropOpenCheckout(order, closedId);
    if (conflict) return conflict;
    const metadata = dto.metadata === undefined ? order.metadata : toJsonText(dto.metadata);
    this.orders.adjust(order, { adjustment, metadata });
    return this.orders.view(order);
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

function flawInAdjustment({ quantity, unitPrice }: Order, adjustment: number): Refusal | undefined {
  const [minimum, maximum] = [1 - quantity * unitPrice, MAX_MONEY - quantity * unitPrice];
  if (adjustment >= minimum && adjustment <= maximum) return undefined;
  return invalid('adjustment', 'amount_out_of_range', `must keep the total from 1 to ${MAX_MONEY}`, {
    minimum,
    maximum,
  });
}
