import { Inject, Injectable } from '@nestjs/common';
import { BlockedUsers, RateLimits } from '../access';
import { type CheckoutOptions, CheckoutRequests, type CheckoutRequest } from '../checkouts';
import { PayeesService, PayoutsRepository } from '../payouts';
import {
  Answer,
  Batching,
  byId,
  type CreatingBatch,
  Database,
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
} from '../platform';
import { BudgetsService, type BuyerContext, ProviderBusy, Providers, ProviderTasks } from '../providers';
import { Ledger } from '../wallets';
import { asCheckout, type TopUp, topUpTask } from './top-up.entity';
import { TopUpStepsService } from './top-up-steps.service';
import type { AdminTopUpsQuery, TopUpDto } from './top-ups.dto';
import { TopUpsRepository } from './top-ups.repository';
import { topUpView, type TopUpView, type WalletOptionsView } from './top-ups.view';

const TOP_UPS_PER_BATCH = 500;

/** Each open one costs calls to its provider. */
const MAX_OPEN = 10;

type TopUpRequest = Keyed & Omit<CheckoutRequest, 'orderId'> & { dto: TopUpDto };

interface Member extends Keyed {
  userId: string;
  amount: number;
  options: CheckoutOptions;
}

@Injectable()
export class TopUpsService {
  private readonly creations = this.batching.queue({
    name: 'top-up',
    size: TOP_UPS_PER_BATCH,
    subjectOf: ({ userId }: Member) => userId,
    open: keyed((tx, members: Member[]) => this.open(tx, members)),
  });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly limits: RateLimits,
    private readonly blocked: BlockedUsers,
    private readonly ledger: Ledger,
    private readonly requests: CheckoutRequests,
    private readonly topUps: TopUpsRepository,
    private readonly steps: TopUpStepsService,
    private readonly payouts: PayoutsRepository,
    private readonly payees: PayeesService,
    private readonly providers: Providers,
    private readonly budgets: BudgetsService,
    private readonly tasks: ProviderTasks,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** As with an order's checkout, it is committed before the provider is called, and its link before the user sees it. */
  async start(request: TopUpRequest): Promise<Result<Answer<TopUpView>>> {
    const { key, userId, dto } = request;
    if (this.settings.topUps === 'off') return refuse('not_found', 'Top-ups are off.');
    const read = (await this.limits.countApart('checkout', userId)) ?? this.requests.read(request);
    if (read instanceof Refusal) return read;
    const created = await this.creations.add({ key, userId, amount: dto.amount, options: read.options });
    if (created instanceof Refusal) return created;
    const topUp = created.body;
    if (topUp.status === 'open' && !topUp.handout) return this.handOut(topUp, read.buyer);
    return new Answer(200, await this.viewOf(topUp, true));
  }

  /** Operators pass no `userId`. A user who looks has probably just paid. */
  async find(id: string, userId?: string): Promise<Result<TopUpView>> {
    const topUp = await this.steps.read(id);
    if (!topUp || topUp.userId !== (userId ?? topUp.userId)) return refuse('not_found');
    if (userId && topUp.status === 'open') this.tasks.hurry(topUpTask(topUp));
    return this.viewOf(topUp, userId !== undefined);
  }

  list(query: AdminTopUpsQuery, areOwn = false): Promise<Page<TopUpView>> {
    const { userId, status, reference } = query;
    return this.database.session(async (sql) => {
      const page = await this.topUps.page(sql, { userId, status, reference }, query, userId && 'PRIMARY');
      const refunds = await this.payouts.refundsOf(sql, page.items);
      return mapPage(page, (topUp) => topUpView(topUp, refunds, areOwn));
    });
  }

  async optionsOf(userId: string): Promise<WalletOptionsView> {
    const payee = this.settings.payouts === 'on' && (await this.payees.find(userId));
    return {
      canTopUp: this.settings.topUps === 'on' && this.providers.all.length > 0,
      payoutProvider: payee && !(payee instanceof Refusal) ? payee.provider : null,
    };
  }

  private async handOut(topUp: TopUp, buyer: BuyerContext): Promise<Result<Answer<TopUpView>>> {
    try {
      const started = await this.providers.ask(topUp.provider, 'start a checkout', (each) =>
        each.start(asCheckout(topUp), buyer),
      );
      return await this.steps.take(topUp, (changes, locked) => {
        if (!(started instanceof Refusal))
          return new Answer(changes.handOut(locked, started) ? 201 : 200, topUpView(locked, [], true));
        if (!locked.handout) changes.expire(locked);
        return started;
      });
    } catch (error) {
      if (!(error instanceof ProviderBusy)) throw error;
      const turnMs = await this.budgets.takeTurn(present(this.providers.find(topUp.provider)));
      const retryAfterSeconds = Math.ceil(Math.max(turnMs, error.waitMs) / 1_000);
      return new Refusal('try_again', { detail: 'The payment provider is busy.', retryAfterSeconds });
    }
  }

  private async viewOf(topUp: TopUp, isOwn: boolean): Promise<TopUpView> {
    const refunds = topUp.paidAt
      ? await this.database.session((sql) => this.payouts.refundsOf(sql, [topUp]))
      : [];
    return topUpView(topUp, refunds, isOwn);
  }

  private async open(tx: Tx, members: Member[]): Promise<CreatingBatch<Member, TopUp>> {
    const { changes, write } = this.steps.begin(tx, await this.ledger.lockOrCreate(tx, members));
    const longestMs = this.settings.topUpSeconds * 1_000;
    const userIds = members.map(({ userId }) => userId);
    const usersOfOpen = await this.topUps.usersOfOpen(tx, userIds, new Date(tx.now.getTime() - longestMs));
    return {
      create: ({ userId, amount, options: { provider, channel, openId, lifeMs } }, id) => {
        if (this.blocked.has(userId)) return refuse('blocked');
        if (usersOfOpen.filter((each) => each === userId).length >= MAX_OPEN)
          return refuse('limit_reached', `A user has at most ${MAX_OPEN} open top-ups.`);
        usersOfOpen.push(userId);
        const expiresAt = new Date(tx.now.getTime() + Math.min(lifeMs, longestMs));
        return changes.create({ id, userId, amount, provider, channel, openId, expiresAt });
      },
      recall: async (ids) => {
        const earlier = byId(await this.topUps.findAll(tx, ids));
        return (id) => present(earlier.get(id));
      },
      write,
    };
  }
}
