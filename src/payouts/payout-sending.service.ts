import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { BlocklistRepository } from '../access';
import { Clock, Database, DAY_MS, Outage, present, type Settings, SETTINGS } from '../platform';
import {
  idInNumber,
  numberOf,
  type PayoutState,
  type Provider,
  ProviderBusy,
  Providers,
  ProviderTasks,
  type Task,
  type TaskOutcome,
  TooManyCalls,
} from '../providers';
import type { Payout } from './payout.entities';
import { isGivenUp, payoutTask } from './payout-changes';
import { PayoutStepsService } from './payout-steps.service';

/** A completed payout may come back. WeChat Pay answers for a transfer only for 30 days. */
const LOOKS_AFTER_DAYS = [2, 7, 14, 28];
const LAST_LOOK_AT_REFUND = 31;
/** A worker that was frozen for longer than this does not send, since an operator may have given the payout up. */
const SEND_WITHIN_MS = 60_000;
/** For a payout that an operator has rejected, a request that the provider has not heard of by then counts as lost. */
const LOST_AFTER_MS = 3_600_000;

/**
 * Sends payouts. Each has one number for good, and is looked for before it is sent. Its money returns to the wallet
 * only when no request for it can still succeed. So no crash, lost answer or delay pays it twice.
 */
@Injectable()
export class PayoutSendingService implements OnModuleInit {
  private readonly isBlocked = this.database.batchedRead(async (sql, userIds: string[]) => {
    const blocked = await this.blocklist.blockedAmong(sql, userIds);
    return userIds.map((userId) => blocked.has(userId));
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly steps: PayoutStepsService,
    private readonly blocklist: BlocklistRepository,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('payout', (task) => this.pursue(task));
    this.providers.listen(async (_provider, notice) => {
      const number =
        'payoutNumber' in notice ? notice.payoutNumber : 'refundNumber' in notice && notice.refundNumber;
      const payout = number && (await this.steps.read(idInNumber(number)));
      if (payout) await this.tasks.wake(payoutTask(payout));
      return Boolean(payout);
    });
  }

  /** Asks the provider how it stands, and stores that. Returns both, or no `state` if the provider has no record. */
  async review(payout: Payout): Promise<{ payout: Payout; state?: PayoutState }> {
    const state = await this.find(payout);
    const isNews = state && state.status !== payout.status;
    return { payout: isNews ? await this.store(payout, state) : payout, state };
  }

  private async pursue({ id }: Task): Promise<TaskOutcome> {
    const stored = await this.steps.read(id);
    if (!stored || stored.status === 'in_review' || (stored.status === 'failed' && !isGivenUp(stored)))
      return 'done';
    if (!stored.sentAt && (await this.hold(stored))) return 'again';
    const { payout, state } = await this.review(stored);
    if (isGivenUp(payout) && state?.status === 'completed')
      throw new Outage(
        `${payout.provider} paid a rejected payout after all, and its wallet cannot give the money back yet`,
      );
    // Only the answer to a request has the confirmation, so after a lost one the request is made again.
    const isToSend = payout.status === 'pending' && (!state || state.status === 'awaiting_user');
    if (!isToSend) return this.nextRunOf(payout);
    if (payout.rejectedAt) return state ? 'again' : this.giveUp(payout);
    return (await this.hold(payout)) ? 'again' : this.send(payout);
  }

  /** Returns whether it must wait. An operator's refund never does. */
  private async hold(payout: Payout): Promise<boolean> {
    if (payout.topUpId) return false;
    const isOff = this.settings.payouts === 'off';
    const reason = isOff ? 'payouts_off' : (await this.isBlocked(payout.userId)) && 'blocked';
    if (reason && reason !== payout.reason)
      await this.steps.take(
        payout,
        (changes, locked) => locked.status === 'pending' && changes.hold(locked, reason),
      );
    return Boolean(reason);
  }

  private async send(wanted: Payout): Promise<TaskOutcome> {
    if (wanted.topUpId) await this.providers.paceRefund(wanted.provider);
    const sent = await this.steps.take(
      wanted,
      (changes, locked) => changes.clearToSend(locked) && { ...locked },
    );
    if (!sent) return 'again';
    const turnDown = async (error: unknown): Promise<never> => {
      await this.steps.take(sent, (changes, locked) => changes.noteTurnedDown(locked));
      throw error;
    };
    if (this.clock.now().getTime() > Number(sent.sentAt) + SEND_WITHIN_MS)
      await turnDown(new Outage('A worker took too long to send a payout'));
    const state = await this.providers.ask(sent.provider, 'pay out', (provider) =>
      callsFor(provider, sent)
        .send()
        .catch((error: Error) =>
          hasMovedNothing(error, provider, sent) ? turnDown(error) : Promise.reject(error),
        ),
    );
    // A code for a refusal may also mean that the number is in use.
    const known = state.status === 'refused' ? await this.find(sent).catch(turnDown) : undefined;
    const payout = await this.store(sent, known ?? state);
    if (payout.status === 'pending' && payout.reason)
      throw new Outage(`${payout.provider} turned down a payout, which is tried again: ${payout.reason}`);
    return this.nextRunOf(payout);
  }

  private async giveUp(payout: Payout): Promise<TaskOutcome> {
    const lostAt = new Date(Number(payout.sentAt) + LOST_AFTER_MS);
    if (payout.liveRequests > 0 && lostAt > this.clock.now()) return lostAt;
    await this.steps.take(payout, (changes, locked) => {
      if (locked.status === 'pending') changes.noteState(locked, { status: 'failed', reason: 'rejected' });
    });
    return 'again';
  }

  find(payout: Payout): Promise<PayoutState | undefined> {
    return this.providers.ask(payout.provider, 'find a payout', (provider) =>
      callsFor(provider, payout).find(),
    );
  }

  private async store(payout: Payout, state: PayoutState): Promise<Payout> {
    const stored = await this.steps.take(payout, (changes, locked) => {
      changes.noteState(locked, state);
      return { ...locked };
    });
    return stored;
  }

  private nextRunOf(payout: Payout): TaskOutcome {
    const { status, endedAt, topUpId } = payout;
    if (!endedAt) return 'again';
    if (status === 'failed' && !isGivenUp(payout)) return 'done';
    const days = topUpId ? [...LOOKS_AFTER_DAYS, LAST_LOOK_AT_REFUND] : LOOKS_AFTER_DAYS;
    return (
      days.map((each) => new Date(endedAt.getTime() + each * DAY_MS)).find((at) => at > this.clock.now()) ??
      'done'
    );
  }
}

/** Whether a limit has stopped the request. A refund may take two calls, so there that proves nothing. */
function hasMovedNothing(error: Error, { payouts }: Provider, { topUpId }: Payout): boolean {
  return !topUpId && (error instanceof ProviderBusy || (error instanceof TooManyCalls && !payouts.mayResend));
}

function callsFor(provider: Provider, payout: Payout) {
  const { id, amount, account, name, attempt, topUpId, topUpReference, topUpAmount } = payout;
  const number = numberOf(id, 1);
  if (!topUpId) {
    const terms = { number, amount, account: account ?? '', name, attempt };
    return { find: () => provider.payouts.find(terms), send: () => provider.payouts.send(terms) };
  }
  const payment = {
    checkoutId: numberOf(topUpId, 1),
    reference: present(topUpReference),
    amount: present(topUpAmount),
  };
  const terms = { number, amount, payment };
  return { find: () => provider.findRefund(terms), send: (): Promise<PayoutState> => provider.refund(terms) };
}
