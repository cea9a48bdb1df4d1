import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Clock, Database } from '../platform';
import {
  type Charge,
  idInNumber,
  type Notice,
  Providers,
  ProviderTasks,
  type Task,
  type TaskOutcome,
} from '../providers';
import { asCheckout, asPayment, type TopUp } from './top-up.entity';
import { FIRST_POLL_MS, HOLD_POLL_MS } from './top-up-changes';
import { TopUpStepsService } from './top-up-steps.service';
import { TopUpsRepository } from './top-ups.repository';

const LONGEST_POLL_MS = 60_000;

/** Learns what became of top-ups. Either the provider notifies us, or we ask, which reveals what was not notified. */
@Injectable()
export class TopUpNewsService implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly topUps: TopUpsRepository,
    private readonly steps: TopUpStepsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('top-up', (task) => this.pursue(task));
    this.providers.listen((provider, notice) => this.hear(provider, notice));
  }

  async reviewDispute(topUp: TopUp): Promise<void> {
    const askedAt = this.clock.now();
    const dispute = await this.providers.ask(topUp.provider, 'read a dispute', async (each) =>
      each.disputeOf?.(asPayment(topUp)),
    );
    if (dispute)
      await this.steps.take(topUp, (changes, locked) => changes.noteDispute(locked, dispute, askedAt));
  }

  /** Records the refunds that were made at the provider, and returns the top-up as it is then. */
  async reviewRefunds(topUp: TopUp, outsideNumber?: string): Promise<TopUp> {
    const { outside } = await this.providers.ask(topUp.provider, 'list refunds', (each) =>
      each.refundsOf(asPayment(topUp), outsideNumber),
    );
    if (outside.length === 0) return topUp;
    return this.steps.take(topUp, (changes, locked) => {
      changes.noteOutsideRefunds(locked, outside);
      return locked;
    });
  }

  private async hear(provider: string, notice: NonNullable<Notice>): Promise<boolean> {
    if ('charge' in notice) return this.credit(provider, notice.charge);
    if (!('disputedReference' in notice || 'refundedReference' in notice)) return false;
    const reference = 'disputedReference' in notice ? notice.disputedReference : notice.refundedReference;
    const found = await this.database.session((sql) => this.topUps.ofReferences(sql, provider, [reference]));
    const topUp = found.get(reference);
    if (!topUp) return false;
    await ('disputedReference' in notice
      ? this.reviewDispute(topUp)
      : this.reviewRefunds(topUp, notice.outsideNumber));
    return true;
  }

  /** Returns whether the payment is a top-up's. */
  private async credit(provider: string, charge: Charge): Promise<boolean> {
    const topUp = await this.steps.read(idInNumber(charge.checkoutId));
    if (topUp?.provider !== provider || asCheckout(topUp).id !== charge.checkoutId) return false;
    const paid = await this.steps.take(topUp, (changes, locked) => {
      changes.pay(locked, charge);
      return locked;
    });
    // News of its dispute or refund may have come first, and found no top-up with that reference.
    if (this.clock.now().getTime() > charge.paidAt.getTime() + LONGEST_POLL_MS)
      await this.reviewDispute(await this.reviewRefunds(paid));
    return paid.reference === charge.reference;
  }

  private async pursue({ id }: Task): Promise<TaskOutcome> {
    const topUp = await this.steps.read(id);
    if (topUp?.status === 'open') return this.poll(topUp);
    if (!topUp?.heldAmount) return 'done';
    if (topUp.disputeStatus === 'open') await this.reviewDispute(topUp);
    else await this.steps.take(topUp, (changes, locked) => changes.settle(locked));
    return new Date(this.clock.now().getTime() + HOLD_POLL_MS);
  }

  private async poll(topUp: TopUp): Promise<TaskOutcome> {
    const { provider, handout, createdAt, expiresAt } = topUp;
    const nowMs = this.clock.now().getTime();
    const leftMs = expiresAt.getTime() - nowMs;
    const call = leftMs > 0 ? 'query' : 'close';
    const state = handout
      ? await this.providers.ask(provider, `${call} a checkout`, (each) => each[call](asCheckout(topUp)))
      : leftMs > 0
        ? 'open'
        : 'closed';
    if (typeof state === 'object') await this.credit(provider, state);
    else if (state === 'closed')
      await this.steps.take(topUp, (changes, locked) => locked.handout === handout && changes.expire(locked));
    else if (leftMs > 0) {
      const pauseMs = Math.max(nowMs - createdAt.getTime(), FIRST_POLL_MS);
      return new Date(nowMs + Math.min(pauseMs, LONGEST_POLL_MS, leftMs));
    }
    // The next run sees whether it has ended.
    return 'again';
  }
}
