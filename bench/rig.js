const { mkdirSync } = require('node:fs');
const { availableParallelism, cpus } = require('node:os');
const { resolve } = require('node:path');
const { Redis } = require('ioredis');
const { createPool } = require('mysql2/promise');
require('../dist/src/features');
const { applyMigrations } = require('../dist/src/platform/database/migrator');
const local = require('../test/servers');
const { Users } = require('./load/users');
const { MeteredVitess } = require('./vitess');

/** What all scenarios of a run share: the servers, the secrets and the users' tokens. */
class Rig {
  secrets = { JWT_SECRET: local.newSecret(), ADMIN_TOKEN: local.newSecret() };

  constructor(options) {
    this.options = options;
  }

  async start() {
    const isVitess = this.options.mysql === 'vitess';
    local.installPrograms('redis', 'wrk', ...(isVitess ? ['mysql', 'etcd', 'vitess'] : ['database']));
    // Not in the system's temporary directory, which may be in memory, where a flush to disk is free.
    mkdirSync('.data', { recursive: true, mode: 0o700 });
    this.directory = new local.TemporaryDirectory(resolve('.data'));
    const mysql = { directory: this.directory.join('mysql'), bufferPoolMb: 2048, redoLogMb: 1024 };
    if (isVitess) this.vitess = new MeteredVitess({ ...mysql, bufferPoolMb: 1024, redoLogMb: 512 });
    this.mysqlServer = await (this.vitess ?? new local.MysqlServer(mysql)).start();
    if (isVitess) await applyMigrations({ mysqlUrl: this.vitess.url });
    this.redisServer = await new local.RedisServer({ directory: this.directory.join('redis') }).start();
    this.mysql = createPool({ uri: this.mysqlServer.url, timezone: 'Z', decimalNumbers: true });
    this.redis = new Redis(this.redisServer.url);
    this.users = new Users(this.directory.join('tokens'), this.secrets.JWT_SECRET);
    return this;
  }

  async stop() {
    this.redis.disconnect();
    await this.mysql.end();
    await Promise.all([this.mysqlServer.kill(), this.redisServer.kill()]);
    await this.directory.remove();
  }

  async emptyDatabase() {
    if (this.vitess) return this.vitess.empty(this.mysql);
    await this.mysql.query('DROP DATABASE qiang');
    await this.mysql.query('CREATE DATABASE qiang');
  }

  /** The conditions of the run, as the servers themselves report them. */
  async describe() {
    const [[mysql]] = await this.mysql.query(
      `SELECT VERSION() AS version, @@innodb_flush_log_at_trx_commit AS flush, @@log_bin AS binlog,
        @@sync_binlog AS sync`,
    );
    const [, redis] = /redis_version:(\S+)/.exec(await this.redis.info('server'));
    const { connections, seconds, warmUp, topology, scale, set, against } = this.options;
    return [
      `${availableParallelism()} cores of ${cpus()[0].model}, shared by everything`,
      `Node ${process.versions.node}, Redis ${redis}, MySQL ${mysql.version} ` +
        `(innodb_flush_log_at_trx_commit=${mysql.flush}, log_bin=${mysql.binlog}, sync_binlog=${mysql.sync})`,
      `${connections} connections, ${seconds} s after ${warmUp} s of warm-up, topology ${topology}, scale ${scale}`,
      ...(against ? [`against commit ${against}`] : []),
      ...set,
    ].join('\n');
  }
}

module.exports = { Rig };
