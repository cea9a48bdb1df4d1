const { randomUUID } = require('node:crypto');
const { join } = require('node:path');
const { createPool } = require('mysql2/promise');
const { BaselineProcess } = require('./baselines/process');
const { DelayProxy } = require('./distance/process');
const { cpuMicroseconds, memoryMb } = require('./meter');

const TOPOLOGIES = {
  all: { roles: ['all'] },
  split: { roles: ['api', 'worker'] },
  distant: { roles: ['api', 'api', 'api', 'api', 'worker'], mysqlRoundTripMs: 2 },
  // With no worker it is idle, so it can stay up beside a baseline, to make its subjects and to audit it.
  baseline: { roles: ['api'] },
};

const startAll = (processes) => Promise.all(processes.map((process) => process.start()));
const stopAll = (processes) => Promise.all(processes.map((process) => process.stop()));

function acrossShare(before, after) {
  const across = after.across - before.across;
  return across / Math.max(across + after.single - before.single, 1);
}

/** One run's world: an empty database, an empty Redis and new processes, so that order does not matter. */
class Stage {
  qiang = [];
  baselines = [];

  constructor(rig, { label, build, topology = rig.options.topology }) {
    this.rig = rig;
    this.label = label;
    this.build = build;
    this.topology = TOPOLOGIES[topology];
    this.options = rig.options;
    this.users = rig.users;
    this.redis = rig.redis;
    this.env = {
      ...build.env,
      ...Object.fromEntries(rig.options.set.map((pair) => pair.split(/=(.*)/s, 2))),
      ...rig.secrets,
      MYSQL_URL: rig.mysqlServer.url,
      REDIS_URL: rig.redisServer.url,
    };
  }

  async open() {
    this.mysql = createPool({ uri: this.env.MYSQL_URL, timezone: 'Z', decimalNumbers: true });
    await this.rig.emptyDatabase();
    await this.redis.flushall();
    this.users.rewind();
    await this.build.migrate(this.env);
    const { mysqlRoundTripMs } = this.topology;
    if (mysqlRoundTripMs) {
      this.proxy = new DelayProxy(this.env.MYSQL_URL, mysqlRoundTripMs);
      this.env.MYSQL_URL = (await this.proxy.start()).url;
    }
    await this.startQiang();
  }

  /** The audit is over and the data is thrown away, so only a profile needs a process to end in good order. */
  async close() {
    const end = (process) => (this.options.profile ? process.stop() : process.kill());
    await Promise.all([...this.qiang, ...this.baselines].map(end));
    await this.proxy?.kill();
    await this.mysql.end();
  }

  get isQiang() {
    return this.baselines.length === 0;
  }

  /** The Node processes under test. */
  get processes() {
    return this.isQiang ? this.qiang : this.baselines;
  }

  /** Where the load goes. */
  get urls() {
    if (!this.isQiang) return [this.baselines[0].url];
    return this.qiang.filter(({ role }) => role !== 'worker').map(({ url }) => url);
  }

  get url() {
    return this.urls[0];
  }

  get logs() {
    return this.processes.map(({ logs }) => logs).join('');
  }

  /** A fixed size of a scenario, under `--scale`. */
  scaled(size) {
    return Math.ceil(size * this.options.scale);
  }

  /** New processes have a new peak of memory, so this also separates a scenario from its preparation. */
  async startQiang() {
    await stopAll(this.qiang);
    this.qiang = this.topology.roles.map((role, index) =>
      this.build.newProcess({ role, env: this.env, nodeArgs: this.profilerArgs(`${role}-${index}`) }),
    );
    await startAll(this.qiang);
  }

  /** Runs programs from baselines/, which take the load in Qiang's place. */
  async startBaseline(...programs) {
    this.baselines = programs.map((program) => new BaselineProcess(program, this.env));
    await startAll(this.baselines);
  }

  async sql(text, params) {
    const [result] = await this.mysql.query(text, params);
    return result;
  }

  async count(rows, params) {
    const [{ count }] = await this.sql(`SELECT COUNT(*) AS count FROM ${rows}`, params);
    return count;
  }

  /** One request, with its outcome. */
  async call(token, method, path, body, headers) {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        'idempotency-key': randomUUID(),
        ...headers,
      },
      body: JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  }

  /** An operator's request that has to succeed. */
  async admin(method, path, fields) {
    const { status, body } = await this.call(this.env.ADMIN_TOKEN, method, `/v1/admin${path}`, fields);
    if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** Runs `work`, and adds what it cost to its result. */
  async meter(work) {
    const commitsBefore = await this.rig.vitess?.commits();
    const before = this.cpuUs();
    const startedMs = performance.now();
    const result = await work();
    const seconds = (performance.now() - startedMs) / 1000;
    const cpuUs = Object.entries(this.cpuUs()).map(([part, us]) => [part, us - before[part]]);
    return {
      ...result,
      seconds,
      cpuUs: Object.fromEntries(cpuUs),
      peakMb: this.memoryMb('VmHWM'),
      ...(commitsBefore && { acrossShare: acrossShare(commitsBefore, await this.rig.vitess.commits()) }),
      isQiang: this.isQiang,
    };
  }

  memoryMb(field) {
    return Math.max(...this.processes.map(({ pid }) => memoryMb(pid, field)));
  }

  /** The baselines write Qiang's tables, so they face the same audit. */
  async audit() {
    await stopAll(this.baselines);
    this.baselines = [];
    return this.admin('GET', '/audit');
  }

  cpuUs() {
    return {
      node: this.processes.reduce((total, { pid }) => total + cpuMicroseconds(pid), 0),
      redis: cpuMicroseconds(this.rig.redisServer.pid),
      ...(this.rig.vitess?.cpuUs() ?? { mysql: cpuMicroseconds(this.rig.mysqlServer.pid) }),
      proxy: this.proxy ? cpuMicroseconds(this.proxy.pid) : 0,
    };
  }

  profilerArgs(name) {
    if (!this.options.profile) return [];
    const directory = join('.data', 'profiles');
    return ['--cpu-prof', `--cpu-prof-dir=${directory}`, `--cpu-prof-name=${this.label}-${name}.cpuprofile`];
  }
}

module.exports = { Stage };
