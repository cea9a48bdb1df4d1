import { Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';
import { WebhooksService } from '../../events';
import { Journal, PARTITIONS } from '../../gate';
import { Clock, Database, ignoreOutage, RedisProof } from '../../platform';
import { ProvidersService } from '../../providers';
import { RafflesRepository } from '../../raffles';
import { countFailedSubjects, StatementsService } from '../../reconciliation';
import { RefundsRepository } from '../../refunds';
import { ErasuresRepository } from '../users';
import { backlogOf } from './backlog';

const HELP = {
  mysql_up: 'Whether MySQL answered this scrape and takes writes.',
  redis_up: 'Whether Redis answered this scrape, runs scripts that write, and delivers messages.',
  journal_depth: 'Entries that are admitted and not yet committed.',
  journal_age_seconds: 'How long the oldest of them has waited.',
  draw_wait_seconds: 'How long ago the first raffle closed that is not drawn yet.',
  refunds_owed: 'Refunds that must still be paid back through a provider.',
  refunds_owed_amount: 'Their total, in minor units.',
  refunds_given_up: 'Automatic refunds that kept failing, and wait for an operator.',
  audit_failed_subjects:
    'Sales, promotions, packets, rains and wallets that a worker found to break an invariant.',
  erasures_running: 'Erasures that are not finished.',
  webhook_backlog: 'Events that are not yet delivered or passed over.',
  webhook_stopped: 'Whether webhooks are stopped because the receiver answered 410.',
};

const HELP_BY_PROVIDER = {
  provider_tasks_due: 'Questions to a payment provider that wait for a worker.',
  provider_tasks_troubled: 'Questions to a payment provider whose last try failed.',
  statement_differences:
    "Differences between a provider's books and ours, over the last three days that are ready.",
};

type Readings = Partial<Record<keyof typeof HELP, number>>;

/** What is true of the whole deployment, read at each scrape. Every process reports the same: take `max`, not `sum`. */
@Injectable()
export class SharedGauges {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly redis: RedisProof,
    private readonly journal: Journal,
    private readonly refunds: RefundsRepository,
    private readonly raffles: RafflesRepository,
    private readonly webhooks: WebhooksService,
    private readonly providers: ProvidersService,
    private readonly statements: StatementsService,
    private readonly erasures: ErasuresRepository,
  ) {}

  /** The gauges of a server that is away are left out, rather than shown stale. */
  async text(): Promise<string> {
    const [redis, mysql, redisTakesWrites, mysqlTakesWrites] = await Promise.all([
      this.fromRedis().catch(ignoreOutage),
      this.fromMysql().catch(ignoreOutage),
      this.redis.findFlaw().then((flaw) => !flaw),
      passes(this.database.probe()),
    ]);
    // A full Redis or a read-only MySQL still gives its readings, but counts as away, as it does for readiness.
    const up = { redis_up: redis && redisTakesWrites ? 1 : 0, mysql_up: mysql && mysqlTakesWrites ? 1 : 0 };
    const registry = new Registry();
    for (const [name, value] of Object.entries({ ...up, ...redis, ...mysql })) {
      new Gauge({ name: `qiang_${name}`, help: HELP[name as keyof Readings], registers: [registry] }).set(
        value,
      );
    }
    if (mysql) await this.addProviders(registry).catch(ignoreOutage);
    return registry.metrics();
  }

  private async addProviders(registry: Registry): Promise<void> {
    const [due, troubled, differences] = Object.entries(HELP_BY_PROVIDER).map(
      ([name, help]) =>
        new Gauge({ name: `qiang_${name}`, help, labelNames: ['provider'], registers: [registry] }),
    );
    for (const { name: provider, dueTasks, troubledTasks } of await this.providers.listWithTasks()) {
      due?.set({ provider }, dueTasks);
      troubled?.set({ provider }, troubledTasks);
      differences?.set({ provider }, await this.statements.recentDifferences(provider));
    }
  }

  private async fromRedis(): Promise<Readings> {
    const { depth, oldestAt } = await backlogOf(this.journal, PARTITIONS);
    const ageMs = oldestAt ? Math.max(this.clock.now().getTime() - oldestAt.getTime(), 0) : 0;
    return { journal_depth: depth, journal_age_seconds: ageMs / 1_000 };
  }

  private async fromMysql(): Promise<Readings> {
    const owed = await this.database.session((sql) => this.refunds.owed(sql));
    const webhooks = await this.webhooks.state();
    return {
      draw_wait_seconds: (await this.database.session((sql) => this.raffles.longestWaitMs(sql))) / 1_000,
      refunds_owed: owed.count,
      refunds_owed_amount: owed.amount,
      refunds_given_up: await this.database.session((sql) => this.refunds.countGivenUp(sql)),
      audit_failed_subjects: await this.database.session(countFailedSubjects),
      erasures_running: await this.database.session((sql) => this.erasures.countRunning(sql)),
      webhook_backlog: webhooks.backlog,
      webhook_stopped: webhooks.status === 'stopped' ? 1 : 0,
    };
  }
}

function passes(probe: Promise<void>): Promise<boolean> {
  return probe.then(
    () => true,
    () => false,
  );
}
