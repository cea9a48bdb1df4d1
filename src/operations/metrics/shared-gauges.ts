import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Gauge, Registry } from 'prom-client';
import { WebhooksService } from '../../events';
import { FEATURES } from '../../features';
import { Journal, PARTITIONS } from '../../gate';
import { Clock, Database, ignoreOutage, present, RedisProof } from '../../platform';
import { ProvidersService } from '../../providers';
import { Auditor, StatementsService } from '../../reconciliation';
import { ErasuresRepository } from '../users';
import { backlogOf } from './backlog';

const DECLARED = FEATURES.flatMap(({ gauges = [] }) => gauges);

const HELP: Record<string, string> = {
  ...Object.fromEntries(DECLARED.flatMap(({ help }) => Object.entries(help))),
  mysql_up: 'Whether MySQL answered this scrape and takes writes.',
  redis_up: 'Whether Redis answered this scrape, runs scripts that write, and delivers messages.',
  journal_depth: 'Entries that are admitted and not yet committed.',
  journal_age_seconds: 'How long the oldest of them has waited.',
  audit_failed_subjects: 'Subjects, such as sales and wallets, that a worker found to break an invariant.',
  full_audit_finished_timestamp_seconds:
    'When the last complete pass of the full audit ended, or 0 before the first.',
  erasures_running: 'Erasures that are not finished.',
  webhook_backlog: 'Events that are not yet delivered or passed over.',
  webhook_stopped: 'Whether webhooks are stopped because the receiver answered 410.',
};

const HELP_BY_PROVIDER = {
  provider_tasks_due: 'Questions to a payment provider that wait for a worker.',
  provider_tasks_troubled: 'Questions to a payment provider whose last try failed.',
  provider_rate: 'The calls a second that Qiang allows itself at a payment provider. It falls after a 429.',
  statement_differences:
    "Differences between a provider's books and ours, over the last three days that are ready.",
};

type Readings = Record<string, number>;

/** What is true of the whole deployment, read at each scrape. Every process reports the same: take `max`, not `sum`. */
@Injectable()
export class SharedGauges {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly redis: RedisProof,
    private readonly journal: Journal,
    private readonly modules: ModuleRef,
    private readonly auditor: Auditor,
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
      new Gauge({ name: `qiang_${name}`, help: present(HELP[name]), registers: [registry] }).set(value);
    }
    if (mysql) await this.addProviders(registry).catch(ignoreOutage);
    return registry.metrics();
  }

  private async addProviders(registry: Registry): Promise<void> {
    const [due, troubled, allowed, differences] = Object.entries(HELP_BY_PROVIDER).map(
      ([name, help]) =>
        new Gauge({ name: `qiang_${name}`, help, labelNames: ['provider'], registers: [registry] }),
    );
    for (const { name: provider, dueTasks, troubledTasks, rate } of await this.providers.listWithTasks()) {
      due?.set({ provider }, dueTasks);
      troubled?.set({ provider }, troubledTasks);
      allowed?.set({ provider }, rate);
      differences?.set({ provider }, await this.statements.recentDifferences(provider));
    }
  }

  private async fromRedis(): Promise<Readings> {
    const { depth, oldestAt } = await backlogOf(this.journal, PARTITIONS);
    const ageMs = oldestAt ? Math.max(this.clock.now().getTime() - oldestAt.getTime(), 0) : 0;
    return { journal_depth: depth, journal_age_seconds: ageMs / 1_000 };
  }

  private async fromMysql(): Promise<Readings> {
    const readings: Readings = {};
    for (const gauges of DECLARED)
      Object.assign(
        readings,
        await gauges.read(this.modules.get(gauges.from, { strict: false }), this.database),
      );
    const audit = await this.auditor.state();
    const webhooks = await this.webhooks.state();
    return {
      ...readings,
      audit_failed_subjects: audit.failedSubjects,
      full_audit_finished_timestamp_seconds: Number(audit.fullPassFinishedAt) / 1_000,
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
