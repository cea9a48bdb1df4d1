import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Refusal, refuse, refuseField, type Result } from '../platform';
import type { Dispute } from '../providers';
import type { OrderStatus } from './transitions';

/** The provider of a payment from the buyer's wallet. The host cannot report one. */
export const WALLET = 'wallet';

export type PaymentOutcome = 'applied' | 'late' | 'duplicate' | 'wrong_amount';

export type CancelReason = 'requested' | 'blocked' | 'sale_closed';

/** `chosen` needs no approval. An order can be paid when it is that, or `approved`. */
export const DELIVERY_STATUSES = ['needed', 'chosen', 'awaiting_approval', 'approved'] as const;

export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

/** Why an order is cancelled, and by which operator unless it is by its buyer. */
export interface Canceller {
  reason: CancelReason;
  operator?: string;
}

@Entity('orders')
export class Order {
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') saleId!: string;
  @Column('varchar') purchaseId!: string;
  @Column('varbinary') userId!: string;
  @Column('varbinary') sku!: string;
  @Column('int') quantity!: number;
  @Column('bigint') unitPrice!: number;
  /** Tax or another charge, or a discount if it is negative. */
  @Column('bigint') adjustment!: number;
  @Column('varchar') status!: OrderStatus;
  /** It moves by as long as the buyer must wait for a checkout. */
  @Column('datetime') payBy!: Date;
  /** When its sale's grace ends, or its hold for a provider's answer. With neither, it falls due at `payBy`. */
  @Column('datetime') heldUntil!: Date | null;
  /** Its open checkout. */
  @Column('varchar') checkoutId!: string | null;
  @Column('varchar') checkoutProvider!: string | null;
  /** The payment that was applied. */
  @Column('varchar') paymentId!: string | null;
  @Column('bigint') refundedAmount!: number;
  @Column('int') restockedQuantity!: number;
  /** When it took its units again after it had expired. */
  @Column('datetime') retakenAt?: Date | null;
  /** A new order leaves these three out of its insert. Version 0.1.0 cancelled without them. */
  @Column('datetime') cancelledAt?: Date | null;
  @Column('varchar') cancelReason?: CancelReason | null;
  /** The operator. */
  @Column('varbinary') cancelledBy?: string | null;
  /** Set if its sale had `delivery` when it was made. */
  @Column('varchar') deliveryStatus!: DeliveryStatus | null;
  /** The option as it was when the buyer chose it. A new order leaves these six out of its insert. */
  @Column('varbinary') deliveryOption?: string | null;
  @Column('varchar') deliveryTitle?: string | null;
  @Column('bigint') deliveryFee?: number;
  /** Counts the changes of the option and the address. */
  @Column('int') deliveryVersion?: number;
  /** Its `AddressView`, as JSON. */
  @Column('text') address?: string | null;
  /** When its buyer completed it at a total of 0. */
  @Column('datetime') completedAt?: Date | null;
  @Column('text') metadata!: string | null;
  /** The `traceparent` of its purchase, if that was sampled. */
  @Column('varchar') trace!: string | null;
  @Column('datetime') createdAt!: Date;
}

/** What may change while an order awaits payment, besides its checkout and its times. */
export const AMENDABLE = [
  'adjustment',
  'metadata',
  'deliveryStatus',
  'deliveryOption',
  'deliveryTitle',
  'deliveryFee',
  'deliveryVersion',
  'address',
] as const;

export type OrderTerms = Partial<Pick<Order, (typeof AMENDABLE)[number]>>;

export function totalOf({ quantity, unitPrice, deliveryFee = 0, adjustment }: Order): number {
  return quantity * unitPrice + deliveryFee + adjustment;
}

/** `totalOf` in SQL. */
export const TOTAL = 'quantity * unitPrice + deliveryFee + adjustment';

/** Its total is not known yet, so no amount pays it. */
export function isIncomplete({ deliveryStatus }: Order): boolean {
  return deliveryStatus === 'needed' || deliveryStatus === 'awaiting_approval';
}

/** It may have been refunded since. A free order is paid with no payment. */
export function wasPaid({ status }: Order): boolean {
  return status === 'paid' || status === 'refunded';
}

/** Whether its total and its delivery may change. */
export function whyNotOpen({ status, payBy }: Order, now: Date): Refusal | undefined {
  if (status !== 'awaiting_payment') return refuse('invalid_state', `The order is ${status}.`);
  return now >= payBy ? refuse('invalid_state', 'The time to pay has passed.') : undefined;
}

/** Whether a wallet may pay it, or a checkout start. */
export function whyNotPayable(order: Order, now: Date): Refusal | undefined {
  return whyNotOpen(order, now) ?? (isIncomplete(order) ? incomplete(order) : undefined);
}

export function incomplete({ deliveryStatus }: Order): Refusal {
  const detail = deliveryStatus === 'needed' ? 'No delivery is chosen.' : 'Its delivery awaits approval.';
  return new Refusal('order_incomplete', { detail, deliveryStatus });
}

export function moreThanHeld(field: string, held: number): Refusal {
  const message = `${field} is more than the ${held} that the order holds.`;
  return refuseField('invalid_state', field, 'more_than_held', message, { maximum: held });
}

/** With a `userId`, another user's order is not found. Operators pass none. */
export function ownedBy<T extends Pick<Order, 'userId'>>(order: T | undefined, userId?: string): Result<T> {
  return order && (userId ?? order.userId) === order.userId ? order : refuse('not_found');
}

@Entity('payments')
export class Payment {
  @PrimaryColumn('varchar') id!: string;
  /** Its shard key. It is empty if version 0.1.0 stored it, until `qiang prepare-shards` has run. */
  @Column('varchar') saleId!: string;
  @Column('varchar') orderId!: string;
  @Column('varbinary') provider!: string;
  @Column('varbinary') reference!: string;
  /** Set if Qiang collected it, and so pays it back too. */
  @Column('varchar') checkoutId!: string | null;
  @Column('bigint') amount!: number;
  @Column('varchar') outcome!: PaymentOutcome;
  /** The refund of a payment that was not applied. */
  @Column('varchar') refundId!: string | null;
  /** A new payment leaves these four out of its insert. They change under its order's lock. */
  @Column('varchar') disputeStatus?: Dispute['status'] | null;
  @Column('bigint') disputedAmount?: number | null;
  @Column('datetime') disputedAt?: Date | null;
  /** When the provider was asked, so that a slow answer cannot replace a newer one. */
  @Column('datetime') disputeSeenAt?: Date | null;
  @Column('datetime') paidAt!: Date;
  @Column('datetime') createdAt!: Date;
}

/** The buyer's bank has taken the money back, or may, so a refund would pay twice. */
export function whyNotRefundable({ disputeStatus: status }: Payment): Refusal | undefined {
  return status === 'open' || status === 'lost'
    ? refuse('payment_disputed', `The dispute is ${status}.`)
    : undefined;
}

/** Units of a paid order that went back on sale without a refund. */
@Entity('restocks')
export class Restock {
  @PrimaryColumn('varchar') saleId!: string;
  @PrimaryColumn('varchar') id!: string;
  @Column('varchar') orderId!: string;
  @Column('int') quantity!: number;
  @Column('datetime') createdAt!: Date;
}
