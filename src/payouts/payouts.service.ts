import { Inject, Injectable } from '@nestjs/common';
import { BlockedUsers, RateLimits } from '../access';
import {
  type Answer,
  Batching,
  byId,
  type CreatingBatch,
  Database,
  DAY_MS,
  Hold,
  invalid,
  keyed,
  type Keyed,
  mapPage,
  type Page,
  present,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
  type Tx,
  underLock,
} from '../platform';
import { Providers, ProviderTasks } from '../providers';
import { Ledger } from '../wallets';
import { PayeesRepository } from './payees.repository';
import type { Payee, Payout } from './payout.entities';
import { type PayoutChanges, payoutTask } from './payout-changes';
import { PayoutStepsService } from './payout-steps.service';
import type { AdminPayoutsQuery } from './payouts.dto';
import { PayoutsRepository } from './payouts.repository';
import { ownPayoutView, payoutView, type PayoutView } from './payouts.view';

const PAYOUTS_PER_BATCH = 500;
const HELD = refuse('paused', 'Payouts are paused while the books are checked.');

interface PayoutRequest extends Keyed {
  userId: string;
  amount: number;
}

@Injectable()
export class PayoutsService {
  private readonly requests = this.batching.queue({
    name: 'payout',
    size: PAYOUTS_PER_BATCH,
    subjectOf: ({ userId }: PayoutRequest) => userId,
    open: keyed((tx, requests: PayoutRequest[]) => this.open(tx, requests)),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly limits: RateLimits,
    private readonly blocked: BlockedUsers,
    private readonly ledger: Ledger,
    private readonly payouts: PayoutsRepository,
    private readonly payees: PayeesRepository,
    private readonly steps: PayoutStepsService,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    private readonly hold: Hold,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async request(request: PayoutRequest): Promise<Result<Answer<PayoutView>>> {
    return (await this.limits.countApart('checkout', request.userId)) ?? this.requests.add(request);
  }

  /** A user who looks has probably just confirmed it. */
  async findOwn(id: string, userId: string): Promise<Result<PayoutView>> {
    const payout = await this.steps.read(id);
    if (payout?.userId !== userId) return refuse('not_found');
    if (payout.status === 'awaiting_user') this.tasks.hurry(payoutTask(payout));
    return this.viewForUser(payout);
  }

  async find(id: string): Promise<Result<PayoutView>> {
    const payout = await this.steps.read(id);
    return payout ? payoutView(payout) : refuse('not_found');
  }

  async listOwn(query: AdminPayoutsQuery): Promise<Page<PayoutView>> {
    return mapPage(await this.page(query), (payout) => this.viewForUser(payout));
  }

  async list(query: AdminPayoutsQuery): Promise<Page<PayoutView>> {
    return mapPage(await this.page(query), payoutView);
  }

  /** One that is pending already is tried again now. */
  approve(id: string): Promise<Result<PayoutView>> {
    return this.decide(id, (changes, payout) =>
      payout.rejectedAt ? refuse('invalid_state', 'It was rejected.') : changes.release(payout),
    );
  }

  reject(id: string): Promise<Result<PayoutView>> {
    return this.decide(id, (changes, payout) => (this.hold.isOn ? HELD : changes.reject(payout)));
  }

  private async decide(id: string, act: (changes: PayoutChanges, payout: Payout) => Refusal | void) {
    const found = await this.steps.read(id);
    if (!found) return refuse('not_found');
    return this.steps.take(found, (changes, payout): Result<PayoutView> => {
      if (payout.status !== 'in_review' && payout.status !== 'pending')
        return refuse('invalid_state', `Its status is ${payout.status}.`);
      return act(changes, payout) ?? payoutView(payout);
    });
  }

  private page(query: AdminPayoutsQuery): Promise<Page<Payout>> {
    const { userId, status, topUpId } = query;
    return this.database.session((sql) =>
      this.payouts.page(sql, { userId, status, topUpId }, query, userId && 'PRIMARY'),
    );
  }

  /** A blocked user is not given the means to collect. */
  private viewForUser(payout: Payout): PayoutView {
    return ownPayoutView(this.blocked.has(payout.userId) ? { ...payout, confirmation: null } : payout);
  }

  private open(tx: Tx, requests: PayoutRequest[]): Promise<CreatingBatch<PayoutRequest, PayoutView>> {
    const userIds = requests.map(({ userId }) => userId);
    const { payoutReviewAbove: reviewAbove } = this.settings;
    const since = new Date(tx.now.getTime() - DAY_MS);
    return underLock(
      this.ledger.lock(tx, requests),
      [this.payees.ofUsers(tx, userIds), this.payouts.totalsSince(tx, userIds, since, reviewAbove)],
      (wallets, payees, totals): CreatingBatch<PayoutRequest, PayoutView> => {
        const { changes, write } = this.steps.begin(tx, wallets);
        return {
          create: ({ userId, amount }, id) => {
            const { total, small } = totals.get(userId) ?? { total: 0, small: 0 };
            const payee = this.payeeFor(userId, amount, payees.get(userId));
            if (payee instanceof Refusal) return payee;
            const remaining = Math.max(this.settings.payoutDailyLimit - total, 0);
            // A wallet that holds too little is the more useful thing to be told.
            if (amount > remaining && amount <= wallets.fundsOf(userId).withdrawable)
              return refuse('limit_reached', `Of the limit for 24 hours, ${remaining} is left.`);
            const { provider, account, name } = payee;
            // Small payouts add up, or splitting a large one would get round the review.
            const status = small + amount > reviewAbove ? 'in_review' : 'pending';
            const payout = changes.create({ id, userId, amount, status, provider, account, name });
            if (payout instanceof Refusal) return payout;
            totals.set(userId, { total: total + amount, small: small + (amount > reviewAbove ? 0 : amount) });
            return ownPayoutView(payout);
          },
          recall: async (ids) => {
            const earlier = byId(await this.payouts.findAll(tx, ids));
            return (id) => this.viewForUser(present(earlier.get(id)));
          },
          write,
        };
      },
    );
  }

  /** The payee, if the user may be paid that amount there. */
  private payeeFor(userId: string, amount: number, payee: Payee | undefined): Result<Payee> {
    if (this.settings.payouts === 'off') return refuse('not_found', 'Payouts are off.');
    if (this.hold.isOn) return HELD;
    if (this.blocked.has(userId)) return refuse('blocked');
    const method = payee && this.providers.find(payee.provider)?.payouts;
    if (!payee || !method) return refuse('payee_required');
    const { minimumAmount: minimum } = method;
    if (amount < minimum)
      return invalid('amount', 'amount_out_of_range', `must be at least ${minimum}`, {
        minimum,
        maximum: this.settings.payoutDailyLimit,
      });
    return !payee.name && method.needsName?.(present(payee.account), amount)
      ? refuse('payee_required', "So large an amount needs the payee's name.")
      : payee;
  }
}
