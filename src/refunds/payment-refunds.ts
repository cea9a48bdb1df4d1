import type { Payment } from '../orders';
import { newId, present, sum, traced } from '../platform';
import { MAX_NUMBERS, type OutsideRefund } from '../providers';
import type { Refund, RefundStep } from './refund.entity';
import { newRefund } from './refund-issuer';
import { allSteps, type News, withStep } from './refund-steps';
import { refundView, type RefundView } from './refunds.view';

const amountOf = ({ amount }: Refund) => amount;

/** What a batch has changed. */
export class RefundChanges {
  readonly added: Refund[] = [];
  readonly changed = new Set<Refund>();
  readonly steps: RefundStep[] = [];
  readonly events: Record<`refund.${'created' | 'completed' | 'failed'}`, RefundView[]> = {
    'refund.created': [],
    'refund.completed': [],
    'refund.failed': [],
  };
}

/** All the refunds of one payment, under their locks and their order's. Together they never exceed the payment. */
export class PaymentRefunds {
  constructor(
    private readonly now: Date,
    private readonly payment: Payment,
    private readonly userId: string,
    readonly all: Refund[],
    private readonly steps: Map<string, RefundStep[]>,
    private readonly changes: RefundChanges,
  ) {}

  get total(): number {
    return sum(this.all, amountOf);
  }

  /** The most that the provider can have paid back, if Qiang knows of every refund. */
  get mayHaveMoved(): number {
    const moved = sum(
      this.all.filter(({ status, sentAt }) => status === 'completed' || sentAt),
      amountOf,
    );
    // An attempt that failed may leave the payment marked as refunded.
    return Math.max(moved, this.all.some(({ attempt }) => attempt > 1) ? 1 : 0);
  }

  get(id: string): Refund {
    return present(this.all.find((refund) => refund.id === id));
  }

  /** Notes when one of ours was sent to the provider, or that the provider cannot pay what it was sent. */
  setSentAt(refund: Refund, sentAt: Date | null): void {
    this.changes.changed.add(Object.assign(refund, { sentAt }));
  }

  /** Returns false if some of them must wait. The others are recorded all the same. */
  recordAll(outside: OutsideRefund[]): boolean {
    return outside.map((each) => this.record(each)).every(Boolean);
  }

  /**
   * Counts a refund that was made at the provider. Where the payment is too small for it and those that Qiang still
   * owes, it takes their place. Returns false if it must wait, because the provider may yet pay one of those.
   */
  private record({ number: reference, amount, status }: OutsideRefund): boolean {
    const paidByIt = this.all.filter((refund) => refund.reference === reference);
    if (status === 'failed') for (const refund of paidByIt) this.undo(refund, reference);
    let left = amount - sum(paidByIt, amountOf);
    if (status !== 'completed' || left <= 0 || this.hasFailed(reference)) return true;

    const owed = this.all.filter((refund) => refund.status !== 'completed');
    const leftToOperator = owed.find((refund) => refund.givenUpAt && refund.amount === left);
    if (leftToOperator) {
      this.complete(leftToOperator, reference);
      return true;
    }
    // An operator has probably recorded this very refund, under another name. The daily check shows it as a difference.
    const isRecordedByHand = (refund: Refund) => refund.status === 'completed' && refund.givenUpAt !== null;
    if (this.all.some((refund) => isRecordedByHand(refund) && refund.amount === left)) return true;

    const excess = () => this.total + left - this.payment.amount;
    const unsent = owed.filter(({ sentAt }) => !sentAt);
    if (excess() > sum(unsent, amountOf) && unsent.length < owed.length) return false;
    for (const refund of unsent.reverse()) {
      if (excess() >= refund.amount) {
        left -= refund.amount;
        this.complete(refund, reference);
      } else if (excess() > 0) this.lower(refund, excess());
    }
    // Any more was paid twice, once by hand. The daily check shows that.
    const fitting = Math.min(left, this.payment.amount - this.total);
    if (fitting > 0) this.add(fitting, reference);
    return true;
  }

  private hasFailed(reference: string): boolean {
    return this.all.some(({ id }) =>
      this.steps.get(id)?.some((step) => step.status === 'failed' && step.reference === reference),
    );
  }

  private add(amount: number, reference: string): void {
    const { now, payment, userId } = this;
    const cause = payment.outcome === 'applied' ? 'requested' : payment.outcome;
    const refund = newRefund({ id: newId(now), userId, amount, cause, payment }, now);
    this.all.push(refund);
    this.changes.added.push(refund);
    this.changes.events['refund.created'].push(this.complete(refund, reference));
  }

  /** A provider takes a number with one amount only, so the smaller refund is a new attempt. */
  private lower(refund: Refund, by: number): void {
    refund.amount -= by;
    refund.attempt = Math.min(refund.attempt + 1, MAX_NUMBERS);
    this.changes.changed.add(refund);
  }

  private complete(refund: Refund, reference: string): RefundView {
    const { now } = this;
    const fields = { reference, completedAt: now, outsideAt: now, givenUpAt: null };
    return this.takeStep(refund, { status: 'completed', reference, note: null }, fields);
  }

  /** The buyer's bank has sent it back. Qiang did not choose to make it, so an operator decides what comes next. */
  private undo(refund: Refund, reference: string): void {
    const fields = { reference: null, completedAt: null, outsideAt: null, sentAt: null, givenUpAt: this.now };
    this.takeStep(refund, { status: 'failed', reference, note: null }, fields);
  }

  private takeStep(refund: Refund, news: News, fields: Partial<Refund>): RefundView {
    const stored = this.steps.get(refund.id) ?? [];
    const steps = withStep(refund, allSteps(refund, stored), news, this.now);
    this.steps.set(refund.id, steps);
    this.changes.steps.push(...steps.slice(stored.length));
    this.changes.changed.add(Object.assign(refund, fields, { status: news.status }));
    const view = traced(refundView(refund, this.payment, steps));
    this.changes.events[`refund.${news.status}`].push(view);
    return view;
  }
}
