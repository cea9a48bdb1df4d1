import { fromJsonText } from '../platform';
import { DeliveryView, deliveryView } from './delivery.view';
import {
  type CancelReason,
  type Order,
  type Payment,
  type PaymentOutcome,
  totalOf,
  wasPaid,
} from './order.entities';
import { UnappliedView } from './reports/reports.view';
import type { OrderStatus } from './transitions';

export class DisputeView {
  /** While it is `open` or `lost`, the payment cannot be refunded. */
  status!: 'open' | 'won' | 'lost';
  amount!: number;
}

export class PaymentView {
  id!: string;
  orderId!: string;
  provider!: string;
  reference!: string;
  /** Set if Qiang collected it through a checkout, and so pays it back too. */
  checkoutId!: string | null;
  amount!: number;
  /** Anything but `applied` is refunded in full. */
  outcome!: PaymentOutcome;
  refundId!: string | null;
  dispute!: DisputeView | null;
  paidAt!: Date;
  createdAt!: Date;
}

export class CancellationView {
  at!: Date;
  by!: 'user' | 'operator';
  /** The name of the admin token. Users are not shown it. */
  operator!: string | null;
  /** `blocked` and `sale_closed` come from the `cancelUnpaid` of a block and of a close. */
  reason!: CancelReason;
}

export class OrderView {
  id!: string;
  saleId!: string;
  purchaseId!: string;
  userId!: string;
  sku!: string;
  quantity!: number;
  unitPrice!: number;
  /** Set if its sale had `delivery` when it was made. */
  delivery!: DeliveryView | null;
  /** Tax or another charge, or a discount if it is negative. It is part of `total`. */
  adjustment!: number;
  total!: number;
  status!: OrderStatus;
  /** It moves by as long as the buyer must wait for a checkout. */
  payBy!: Date;
  /** Set once it is cancelled, unless version 0.1.0 did that. */
  cancellation!: CancellationView | null;
  /** An order whose `total` is 0 is paid with none. */
  payment!: PaymentView | null;
  paidAt!: Date | null;
  /** Set if the buyer has disputed the payment with their bank. */
  dispute!: DisputeView | null;
  refundedAmount!: number;
  /** The part of `refundedAmount` that has not reached the buyer: its refunds are `pending` or `failed`. */
  owedAmount!: number;
  /** Its late, duplicate and wrong payments, which all go back. Only the operators' list has this, and only if there is one. */
  unapplied?: UnappliedView;
  restockedQuantity!: number;
  metadata!: Record<string, string> | null;
  createdAt!: Date;
}

export class RestockView {
  id!: string;
  orderId!: string;
  saleId!: string;
  quantity!: number;
  createdAt!: Date;
}

export class PurchaseView {
  id!: string;
  saleId!: string;
  userId!: string;
  quantity!: number;
  status!: 'pending' | 'rejected' | 'awaiting_payment' | 'paid' | 'refunded' | 'cancelled' | 'expired';
  /** Why it was rejected: one of the error codes. */
  reason!: string | null;
  orderId!: string | null;
  payBy!: Date | null;
  metadata!: Record<string, string> | null;
}

export function paymentView(payment: Payment): PaymentView {
  const { id, orderId, provider, reference, checkoutId, amount, outcome, refundId, paidAt, createdAt } =
    payment;
  const dispute = disputeView(payment);
  return {
    id,
    orderId,
    provider,
    reference,
    checkoutId,
    amount,
    outcome,
    refundId,
    dispute,
    paidAt,
    createdAt,
  };
}

function disputeView({ disputeStatus: status, disputedAmount: amount }: Payment): DisputeView | null {
  return status ? { status, amount: amount ?? 0 } : null;
}

export function orderView(order: Order, payment: Payment | null = null, owedAmount = 0): OrderView {
  return {
    id: order.id,
    saleId: order.saleId,
    purchaseId: order.purchaseId,
    userId: order.userId,
    sku: order.sku,
    quantity: order.quantity,
    unitPrice: order.unitPrice,
    delivery: deliveryView(order),
    adjustment: order.adjustment,
    total: totalOf(order),
    status: order.status,
    payBy: order.payBy,
    cancellation: cancellationView(order),
    payment: payment && paymentView(payment),
    paidAt: payment?.paidAt ?? (wasPaid(order) ? (order.completedAt ?? order.createdAt) : null),
    dispute: payment && disputeView(payment),
    refundedAmount: order.refundedAmount,
    owedAmount,
    restockedQuantity: order.restockedQuantity,
    metadata: fromJsonText(order.metadata),
    createdAt: order.createdAt,
  };
}

export function cancellationView(
  order: Pick<Order, 'cancelledAt' | 'cancelReason' | 'cancelledBy'>,
): CancellationView | null {
  const { cancelledAt: at, cancelReason: reason, cancelledBy: operator = null } = order;
  return at && reason ? { at, by: operator === null ? 'user' : 'operator', operator, reason } : null;
}

/** The order as its buyer sees it if there is a `userId`, and otherwise as operators do. */
export function shownTo(userId: string | undefined, view: OrderView): OrderView {
  const { cancellation } = view;
  return userId !== undefined && cancellation
    ? { ...view, cancellation: { ...cancellation, operator: null } }
    : view;
}

/** A purchase as it stands before anything has come of it. */
export function pendingPurchaseView(
  id: string,
  saleId: string,
  userId: string,
  ask: { quantity: number; metadata?: string | null },
): PurchaseView {
  return {
    id,
    saleId,
    userId,
    quantity: ask.quantity,
    status: 'pending',
    reason: null,
    orderId: null,
    payBy: null,
    metadata: fromJsonText(ask.metadata ?? null),
  };
}

export function orderedPurchaseView(order: Order): PurchaseView {
  const { purchaseId, saleId, userId, status, id: orderId, payBy } = order;
  return { ...pendingPurchaseView(purchaseId, saleId, userId, order), status, orderId, payBy };
}

export class BlockingView {
  /** How many of the users were not blocked before. */
  added!: number;
  cancelledOrders!: number;
}
