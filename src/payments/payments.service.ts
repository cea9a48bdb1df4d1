import { Injectable } from '@nestjs/common';
import {
  type Order,
  OrderLifecycle,
  OrdersService,
  type OrderView,
  Payment,
  type PaymentOutcome,
  type PaymentView,
  totalOf,
  WALLET,
} from '../orders';
import {
  Answer,
  Database,
  invalid,
  isDuplicateKey,
  newestFirst,
  newId,
  type Page,
  Refusal,
  refuse,
  type Result,
  type Tx,
} from '../platform';
import { RefundIssuer } from '../refunds';
import { Ledger } from '../wallets';
import type { PaymentReportDto, PaymentsQuery } from './payments.dto';

@Injectable()
export class PaymentsService {
  constructor(
    private readonly database: Database,
    private readonly orders: OrdersService,
    private readonly lifecycle: OrderLifecycle,
    private readonly issuer: RefundIssuer,
    private readonly ledger: Ledger,
  ) {}

  payFromWallet(userId: string, orderId: string): Promise<Result<OrderView>> {
    return this.database.transaction(async (tx) => {
      const order = await this.orders.lock(tx, orderId, userId);
      if (order instanceof Refusal) return order;
      if (order.paymentId !== null) return this.orders.show(tx, order);
      if (order.status !== 'awaiting_payment')
        return refuse('invalid_state', `The order is ${order.status}.`);
      if (tx.now >= order.payBy) return refuse('invalid_state', 'The time to pay has passed.');

      const amount = totalOf(order);
      const payment = newPayment(order, { provider: WALLET, reference: orderId, amount }, tx.now);
      await this.lifecycle.addPayment(tx, order, payment);
      const paid = await this.ledger.debit(tx, [{ userId, amount, kind: 'order_paid', orderId }]);
      return paid instanceof Refusal ? paid : this.orders.show(tx, order);
    });
  }

  /** What a provider took is never dropped: it pays the order, or becomes a refund in the same transaction. */
  async report(orderId: string, report: PaymentReportDto): Promise<Result<Answer<PaymentView>>> {
    if (report.provider === WALLET) return invalid('provider', `must not be ${WALLET}, which is reserved`);
    try {
      return await this.database.transaction((tx) => this.record(tx, orderId, report));
    } catch (error) {
      // Reports of one order queue on its lock, so the rival was for another order.
      if (isDuplicateKey(error)) return refuse('reference_reused');
      throw error;
    }
  }

  list(query: PaymentsQuery): Promise<Page<PaymentView>> {
    const { provider, orderId } = query;
    return this.database.session((sql) => newestFirst(sql, Payment, { provider, orderId }, query));
  }

  private async record(
    tx: Tx,
    orderId: string,
    report: PaymentReportDto,
  ): Promise<Result<Answer<PaymentView>>> {
    const order = await this.orders.lock(tx, orderId);
    if (order instanceof Refusal) return order;
    const { provider, reference, amount } = report;
    const earlier = await tx.findOneBy(Payment, { provider, reference });
    if (earlier)
      return earlier.orderId === orderId && earlier.amount === amount
        ? new Answer(200, earlier)
        : refuse('reference_reused');

    const payment = newPayment(order, report, tx.now);
    await this.lifecycle.addPayment(tx, order, payment);
    if (payment.outcome !== 'applied' && payment.refundId) {
      await this.issuer.issue(tx, [
        { id: payment.refundId, userId: order.userId, amount, cause: payment.outcome, payment },
      ]);
    }
    return new Answer(201, payment);
  }
}

function newPayment(
  order: Order,
  { provider, reference, amount, paidAt }: PaymentReportDto,
  now: Date,
): Payment {
  const outcome = outcomeOf(order, amount);
  const refundId = outcome === 'applied' ? null : newId(now);
  return {
    id: newId(now),
    orderId: order.id,
    provider,
    reference,
    amount,
    outcome,
    refundId,
    paidAt: paidAt ?? now,
    createdAt: now,
  };
}

function outcomeOf(order: Order, amount: number): PaymentOutcome {
  if (order.paymentId !== null) return 'duplicate';
  if (order.status !== 'awaiting_payment') return 'late';
  return amount === totalOf(order) ? 'applied' : 'wrong_amount';
}
