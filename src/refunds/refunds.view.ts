import { type Payment, PaymentView } from '../orders';
import type { Refund, RefundCause, RefundStatus } from './refund.entity';

export class RefundView {
  id!: string;
  userId!: string;
  orderId!: string | null;
  packetId!: string | null;
  /** The payment that this gives back. A packet's remainder has none. */
  payment!: PaymentView | null;
  amount!: number;
  restockQuantity!: number;
  cause!: RefundCause;
  /** The host owes a `pending` or `failed` refund to the user, through the payment's provider. */
  status!: RefundStatus;
  note!: string | null;
  reference!: string | null;
  createdAt!: Date;
  completedAt!: Date | null;
}

export function refundView({ paymentId: _, ...refund }: Refund, payment: Payment | null): RefundView {
  return { ...refund, payment };
}
