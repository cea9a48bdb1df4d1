import { Agent } from 'node:http';
import { createSigner } from 'fast-jwt';
import { Redis } from 'ioredis';
import { createPool } from 'mysql2/promise';
import { keyPrefixOf } from '../../dist/src/platform/redis/key-prefix';
import { newSecret, QiangProcess, runQiang, TemporaryDirectory } from '../servers';
import { Client } from './client';
import { hurried, unique } from './helpers';
import { createDatabase } from './schema-template';
import { startMysql, startRedis, startVitess } from './servers';
import { addressesOf, emptiedVitess, IS_ON_VITESS } from './vitess';

/** Which deployment has this worker's Vitess. */
const sharedVitess = { user: undefined };

/**
 * At a stricter level, a test's UPDATE by a column with no index locks its whole table. Two of those can then deadlock
 * across shards, which no server sees, and hold Qiang up for 50 s.
 */
const SESSION = ["SET time_zone = '+00:00'", 'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED'];

/** Real Qiang processes on a database and a Redis prefix of their own. */
export class Deployment {
  /** The settings of every process. */
  env = {
    REDIS_PREFIX: unique('test'),
    JWT_SECRET: newSecret(),
    ADMIN_TOKEN: newSecret(),
    RATE_LIMIT_USER: 'off',
    DRAND_URL: 'off',
  };
  processes = [];
  /** What starts each of its keys in Redis. It is known once the database is migrated. */
  keyPrefix;
  /** Set only with `ownMysql` and `ownRedis`: the shared servers are not for breaking. */
  mysqlServer;
  redisServer;
  /** A cluster of its own. `mysqlServer` is its vtgate then. */
  vitess;
  /** A mysql2 pool and an ioredis client, for looking and for tampering. */
  pool;
  redis;
  /** A pool for each MySQL that takes writes, which on Vitess goes past it. */
  primaries;

  private directory;
  private turn = 0;
  // Idle sockets are dropped before the server drops them, which would race with their reuse.
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 256, timeout: 4_000 });
  private readonly sign = createSigner({ key: this.env.JWT_SECRET });

  async start({ roles = ['all'], env = {}, ownMysql, ownRedis, migrate = true, hurried: isHurried }) {
    if (isHurried) hurried.add(this);
    this.directory = new TemporaryDirectory();
    await Promise.all([this.openMysql(ownMysql, migrate), this.openRedis(ownRedis)]);
    Object.assign(this.env, typeof env === 'function' ? await env() : env);
    if (migrate) await this.readKeyPrefix();
    await Promise.all(roles.map((role) => this.spawn(role)));
  }

  async readKeyPrefix() {
    const source = { query: (text) => this.sql(text) };
    this.keyPrefix = await keyPrefixOf(source, { redisPrefix: this.env.REDIS_PREFIX ?? 'qiang' });
  }

  async stop() {
    hurried.delete(this);
    this.agent.destroy();
    await Promise.all(this.processes.map((process) => process.kill()));
    this.redis?.disconnect();
    await Promise.all([this.mysqlServer?.kill(), this.redisServer?.kill(), this.vitess?.kill()]);
    if (sharedVitess.user === this) sharedVitess.user = undefined;
    for (const pool of new Set([this.pool, ...(this.primaries ?? [])]))
      await pool?.end().catch(() => 'A test may have left its own MySQL dead.');
    await this.directory.remove();
  }

  /** Starts one more process. `options` are those of `QiangProcess`, such as `args`. */
  spawn(role, env = {}, options = {}) {
    const process = new QiangProcess({
      role,
      env: { ...this.env, ...env },
      hurried: hurried.has(this),
      ...options,
    });
    this.processes.push(process);
    return process.start();
  }

  /** Runs the workers' cron jobs now, if the deployment is `hurried`. */
  tick() {
    for (const worker of this.workers) worker.tick();
  }

  /** The running processes that serve the API. Requests go to each in turn. */
  get apis() {
    return this.processes.filter(({ role, pid, url }) => role !== 'worker' && pid && url);
  }

  get workers() {
    return this.processes.filter(({ role, pid }) => role !== 'api' && pid);
  }

  get url() {
    const { apis } = this;
    if (apis.length === 0) throw new Error(`No API process is running.\n${this.logs}`);
    return apis[this.turn++ % apis.length].url;
  }

  get logs() {
    return this.processes.map((process) => process.logs).join('');
  }

  get admin() {
    return this.withToken(this.env.ADMIN_TOKEN.split(',')[0]);
  }

  get anonymous() {
    return this.withToken(undefined);
  }

  /** A user with a token such as the host would issue. `claims` adds to it, as in `{ groups: ['team'] }`. */
  user(id = unique('user'), claims = {}) {
    return this.withToken(this.sign({ sub: id, exp: Math.floor(Date.now() / 1000) + 3600, ...claims }), id);
  }

  withToken(token, id?) {
    return new Client({ id, token, agent: this.agent, nextUrl: () => this.url });
  }

  /** Resolves with `{ code, stdout, stderr }`. A setting given as `undefined` is left out. */
  cli(args, env = {}) {
    return runQiang(args, { ...this.env, ...env }, { cwd: this.directory.path });
  }

  /** The rows of a query, with binary columns as text and sums as numbers, or the result of a write. */
  async sql(text, params = []) {
    const [result] = await this.pool.query(text, params);
    return result;
  }

  /** For what Vitess does not pass on, such as triggers and the process list. Rows of all servers come as one list. */
  async sqlOnEach(text, params = []) {
    return (
      await Promise.all(this.primaries.map(async (pool) => (await pool.query(text, params))[0]))
    ).flat();
  }

  /** Nobody can read these tables while `act` runs. */
  async whileTablesAreLocked(tables, act) {
    const connections = await Promise.all(this.primaries.map((pool) => pool.getConnection()));
    const locks = tables.map((table) => `${table} WRITE`).join();
    try {
      for (const connection of connections) await connection.query(`LOCK TABLES ${locks}`);
      return await act();
    } finally {
      for (const connection of connections) connection.destroy();
    }
  }

  private async openMysql(own, migrate) {
    const { url, primaryUrls } = await (IS_ON_VITESS
      ? this.newKeyspace(own, migrate)
      : this.newDatabase(own, migrate));
    this.env.MYSQL_URL = url;
    this.pool = poolOf(url);
    this.primaries = primaryUrls?.map(poolOf) ?? [this.pool];
  }

  private async newDatabase(own, migrate) {
    if (own) this.mysqlServer = await startMysql(this.directory.join('mysql'), own === true ? {} : own);
    return { url: await createDatabase(this.mysqlServer?.url ?? process.env.TEST_MYSQL_URL, { migrate }) };
  }

  private async newKeyspace(own, migrate) {
    if (!own && migrate && (sharedVitess.user ??= this) === this) return emptiedVitess();
    this.vitess = await startVitess(this.directory.join('vitess'), { migrate });
    this.mysqlServer = Object.assign(this.vitess.vtgate, { port: this.vitess.port });
    return addressesOf(this.vitess);
  }

  private async openRedis(own) {
    if (own) this.redisServer = await startRedis(this.directory.join('redis'), own === true ? {} : own);
    this.env.REDIS_URL = this.redisServer?.url ?? process.env.TEST_REDIS_URL;
    this.redis = new Redis(this.env.REDIS_URL, { retryStrategy: () => 100, maxRetriesPerRequest: 100 });
    // Commands still fail with their own errors; this only quiets reconnecting to a killed server.
    this.redis.on('error', () => {});
  }
}

function poolOf(uri) {
  const pool = createPool({ uri, timezone: 'Z', decimalNumbers: true, typeCast: bytesAsText });
  pool.on('connection', (connection) => SESSION.forEach((setting) => connection.query(setting, () => {})));
  return pool;
}

function bytesAsText(_field, next) {
  const value = next();
  return Buffer.isBuffer(value) ? value.toString() : value;
}
