const { randomUUID } = require('node:crypto');
const { join } = require('node:path');
const { createPool } = require('mysql2/promise');
const { QiangProcess } = require('../dist/src/cli/local');
const { migrate } = require('../dist/src/cli/migrate');
const { loadSettings } = require('../dist/src/platform');
const { BaselineProcess } = require('./baselines/process');
const { cpuMicroseconds, memoryMb } = require('./meter');

const ROLES = { all: ['all'], split: ['api', 'worker'] };

/** One scenario's world: an empty database, an empty Redis and new processes, so that order does not matter. */
class Stage {
  /** The Node processes under test. The first one takes the requests. */
  processes = [];

  constructor(rig, name) {
    this.rig = rig;
    this.name = name;
    this.options = rig.options;
    this.users = rig.users;
    this.redis = rig.redis;
    this.env = {
      ...Object.fromEntries(rig.options.set.map((pair) => pair.split(/=(.*)/s, 2))),
      ...rig.secrets,
      MYSQL_URL: rig.mysqlServer.url,
      REDIS_URL: rig.redisServer.url,
    };
  }

  async open() {
    this.mysql = createPool({ uri: this.env.MYSQL_URL, timezone: 'Z', decimalNumbers: true });
    await this.rig.mysql.query('DROP DATABASE qiang');
    await this.rig.mysql.query('CREATE DATABASE qiang');
    await this.redis.flushall();
    this.users.rewind();
    await migrate(loadSettings(this.env));
    await this.startQiang();
  }

  async close() {
    await this.replaceProcesses([]);
    await this.mysql.end();
  }

  get url() {
    return this.processes[0].url;
  }

  get isQiang() {
    return this.processes[0] instanceof QiangProcess;
  }

  get logs() {
    return this.processes.map(({ logs }) => logs).join('');
  }

  /** A fixed size of a scenario, under `--scale`. */
  scaled(size) {
    return Math.ceil(size * this.options.scale);
  }

  /** New processes have a new peak of memory, so this also separates a scenario from its preparation. */
  startQiang() {
    const start = (role) => new QiangProcess({ role, env: this.env, nodeArgs: this.profilerArgs(role) });
    return this.replaceProcesses(ROLES[this.options.topology].map(start));
  }

  /** Stops Qiang, and runs programs from baselines/ in its place. */
  startBaseline(...programs) {
    return this.replaceProcesses(programs.map((program) => new BaselineProcess(program, this.env)));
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
      isQiang: this.isQiang,
    };
  }

  memoryMb(field) {
    return Math.max(...this.processes.map(({ pid }) => memoryMb(pid, field)));
  }

  /** The baselines write Qiang's tables, so they face the same audit. */
  async audit() {
    if (!this.isQiang) await this.replaceProcesses([new QiangProcess({ role: 'api', env: this.env })]);
    return this.admin('GET', '/audit');
  }

  cpuUs() {
    return {
      node: this.processes.reduce((total, { pid }) => total + cpuMicroseconds(pid), 0),
      redis: cpuMicroseconds(this.rig.redisServer.pid),
      mysql: cpuMicroseconds(this.rig.mysqlServer.pid),
    };
  }

  profilerArgs(role) {
    if (!this.options.profile) return [];
    const directory = join('.data', 'profiles');
    return ['--cpu-prof', `--cpu-prof-dir=${directory}`, `--cpu-prof-name=${this.name}-${role}.cpuprofile`];
  }

  async replaceProcesses(processes) {
    await Promise.all(this.processes.map((process) => process.stop()));
    this.processes = processes;
    await Promise.all(processes.map((process) => process.start()));
  }
}

module.exports = { Stage };
