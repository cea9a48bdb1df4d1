import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { PoolConnection } from 'mysql2';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource, type QueryRunner } from 'typeorm';
import { Batcher } from '../batching/batcher';
import { byId, distinct } from '../collections';
import { withDeadline } from '../deadline';
import { ignoreOutage, Outage, Refusal } from '../refusal';
import { Clock } from './clock';
import { Durability } from './durability';
import { HalfCommitted, isDeadlock, isLostConnection, isOutage, isReadOnly } from './errors';
import { proveFreshReads } from './read-proof';
import { Sql, Tx } from './sql';
import { Dialect, dialectOf, Vitess, Bracket, IF_WRITABLE, SAFE_LIMIT_MS } from './dialect';

const TIMEOUT_MS = 5_000;
const SNAPSHOT_TIMEOUT_MS = 600_000;
const PROBE_TIMEOUT_MS = 1_500;
const SHARDS_REFRESH_MS = 10_000;
const COMMITS_POLL_MS = 20;
/** Longer than Vitess takes to end a commit whose vtgate has died. */
const COMMITS_WAIT_MS = 30_000;
const MAX_ATTEMPTS = 20;
const MAX_BACKOFF_MS = 20;

type Work<T> = (runner: QueryRunner, connection: PoolConnection) => Promise<T>;

/** The way to MySQL. Every call has a deadline, and throws `Outage` if the server does not serve it. */
@Injectable()
export class Database implements OnModuleInit, OnModuleDestroy {
  readonly dialect: Dialect;
  /** How many transactions this process has committed. */
  commits = 0;
  /** Comes before each transaction, on its connection. It returns a promise only if the transaction must wait. */
  vet?: (connection: object, session: () => Sql) => Promise<void> | undefined;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly source: DataSource,
    private readonly clock: Clock,
    /** A command that confirms nothing to anyone needs none. */
    private readonly durability?: Durability,
  ) {
    this.dialect = dialectOf(source);
  }

  get isSharded(): boolean {
    return this.dialect.shards.length > 0;
  }

  onModuleInit(): void {
    // Shards that are out of date make batches cross them, which is only slower.
    this.timer = setInterval(() => void this.dialect.refresh().catch(() => undefined), SHARDS_REFRESH_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /** Runs statements that each commit by themselves. */
  session<T>(work: (sql: Sql) => Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
    return this.withRunner(timeoutMs, async (runner) => work(new Sql(runner, this.clock)), isLostConnection);
  }

  /** Turns a read of many keys into a read of one. Those who ask at about the same time share a statement. */
  batchedRead<Key, T>(
    read: (sql: Sql, keys: Key[]) => Promise<T[]>,
    maxWaiting = 5_000,
  ): (key: Key) => Promise<T> {
    const readAll = (keys: Key[]) => this.session((sql) => read(sql, keys));
    const batcher = new Batcher(readAll, { lanes: 2, size: 500 });
    return (key) =>
      batcher.waiting < maxWaiting
        ? batcher.add(key)
        : Promise.reject(new Outage('Too much work waits for MySQL'));
  }

  /** The same for rows that have an id. */
  batchedFind<T extends { id: string }>(
    findAll: (sql: Sql, ids: string[]) => Promise<T[]>,
  ): (id: string) => Promise<T | undefined> {
    return this.batchedRead(async (sql, ids: string[]) => {
      const found = byId(await findAll(sql, distinct(ids)));
      return ids.map((id) => found.get(id));
    });
  }

  /** Commits unless `work` throws or returns a refusal. `work` may run again, so it must not leak state. */
  async transaction<T>(work: (tx: Tx) => T | Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
    const { result, followedUp } = await this.commit(work, timeoutMs);
    await followedUp;
    return result;
  }

  /** A transaction that returns as soon as it has ended, with what it left to do after the commit under way. */
  async commit<T>(
    work: (tx: Tx) => T | Promise<T>,
    timeoutMs = TIMEOUT_MS,
  ): Promise<{ result: T; followedUp: Promise<unknown> }> {
    let committing = false;
    // On Vitess, only work that has run out of a safe limit gets a longer one.
    let limitMs = this.isSharded ? Math.min(timeoutMs, SAFE_LIMIT_MS) : timeoutMs;
    let begunMs = Infinity;
    const lengthens = () => {
      const isCutShort = limitMs < timeoutMs && !committing && performance.now() - begunMs >= limitMs;
      if (isCutShort) limitMs = timeoutMs;
      return isCutShort;
    };
    const { result, followUps } = await this.withRunner(
      limitMs < timeoutMs ? limitMs + timeoutMs : timeoutMs,
      async (runner, connection) => {
        committing = false;
        const vetting = this.vet?.(connection, () => new Sql(runner, this.clock));
        if (vetting) await vetting;
        const tx = new Tx(runner, this.clock);
        begunMs = performance.now();
        tx.begin(limitMs);
        const result = await work(tx);
        if (!(result instanceof Refusal)) await tx.prepareCommit(limitMs < timeoutMs);
        committing = !(result instanceof Refusal);
        await tx.end(committing ? 'COMMIT' : 'ROLLBACK');
        if (committing) this.commits++;
        return { result, followUps: committing ? tx.followUps : [] };
      },
      // A COMMIT whose reply was lost may have happened, so only the caller can decide to repeat it.
      (error) =>
        lengthens() ||
        isDeadlock(error) ||
        error instanceof HalfCommitted ||
        (isLostConnection(error) && !committing),
    );
    const runs = followUps.map((followUp) => Promise.resolve(followUp()).catch(ignoreOutage));
    return { result, followedUp: Promise.all(runs) };
  }

  /** Reads the whole database as of one instant, or each shard as of one, taking no lock. */
  snapshot<T>(work: (sql: Sql) => Promise<T>, timeoutMs = SNAPSHOT_TIMEOUT_MS): Promise<T> {
    return this.within([this.dialect.snapshot(timeoutMs)], work, timeoutMs);
  }

  /** Runs `work` on one shard after another, each as if it were the whole database. */
  async snapshotOfEachShard(work: (sql: Sql, isLast: boolean) => Promise<void>): Promise<void> {
    const { dialect } = this;
    if (!(dialect instanceof Vitess)) return this.snapshot((sql) => work(sql, true));
    await dialect.refresh().catch(asOutage);
    const { shards } = dialect;
    for (const shard of shards) {
      const brackets = [dialect.only(shard), dialect.snapshot(SNAPSHOT_TIMEOUT_MS)];
      await this.within(brackets, (sql) => work(sql, shard === shards.at(-1)));
    }
  }

  /** For statements that go through any number of rows on all shards. */
  streaming<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.within([Vitess.STREAMING], work);
  }

  /** Afterwards, every transaction of which any shard has shown a part is seen whole. */
  async outwaitCommits(): Promise<void> {
    const { dialect } = this;
    if (!(dialect instanceof Vitess)) return;
    const deadlineMs = performance.now() + COMMITS_WAIT_MS;
    await dialect.refresh().catch(asOutage);
    for (const shard of dialect.shards) {
      const committing = () =>
        this.within([dialect.only(shard)], (sql) => sql.values(Vitess.COMMITTING), TIMEOUT_MS);
      const first = await committing();
      for (let left = first; left.some((id) => first.includes(id)); left = await committing()) {
        if (performance.now() > deadlineMs) throw new Outage('A commit across shards has not ended');
        await sleep(COMMITS_POLL_MS);
      }
    }
  }

  /** A read-only server answers, but can settle nothing. */
  probe(): Promise<void> {
    return this.session(async (sql) => {
      if ((await sql.rows(IF_WRITABLE)).length === 0) throw new Outage('MySQL is read-only');
    }, PROBE_TIMEOUT_MS);
  }

  /** For the doctor. A tablet may have been given other settings since this process started. */
  async examine(): Promise<void> {
    await this.probe();
    await withDeadline(proveFreshReads(this.source), TIMEOUT_MS, 'MySQL');
  }

  /** A connection on which the closing statements have not run is never used again. */
  private within<T>(
    brackets: Bracket[],
    work: (sql: Sql) => Promise<T>,
    timeoutMs = SNAPSHOT_TIMEOUT_MS,
  ): Promise<T> {
    const opening = brackets.flatMap(([before]) => before);
    const closing = brackets.toReversed().flatMap(([, after]) => after);
    const run = async (runner: QueryRunner) => {
      await runner.query(opening.join(';'));
      const result = await work(new Sql(runner, this.clock));
      await runner.query(closing.join(';'));
      return result;
    };
    const runOrClose = (runner: QueryRunner) =>
      run(runner).catch(async (error: unknown) => {
        ((await runner.connect()) as PoolConnection).destroy();
        throw error;
      });
    return this.withRunner(timeoutMs, runOrClose, () => false);
  }

  private async withRunner<T>(
    timeoutMs: number,
    work: Work<T>,
    mayRetry: (error: unknown) => boolean,
  ): Promise<T> {
    const deadlineMs = performance.now() + timeoutMs;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.attempt(deadlineMs, work);
      } catch (error) {
        if (!isOutage(error)) throw error;
        if (!mayRetry(error) || attempt === MAX_ATTEMPTS || performance.now() >= deadlineMs) asOutage(error);
        await sleep(Math.random() * MAX_BACKOFF_MS);
      }
    }
  }

  private async attempt<T>(deadlineMs: number, work: Work<T>): Promise<T> {
    const runner = this.source.createQueryRunner();
    const connecting = (runner.connect() as Promise<PoolConnection>).catch((error: NodeJS.ErrnoException) => {
      throw new Outage(`MySQL cannot be reached: ${error.code ?? error.message}`);
    });
    let connection: PoolConnection | undefined;
    try {
      const leftMs = () => Math.min(Math.max(deadlineMs - performance.now(), 1), SNAPSHOT_TIMEOUT_MS);
      connection = await withDeadline(connecting, Math.min(leftMs(), TIMEOUT_MS), 'MySQL');
      const checking = this.durability?.require(connection, runner);
      if (checking) await withDeadline(checking, leftMs(), 'MySQL');
      return await withDeadline(work(runner, connection), leftMs(), 'MySQL');
    } catch (error) {
      if (connection) await this.abandon(connection, runner, error);
      throw error;
    } finally {
      // A connection that arrives after the deadline must still go back to the pool.
      if (connection) void runner.release();
      else connecting.then(() => runner.release()).catch(() => undefined);
    }
  }

  /**
   * Ends whatever transaction is open. A connection that may still be busy is closed, which ends it too.
   * So is one to a primary that was demoted: a new connection finds its successor.
   */
  private async abandon(connection: PoolConnection, runner: QueryRunner, error: unknown): Promise<void> {
    if (error instanceof Outage || isLostConnection(error) || isReadOnly(error)) return connection.destroy();
    await withDeadline(runner.query('ROLLBACK'), TIMEOUT_MS, 'MySQL').catch(() => connection.destroy());
  }
}

function asOutage(error: unknown): never {
  throw new Outage(`MySQL failed: ${(error as Error).message}`);
}
