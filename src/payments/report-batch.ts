import { Counter } from 'prom-client';
import {
  paymentView,
  type LockedOrders,
  type Order,
  type Payment,
  type PaymentOutcome,
  type PaymentView,
} from '../orders';
import {
  Answer,
  type Batch,
  indexBy,
  type LoggedAction,
  Refusal,
  refuse,
  type Result,
  type Tx,
} from '../platform';
import type { NewRefunds } from '../refunds';
import { isPunctual, newPayment, type ReportedCharge, storedFormsOf } from './new-payment';
import type { PaymentReportDto } from './payments.dto';

export interface PaymentReport extends LoggedAction {
  orderId: string;
  dto: ReportedCharge;
  /**
   * Accept it only if it is for the order's open checkout. That spares most notifications a look-up of their
   * checkout.
   */
  onlyIfOpen?: boolean;
}

/**
 * Returned in place of a result: the order expired though it was paid in time, and reviving it needs the sale's lock.
 */
export class NeedsStock {
  constructor(readonly order: Order) {}
}

export type ReportResult = Result<Answer<PaymentView>>;

const punctualPayments = new Counter({
  name: 'qiang_punctual_payments_total',
  help: 'Payments made by payBy and reported after their order expired: applied, or late for lack of units.',
  labelNames: ['outcome'],
});
for (const outcome of ['applied', 'late']) punctualPayments.inc({ outcome }, 0);

/** A map key for a payment. Neither part can hold a NUL, so no two payments share one. */
const nameOf = ({ provider, reference }: PaymentReportDto) => `${provider}\0${reference}`;

/** Stores reported payments. None is ever dropped: each pays its order, or becomes a refund in the same transaction. */
export class ReportBatch implements Batch<PaymentReport, ReportResult | NeedsStock> {
  private readonly punctualOutcomes: PaymentOutcome[] = [];
  private readonly reported: Map<string, Payment>;

  /** `mayRetake` is given when the sales are locked too. Without it, a report may come back as `NeedsStock`. */
  constructor(
    private readonly tx: Tx,
    private readonly orders: LockedOrders,
    private readonly refunds: NewRefunds,
    earlier: Payment[],
    private readonly mayRetake?: (order: Order) => boolean,
  ) {
    this.reported = indexBy(earlier, nameOf);
  }

  decide({ orderId, dto, onlyIfOpen }: PaymentReport): ReportResult | NeedsStock {
    const order = this.orders.find(orderId);
    if (order instanceof Refusal) return order;
    const earlier = storedFormsOf(dto)
      .map((each) => this.reported.get(nameOf(each)))
      .find(Boolean);
    if (earlier) {
      const isRepeat = earlier.orderId === orderId && earlier.amount === dto.amount;
      return isRepeat ? new Answer(200, paymentView(earlier)) : refuse('reference_reused');
    }

    const isOpen = order.checkoutId === dto.checkoutId && order.checkoutProvider === dto.provider;
    if (onlyIfOpen && !isOpen) return refuse('invalid_state');
    const { now } = this.tx;
    if (!isPunctual(order, dto, now)) return this.add(order, newPayment(order, dto, now));
    if (!this.mayRetake) return new NeedsStock(order);
    const payment = newPayment(order, dto, now, this.mayRetake(order));
    this.punctualOutcomes.push(payment.outcome);
    return this.add(order, payment);
  }

  async write(): Promise<void> {
    this.orders.write();
    await this.refunds.write();
    for (const outcome of this.punctualOutcomes) this.tx.afterCommit(() => punctualPayments.inc({ outcome }));
  }

  private add(order: Order, payment: Payment): ReportResult {
    const { amount, outcome, refundId } = payment;
    this.reported.set(nameOf(payment), payment);
    this.orders.addPayment(order, payment);
    if (outcome !== 'applied' && refundId)
      this.refunds.add({ id: refundId, userId: order.userId, amount, cause: outcome, payment });
    return new Answer(201, paymentView(payment));
  }
}
