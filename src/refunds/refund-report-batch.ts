import { Counter } from 'prom-client';
import type { Outbox } from '../events';
import type { PaymentsById } from '../orders';
import {
  type Batch,
  erasedFormOf,
  isAlias,
  type LoggedAction,
  present,
  Refusal,
  refuse,
  type Result,
  traced,
  type Tx,
} from '../platform';
import type { ProviderTasksRepository, Task } from '../providers';
import { isPaidByQiang, type Refund, type RefundStep } from './refund.entity';
import { refundTask } from './refund-issuer';
import { allSteps, isNewStep, type News, withStep } from './refund-steps';
import type { RefundsRepository } from './refunds.repository';
import { refundView, type RefundView } from './refunds.view';

/** What a provider said of a refund. */
export interface RefundReport extends LoggedAction {
  id: string;
  news: News;
  /** Set if it is Qiang that has asked the provider, about this attempt of its own. */
  attempt?: number;
  /** The provider would not take the attempt, so its number is not used up. */
  isRefused?: boolean;
}

/** Before the second and the third attempt in a row. After the third, Qiang leaves the refund to an operator. */
const PAUSES_MS = [60_000, 3_600_000];

const SURPRISES = ['failed_after_completion', 'paid_twice'] as const;

const surprises = new Counter({
  name: 'qiang_refund_surprises_total',
  help: 'Reports that a completed refund failed after all, or was paid again under another reference.',
  labelNames: ['kind'],
});
for (const kind of SURPRISES) surprises.inc({ kind }, 0);

/** Refunds under their row locks, and the steps that their providers report. */
export class RefundReportBatch implements Batch<RefundReport, Result<RefundView>> {
  /** The changed refunds, each with all its steps. */
  private readonly changed = new Map<Refund, RefundStep[]>();
  /** A refund's second change of status goes in the second round, and so on, which keeps its events in order. */
  private readonly rounds: Map<Refund, RefundView>[] = [];
  private readonly nextAttempts: Task[] = [];
  private readonly surprises: (typeof SURPRISES)[number][] = [];

  constructor(
    private readonly tx: Tx,
    private readonly repository: RefundsRepository,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
    private readonly refunds: Map<string, Refund>,
    private readonly payments: PaymentsById,
    private readonly stored: Map<string, RefundStep[]>,
  ) {}

  decide({ id, news: told, attempt, isRefused }: RefundReport): Result<RefundView> {
    const refund = this.refunds.get(id);
    if (!refund) return refuse('not_found');
    if (attempt === undefined && isPaidByQiang(refund))
      return refuse('invalid_state', 'Qiang pays this refund itself, and has not given up.');
    // A slow worker's news of an earlier attempt, or of a refund that was since paid at the provider.
    if (attempt !== undefined && (attempt !== refund.attempt || refund.outsideAt)) return this.view(refund);
    const news = this.asStored(refund, told);
    const isNew = isNewStep(refund, this.stepsOf(refund), news);
    if (isNew instanceof Refusal) {
      if (isNew.code === 'refund_already_paid') this.surprises.push('paid_twice');
      return isNew;
    }
    if (attempt !== undefined && news.status === 'failed') this.retryOrGiveUp(refund, isRefused);
    if (isNew) this.addStep(refund, news);
    return this.view(refund);
  }

  write(): void {
    const { tx } = this;
    const added = [...this.changed].flatMap(([{ id }, steps]) => steps.slice(this.stored.get(id)?.length));
    this.repository.queueSteps(tx, this.changed.keys(), added);
    this.tasks.queueSet(tx, this.nextAttempts);
    for (const round of this.rounds) {
      const those = (wanted: string) => [...round.values()].filter(({ status }) => status === wanted);
      this.outbox.emit(tx, { 'refund.failed': those('failed'), 'refund.completed': those('completed') });
    }
    for (const kind of this.surprises) tx.afterCommit(() => surprises.inc({ kind }));
  }

  /** An erasure replaces a reference that holds the user's id, and the host goes on using the original. */
  private asStored(refund: Refund, news: News): News {
    if (!isAlias(refund.userId) || news.reference === null) return news;
    const reference = erasedFormOf(news.reference);
    return this.stepsOf(refund).some((step) => step.reference === reference) ? { ...news, reference } : news;
  }

  /** After a failure of Qiang's own attempt, schedules the next or gives the refund up. */
  private retryOrGiveUp(refund: Refund, isRefused = false): void {
    this.changed.set(refund, this.stepsOf(refund));
    refund.sentAt = null;
    const delayMs = isRefused ? undefined : PAUSES_MS[(refund.attempt++ - 1) % (PAUSES_MS.length + 1)];
    const task = refundTask(refund, present(this.payments.get(refund.paymentId)));
    if (delayMs === undefined) refund.givenUpAt ??= this.tx.now;
    else this.nextAttempts.push(traced({ ...task, delayMs }));
  }

  private addStep(refund: Refund, news: News): void {
    const { now } = this.tx;
    const was = refund.status;
    this.changed.set(refund, withStep(refund, this.stepsOf(refund), news, now));
    refund.status = news.status;
    refund.outsideAt = null;
    refund.note ??= news.note;
    refund.reference = news.status === 'completed' ? news.reference : null;
    refund.completedAt = news.status === 'completed' ? now : null;

    if (was === news.status) return;
    if (was === 'completed') this.surprises.push('failed_after_completion');
    const round = this.rounds.find((each) => !each.has(refund));
    const view = traced(this.view(refund));
    if (round) round.set(refund, view);
    else this.rounds.push(new Map([[refund, view]]));
  }

  private stepsOf(refund: Refund): RefundStep[] {
    return this.changed.get(refund) ?? allSteps(refund, this.stored.get(refund.id));
  }

  private view(refund: Refund): RefundView {
    return refundView(refund, this.payments.get(refund.paymentId), this.stepsOf(refund));
  }
}
