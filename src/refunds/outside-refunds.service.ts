import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { Outbox } from '../events';
import { ORDERS_PER_BATCH, OrderStepsService, type Payment } from '../orders';
import { type Batch, Batching, groupBy, Outage, type Tx } from '../platform';
import { type OutsideRefund, ProviderBusy, Providers, type RefundsAtProvider } from '../providers';
import { PaymentRefunds, RefundChanges } from './payment-refunds';
import { isPaidByQiang, type Refund } from './refund.entity';
import { termsOfRefund } from './refund-issuer';
import { RefundsRepository } from './refunds.repository';

const recorded = new Counter({
  name: 'qiang_outside_refunds_total',
  help: 'Refunds that somebody paid at the provider, and that Qiang has recorded.',
});

interface Step {
  payment: Payment;
  take(refunds: PaymentRefunds, now: Date): unknown;
}

/** Learns of refunds that were made at the provider, such as in its dashboard, so that Qiang does not pay them again. */
@Injectable()
export class OutsideRefundsService {
  private readonly steps = this.batching.queue({
    name: 'outside-refund',
    size: ORDERS_PER_BATCH,
    rowOf: ({ payment }: Step) => payment.orderId,
    homeOf: ({ payment }: Step) => payment.saleId,
    open: (tx, steps) => this.open(tx, steps),
  });

  constructor(
    private readonly batching: Batching,
    private readonly orders: OrderStepsService,
    private readonly refunds: RefundsRepository,
    private readonly providers: Providers,
    private readonly outbox: Outbox,
  ) {}

  /** Records what the provider tells. Returns false if some of it must wait for the outcome of one of ours. */
  async review(payment: Payment, outsideNumber?: string): Promise<boolean> {
    const { outside } = await this.ask(payment, outsideNumber);
    if (outside.length === 0) return true;
    const record = () => this.take(payment, (refunds) => refunds.recordAll(outside));
    return (await record()) || this.askAfterGivenUp(payment).then(record);
  }

  /** Records one that Qiang made itself, and whose row a restore has taken. */
  recordForgotten(payment: Payment, refund: OutsideRefund): Promise<boolean> {
    return this.take(payment, (refunds) => refunds.recordAll([refund]));
  }

  /**
   * Comes before each request to pay one of ours. It returns the refund as it must be sent, which may be smaller by
   * now, or nothing if Qiang no longer owes it.
   */
  async clearToSend({ id }: Refund, payment: Payment): Promise<Refund | undefined> {
    const { outside, refundedAtLeast } = await this.ask(payment);
    const apartMs = this.providers.find(payment.provider)?.refundLimit?.apartMs ?? 0;
    const cleared = await this.take(payment, (refunds, now) => {
      const isAllKnown = refunds.recordAll(outside);
      const refund = refunds.get(id);
      if (!isPaidByQiang(refund) || refund.status === 'completed') return undefined;
      // One that was sent before goes again, since only the provider's answer to it can settle what is in doubt.
      if (!refund.sentAt && (!isAllKnown || refundedAtLeast > refunds.mayHaveMoved))
        return new Outage(
          `${payment.provider} has a refund of this payment that Qiang did not make. This one waits for its notification, or for the daily check`,
        );
      const lastMs = Math.max(0, ...refunds.all.map((each) => (each === refund ? 0 : Number(each.sentAt))));
      const waitMs = lastMs + apartMs - now.getTime();
      if (apartMs > 0 && waitMs > 0) return new ProviderBusy("A payment's refunds must be apart", waitMs);
      refunds.setSentAt(refund, now);
      return { ...refund };
    });
    if (cleared instanceof Outage) throw cleared;
    return cleared;
  }

  /** The provider has refused this attempt. Returns whether a refund made there explains that, and has changed ours. */
  async explainsRefusal({ id, attempt }: Refund, payment: Payment): Promise<boolean> {
    const { outside } = await this.ask(payment);
    if (outside.length === 0) return false;
    return this.take(payment, (refunds) => {
      const refund = refunds.get(id);
      if (refund.attempt === attempt && refund.status !== 'completed') refunds.setSentAt(refund, null);
      refunds.recordAll(outside);
      return refund.attempt !== attempt || refund.status === 'completed';
    });
  }

  /** No worker asks after a refund that was given up, so one that was sent and never paid would stay in doubt. */
  private async askAfterGivenUp(payment: Payment): Promise<void> {
    const isInDoubt = ({ status, givenUpAt, sentAt }: Refund) =>
      status !== 'completed' && givenUpAt && sentAt;
    for (const sent of await this.take(payment, ({ all }) =>
      all.filter(isInDoubt).map((each) => ({ ...each })),
    )) {
      const terms = termsOfRefund(sent, payment);
      const state = await this.providers.ask(payment.provider, 'find a refund', (each) =>
        each.findRefund(terms),
      );
      if (state && state.status !== 'failed') continue;
      await this.take(payment, (refunds) => {
        const refund = refunds.get(sent.id);
        if (isInDoubt(refund) && Number(refund.sentAt) === Number(sent.sentAt))
          refunds.setSentAt(refund, null);
      });
    }
  }

  private ask(payment: Payment, outsideNumber?: string): Promise<RefundsAtProvider> {
    return this.providers.ask(payment.provider, 'list refunds', (each) =>
      each.refundsOf(payment, outsideNumber),
    );
  }

  private take<T>(payment: Payment, take: (...parts: Parameters<Step['take']>) => T): Promise<T> {
    return this.steps.add({ payment, take }) as Promise<T>;
  }

  private async open(tx: Tx, steps: Step[]): Promise<Batch<Step, unknown>> {
    const orders = await this.orders.lock(
      tx,
      steps.map(({ payment }) => payment.orderId),
    );
    const locked = await this.refunds.lockOfOrders(
      tx,
      orders.all.map(({ id }) => id),
    );
    const stored = await this.refunds.stepsOf(tx, locked);
    const byPayment = groupBy(locked, ({ paymentId }) => paymentId);
    const changes = new RefundChanges();
    return {
      decide(step) {
        const { payment } = step;
        const order = orders.get(payment.orderId);
        const own = byPayment.get(payment.id) ?? [];
        byPayment.set(payment.id, own);
        const refunds = new PaymentRefunds(tx.now, payment, order.userId, own, stored, changes);
        const before = refunds.total;
        const outcome = step.take(refunds, tx.now);
        // A payment that was not applied is refunded in full from the start, so its total never grows.
        if (refunds.total > before) orders.addRefund(order, refunds.total - before);
        return outcome;
      },
      write: () => {
        orders.write();
        this.refunds.queueInsert(tx, changes.added);
        this.refunds.queueSteps(tx, changes.changed, changes.steps);
        this.outbox.emit(tx, changes.events);
        tx.afterCommit(() => recorded.inc(changes.events['refund.completed'].length));
      },
    };
  }
}
