import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Payment, PaymentsRepository, whyNotRefundable } from '../orders';
import { byId, Database, Outage, present, Refusal, refuse, type Result, type Tx } from '../platform';
import {
  Providers,
  ProviderTasks,
  ProviderTasksRepository,
  type RefundState,
  type Task,
  type TaskOutcome,
} from '../providers';
import { DisputesService } from './disputes.service';
import { OutsideRefundsService } from './outside-refunds.service';
import { isPaidByQiang, type Refund } from './refund.entity';
import { refundTask, termsOfRefund } from './refund-issuer';
import type { News } from './refund-steps';
import { RefundsRepository } from './refunds.repository';
import { RefundsService } from './refunds.service';
import type { RefundView } from './refunds.view';

/** A completed refund that may yet fail is looked at this often, in case that news is lost. */
const LOOK_AGAIN_MS = 7 * 86_400_000;
/** A refund's attempts have numbers up to `MAX_NUMBERS`, and come in threes. */
const LAST_ATTEMPT = 33;

/**
 * Pays back what Qiang collected. An attempt keeps its number until the provider says that it has failed for good, and
 * is looked for before it is made, so no crash, lost answer or delay can pay it twice.
 */
@Injectable()
export class AutomaticRefundsService implements OnModuleInit {
  private readonly read = this.database.batchedRead(async (sql, ids: string[]) => {
    const refunds = await this.refunds.findAll(sql, ids);
    const [found, payments] = [byId(refunds), await this.payments.namedBy(sql, refunds)];
    return ids.map((id) => {
      const refund = found.get(id);
      return refund && isPaidByQiang(refund)
        ? { refund, payment: present(payments.get(refund.paymentId)) }
        : undefined;
    });
  });

  constructor(
    private readonly database: Database,
    private readonly refunds: RefundsRepository,
    private readonly payments: PaymentsRepository,
    private readonly service: RefundsService,
    private readonly outside: OutsideRefundsService,
    private readonly disputes: DisputesService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    private readonly taskRows: ProviderTasksRepository,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('refund', (task) => this.pursue(task));
  }

  /** A provider has news of this refund. Notifications come in any order, so a worker asks what is true now. Returns whether it is one of these. */
  async wake(id: string): Promise<boolean> {
    const found = await this.read(id);
    if (found) await this.tasks.wake(refundTask(found.refund, found.payment));
    return found !== undefined;
  }

  /** One that Qiang has given up is taken up again. Any other is only asked about sooner. */
  retry(id: string): Promise<Result<RefundView>> {
    return this.change(id, async (refund, task, tx) => {
      const disputed = whyNotRefundable(present(await this.payments.find(tx, present(refund.paymentId))));
      if (disputed) return disputed;
      if (refund.attempt > LAST_ATTEMPT)
        return refuse('invalid_state', 'It has failed too often. Pay it another way.');
      refund.givenUpAt = null;
      return this.taskRows.queueSet(tx, [task]);
    });
  }

  /** For a refund that its provider will never answer for. One that is only slow is not given up. */
  giveUp(id: string): Promise<Result<RefundView>> {
    return this.change(id, async (refund, task, tx) => {
      const isStuck =
        !this.providers.find(task.provider) || (await this.taskRows.named(tx, [task])).get(id)?.trouble;
      if (!isStuck && !refund.givenUpAt)
        return refuse('invalid_state', 'The provider is answering, and may pay it yet.');
      return void (refund.givenUpAt ??= tx.now);
    });
  }

  private change(
    id: string,
    act: (refund: Refund, task: Task, tx: Tx) => Promise<Refusal | void> | Refusal | void,
  ) {
    return this.database.transaction(async (tx): Promise<Result<RefundView>> => {
      const [refund] = await this.refunds.lock(tx, [id]);
      if (!refund) return refuse('not_found');
      if (refund.attempt === 0) return refuse('invalid_state', 'Qiang did not collect this payment.');
      if (refund.status === 'completed') return refuse('invalid_state', 'The refund is completed.');
      const view = await this.service.viewerOf(tx, [refund]);
      const refusal = await act(refund, refundTask(refund, present(view(refund).payment)), tx);
      if (refusal) return refusal;
      this.refunds.queueSteps(tx, [refund], []);
      return view(refund);
    });
  }

  private async pursue({ id, provider }: Task): Promise<TaskOutcome> {
    const found = await this.read(id);
    if (!found || found.refund.outsideAt) return 'done';
    const { refund, payment } = found;
    const terms = termsOfRefund(refund, payment);
    const known = await this.providers.ask(provider, 'find a refund', (each) => each.findRefund(terms));
    if (known) return this.store(refund, provider, known);
    return refund.status === 'completed' ? 'done' : this.send(refund, payment);
  }

  private async send(owed: Refund, payment: Payment): Promise<TaskOutcome> {
    const { provider } = payment;
    const disputed = whyNotRefundable(payment);
    if (disputed) return this.store(owed, provider, { status: 'refused', reason: disputed.code });
    await this.providers.paceRefund(provider);
    const refund = await this.outside.clearToSend(owed, payment);
    if (!refund) return 'done';
    const state = await this.providers.ask(provider, 'refund', (each) =>
      each.refund(termsOfRefund(refund, payment)),
    );
    if (state.status === 'refused' && (await this.outside.explainsRefusal(refund, payment))) return 'again';
    if ('reason' in state) await this.disputes.review(payment);
    return this.store(refund, provider, state);
  }

  private async store({ id, attempt }: Refund, provider: string, state: RefundState): Promise<TaskOutcome> {
    if (state.status === 'processing') return 'again';
    const isRefused = state.status === 'refused';
    const news: News = {
      status: isRefused ? 'failed' : state.status,
      reference: isRefused ? null : state.reference,
      note: 'reason' in state ? state.reason : null,
    };
    const view = await this.service.report({ id, news, attempt, isRefused, logAction: undefined });
    if (view instanceof Refusal) throw new Outage(`The news of a refund was refused: ${view.code}`);
    // After a failure, the report has set the task anew if another attempt is to come.
    if (!view.completedAt) return 'done';
    const settlesAtMs =
      view.completedAt.getTime() + (this.providers.find(provider)?.refundsSettleInMs ?? -Infinity);
    return Date.now() < settlesAtMs ? new Date(Date.now() + LOOK_AGAIN_MS) : 'done';
  }
}
