import { type Payment, paymentView, PaymentView } from '../orders';
import type { Refund, RefundCause, RefundStatus, RefundStep } from './refund.entity';
import { allSteps } from './refund-steps';

export class RefundStepView {
  status!: 'completed' | 'failed';
  reference!: string | null;
  note!: string | null;
  /** Null only for a failure that a process of 0.1.0 recorded during an upgrade. */
  at!: Date | null;
}

export class RefundView {
  id!: string;
  userId!: string;
  orderId!: string | null;
  packetId!: string | null;
  rainId!: string | null;
  /** The payment that this gives back. The remainder of a packet or a round has none. */
  payment!: PaymentView | null;
  amount!: number;
  restockQuantity!: number;
  cause!: RefundCause;
  /** A `pending` or `failed` refund is owed to the user, through the payment's provider. */
  status!: RefundStatus;
  /** Qiang collected the payment, and pays this back itself. The host must not. */
  automatic!: boolean;
  /** Somebody paid it in the provider's own dashboard. */
  madeAtProvider!: boolean;
  /** When Qiang stopped trying an automatic refund that kept failing. An operator retries it, or pays it another way. */
  givenUpAt!: Date | null;
  /** The first that it was given. A later one is in its step. */
  note!: string | null;
  /** Of the completion that paid it. */
  reference!: string | null;
  /** Each completion and failure, oldest first. */
  steps!: RefundStepView[];
  createdAt!: Date;
  completedAt!: Date | null;
}

export class OwedView {
  count!: number;
  amount!: number;
}

export function refundView(
  refund: Refund,
  payment: Payment | null = null,
  stored?: RefundStep[],
): RefundView {
  const { paymentId: _, subjectId: __, sentAt: ___, outsideAt, attempt, ...fields } = refund;
  return {
    ...fields,
    automatic: attempt > 0,
    madeAtProvider: outsideAt !== null,
    payment: payment && paymentView(payment),
    steps: allSteps(refund, stored).map(stepView),
  };
}

const stepView = ({ status, reference, note, at }: RefundStep) => ({ status, reference, note, at });
