import { InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import type { Queue } from 'bullmq';
import { LRUCache } from 'lru-cache';
import {
  Batcher,
  Batching,
  Database,
  during,
  Outage,
  present,
  resumeTrace,
  ROLE,
  type Role,
  SETTINGS,
  type Settings,
  type Sql,
  withDeadline,
} from '../../platform';
import { BudgetsService } from '../budgets/budgets.service';
import { type Provider, ProviderBusy } from '../provider';
import { Providers } from '../providers';
import type { ProviderTask, Task, TaskKind } from './provider-task.entity';
import { ProviderTasksRepository } from './provider-tasks.repository';

export const PROVIDER_QUEUE = 'providers';

/** The pause after each unfinished run in turn. The last one applies to all later runs. */
const PAUSES_SECONDS = [1, 2, 4, 8, 15, 30, 60, 300, 900, 3_600];
const POLL_PAUSES_SECONDS = [5, 10, 20, 40, 60];
/** Polls are only a safeguard, so a worker spends at most this part of a provider's limit on them. */
const POLLS_SHARE = 0.25;
/** A run makes at most this many calls to its provider, so its lease lasts that many timeouts. */
const CALLS_PER_RUN = 4;
const STATEMENT_LEASE_MS = 30 * 60_000;
const MAX_TROUBLE_LENGTH = 200;

/** BullMQ waits for as long as Redis is away, so this gives up after a second and returns `undefined`. */
const withinOneSecond = <T>(work: Promise<T>) => withDeadline(work, 1_000, 'Redis').catch(() => undefined);

/** `again` runs the task again after a growing pause, and a date runs it again at that time. */
export type TaskOutcome = 'done' | 'again' | Date;

/** A handler must be safe to run late, twice, or in two processes at once. */
export type TaskHandler = (task: Task) => Promise<TaskOutcome>;

/**
 * Runs the tasks that are stored in MySQL. A BullMQ job is only a copy of one, so losing or repeating it is harmless.
 */
@Processor(PROVIDER_QUEUE, { autorun: false })
export class ProviderTasks extends WorkerHost implements OnApplicationBootstrap {
  private readonly logger = new Logger(ProviderTasks.name);
  private readonly handlers = new Map<TaskKind, TaskHandler>();
  /** How many tasks are running for each provider, so that one provider that hangs leaves room for the others. */
  private readonly running = new Map<string, number>();
  private readonly maxRunning: number;
  /**
   * Stores the outcomes in batches. Rows are updated in shard order, as when they are scheduled, to avoid deadlocks.
   */
  private readonly endings = new Batcher(
    async (endings: { ownerId: string; end: (sql: Sql) => Promise<number> }[]) => {
      const inOrder = this.database.dialect.byShard(endings, ({ ownerId }) => ownerId).flat();
      return this.database.transaction((tx) => Promise.all(inOrder.map(({ end }) => end(tx))));
    },
    { lanes: 1, size: 200 },
  );
  private readonly wakings = this.batching.queue({
    name: 'refund-news',
    size: 500,
    open: (tx, tasks: Task[]) =>
      Promise.resolve({ decide: () => undefined, write: () => this.tasks.queueSet(tx, tasks) }),
  });
  /** A page may read the same thing many times a second. */
  private readonly hurried = new LRUCache<string, true>({ max: 50_000, ttl: 3_000 });

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly tasks: ProviderTasksRepository,
    private readonly providers: Providers,
    private readonly budgets: BudgetsService,
    @InjectQueue(PROVIDER_QUEUE) private readonly queue: Queue<ProviderTask>,
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ROLE) private readonly role: Role,
  ) {
    super();
    queue.on('error', (error) => this.onError(error));
    this.maxRunning = 2 * settings.providerRate;
  }

  handle(kind: TaskKind, handler: TaskHandler): void {
    this.handlers.set(kind, handler);
  }

  /** Has a worker run the task now. */
  wake(task: Task): Promise<void> {
    return this.wakings.add(task);
  }

  /** The same, because somebody is looking. Nobody waits for it, since the task runs later anyway. */
  hurry(task: Task): void {
    if (this.hurried.has(task.id)) return;
    this.hurried.set(task.id, true);
    this.wake(task).catch((error: Error) => this.onError(error));
  }

  /** A decorator cannot read a setting, so the worker is started here. */
  onApplicationBootstrap(): void {
    if (this.role === 'api' || this.providers.all.length === 0) return;
    this.worker.concurrency = this.maxRunning * this.providers.all.length;
    this.worker.run().catch((error: Error) => this.onError(error));
  }

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async enqueueDue(): Promise<void> {
    if (this.providers.all.length === 0) return;
    const waiting = await withinOneSecond(this.queue.getWaitingCount());
    if (waiting !== undefined && waiting >= this.settings.providerRate) return;
    for (const provider of this.providers.all) {
      const due = await this.lease(provider);
      if (due.length === 0) continue;
      const opts = { removeOnComplete: true, removeOnFail: true };
      const jobs = due.map((data) => ({ name: `${provider.name} ${data.kind}`, data, opts }));
      if (waiting !== undefined && (await withinOneSecond(this.queue.addBulk(jobs)))) continue;
      // Redis is away. Overdue orders wait for these tasks only for a limited time, so run them in this process.
      for (const job of jobs) this.process(job).catch((error: Error) => this.onError(error));
    }
  }

  async process({ data: task }: { data: ProviderTask }): Promise<void> {
    const count = (change: number) =>
      this.running.set(task.provider, (this.running.get(task.provider) ?? 0) + change);
    count(1);
    const span = resumeTrace(task.trace, `task ${task.kind}`, 'internal');
    const outcome = await during(span, () => present(this.handlers.get(task.kind))(task))
      .catch((error: Error) => {
        if (!(error instanceof ProviderBusy)) this.logger.error(error);
        return error;
      })
      .finally(() => count(-1));
    const end = (sql: Sql) => this.tasks.end(sql, task, nextRunOf(task, outcome, sql.now));
    await this.endings.add({ ownerId: task.ownerId, end });
  }

  @OnWorkerEvent('error')
  onError(error: Error): void {
    this.logger.warn(error.message);
  }

  /** As many tasks as this worker has room for, and the provider's budget allows. */
  private async lease(provider: Provider): Promise<ProviderTask[]> {
    const { providerRate, providerTimeoutSeconds } = this.settings;
    const { name, rate } = provider;
    const room = Math.min(providerRate, this.maxRunning - (this.running.get(name) ?? 0));
    if (room <= 0) return [];
    const maxPolls = Math.min(Math.ceil(rate * POLLS_SHARE), room);
    const due = await this.database.session((sql) => this.tasks.due(sql, name, room, maxPolls));
    const allowed = due.length > 0 ? await this.budgets.takeTasks(provider, due.length) : 0;
    if (allowed === 0) return [];
    const leaseMsOf = ({ kind }: Task) =>
      kind === 'statement' ? STATEMENT_LEASE_MS : CALLS_PER_RUN * providerTimeoutSeconds * 1_000;
    return this.database.transaction((tx) => this.tasks.lease(tx, name, allowed, maxPolls, leaseMsOf));
  }
}

function nextRunOf(task: ProviderTask, outcome: TaskOutcome | Error, now: Date) {
  const after = (waitMs: number) => new Date(now.getTime() + waitMs);
  if (outcome === 'done') return undefined;
  // Waiting for a limit is not a failure. But a statement is read again from its start, so it backs off.
  if (outcome instanceof ProviderBusy && task.kind !== 'statement')
    return { ...task, dueAt: after(outcome.waitMs) };
  if (outcome instanceof Date) return { ...task, dueAt: outcome, tries: 0, trouble: null };
  const kind = task.kind === 'look' ? 'poll' : task.kind;
  const pauses = kind === 'poll' ? POLL_PAUSES_SECONDS : PAUSES_SECONDS;
  const dueAt = after(1_000 * present(pauses[task.tries] ?? pauses.at(-1)));
  return { kind, dueAt, tries: task.tries + 1, trouble: outcome === 'again' ? null : troubleOf(outcome) };
}

const troubleOf = (error: Error) =>
  error instanceof Outage ? error.message.slice(0, MAX_TROUBLE_LENGTH) : 'an error, which is in the log';
