const { appendFileSync } = require('node:fs');
const { createPool } = require('mysql2/promise');
const local = require('../test/servers');
const { CuttingProxy } = require('./faults/cutting-proxy');
const { RedisLink } = require('./faults/redis-link');
const { Providers } = require('./providers');
const { ReplicatedMysql } = require('./replicated-mysql');
const { until } = require('./until');
const { VitessMysql } = require('./vitess-mysql');

const RESTART_TIMEOUT_MS = 60_000;
const QUERY_TIMEOUT_MS = 15_000;
const HEALTH_TIMEOUT_MS = 1_200;

const MYSQL_KINDS = {
  single: (options) => new local.MysqlServer(options),
  'semi-synchronous': (options) => new ReplicatedMysql({ ...options, isSemiSynchronous: true }),
  asynchronous: (options) => new ReplicatedMysql({ ...options, isSemiSynchronous: false }),
  vitess: (options) => new VitessMysql(options),
};

/** The deployment under test: MySQL behind a proxy, a Sentinel group, two API processes and two workers. */
class Stage {
  apis = [];
  workers = [];
  providers = new Providers();
  #names = new Map();
  #up = new Set();

  constructor(directory, history, { mysql }) {
    this.mysqlKind = mysql;
    this.directory = directory;
    this.history = history;
  }

  async start() {
    const isVitess = this.mysqlKind === 'vitess';
    local.installPrograms('redis', ...(isVitess ? ['mysql', 'etcd', 'vitess'] : ['database']));
    this.mysql = MYSQL_KINDS[this.mysqlKind]({ directory: this.directory.join('mysql'), bufferPoolMb: 512 });
    this.#names.set(this.mysql, 'mysql');
    this.redis = new local.SentinelGroup({ directory: this.directory.join('redis') });
    await Promise.all([this.bringUp(this.mysql), this.redis.start()]);
    this.proxy = await new CuttingProxy().start(this.mysql.port);
    this.redisLink = await new RedisLink().start(this.redis);
    this.pool = createPool({
      uri: this.mysql.url,
      timezone: 'Z',
      decimalNumbers: true,
      typeCast: bytesAsText,
    });
    // A tablet does not notice that the vtgate of a transaction has died, and would keep a held row locked.
    if (isVitess)
      this.pool.on('connection', (each) => each.query('SET transaction_timeout = 5000', () => {}));
    this.env = {
      ...this.redis.env,
      ...(await this.providers.start()),
      MYSQL_URL: Object.assign(new URL(this.mysql.url), { port: this.proxy.port }).href,
      JWT_SECRET: local.newSecret(),
      ADMIN_TOKEN: local.newSecret(),
      DRAND_URL: 'off',
    };
    const { code, stderr } = await local.runQiang(['migrate'], this.env);
    if (code !== 0) throw new Error(`The migrations failed:\n${stderr}`);
    const overLink = { REDIS_URL: this.redisLink.reroute(this.env.REDIS_URL) };
    for (const number of [1, 2]) {
      this.apis.push(await this.#newProcess('api', number, number === 1 ? overLink : {}));
      this.workers.push(await this.#newProcess('worker', number));
    }
    await Promise.all([...this.apis, ...this.workers].map((server) => this.bringUp(server)));
  }

  async stop() {
    await Promise.all([...this.apis, ...this.workers].map((server) => this.takeDown(server)));
    await this.pool?.end();
    await Promise.all([this.proxy?.stop(), this.redisLink?.stop(), this.providers.stop()]);
    await Promise.all([this.mysql && this.takeDown(this.mysql), this.redis?.kill()]);
    await this.mysql?.remove?.();
  }

  /** A frozen process is still among them, as it would be for a load balancer. */
  ports = () => this.apis.filter((api) => this.#up.has(api)).map(({ url }) => Number(new URL(url).port));

  /** It tries again, since vtgate finds a new primary a moment after the fault has ended. */
  query = async (sql, params) => {
    let failure;
    const result = await until(QUERY_TIMEOUT_MS, () =>
      this.pool.query(sql, params).catch((error) => void (failure = error)),
    );
    if (!result) throw failure;
    return result[0];
  };

  healthOf({ url }) {
    return fetch(`${url}/health/ready`, { signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) })
      .then((response) => response.json())
      .catch(() => ({ status: 'no answer' }));
  }

  /** Tries again as a supervisor would, because Qiang does not start while MySQL is away. */
  async bringUp(server) {
    const name = this.#names.get(server);
    let failure;
    const start = () =>
      (server === this.mysql || this.#up.has(this.mysql)) &&
      server.start().catch((error) => void (failure = error));
    if (!(await until(RESTART_TIMEOUT_MS, start)))
      throw new Error(`${name} did not start:\n${server.logs}`, { cause: failure });
    this.#up.add(server);
    server.exited.then((exit) => {
      appendFileSync(this.directory.join(`${name}.log`), server.logs);
      if (this.#up.delete(server))
        this.history.add({ op: 'crash', what: `${name} ended by itself (${exit})` });
    });
  }

  takeDown(server) {
    this.#up.delete(server);
    return server.kill();
  }

  async #newProcess(role, number, env) {
    const server = new local.QiangProcess({
      role,
      env: { ...this.env, ...env, PORT: String(await local.freePort()) },
    });
    this.#names.set(server, `${role}-${number}`);
    return server;
  }
}

function bytesAsText(field, next) {
  return field.type === 'VAR_STRING' ? field.string('utf8') : next();
}

module.exports = { MYSQL_KINDS, Stage };
