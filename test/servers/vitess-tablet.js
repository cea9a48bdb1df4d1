const { mkdir } = require('node:fs/promises');
const { freePort, MysqlServer } = require('../../dist/src/cli/local');
const { askMysql } = require('./replication');
const { VitessProgram } = require('./vitess-program');

/** What a server needs so that Vitess can read its changes. */
const REPLICATING = ['--gtid-mode=ON', '--enforce-gtid-consistency=ON'];

const MANAGED = [
  ...REPLICATING,
  '--read-only',
  '--skip-replica-start',
  '--relay-log=relay',
  '--relay-log-recovery=ON',
  '--replica-net-timeout=8',
  '--performance-schema=ON',
  '--performance-schema-instrument=%=OFF',

  '--plugin-load=semisync_source.so;semisync_replica.so;mysql_clone.so',
  // A primary that has no replica waits, and never confirms a commit alone.
  '--rpl-semi-sync-source-timeout=1000000000000000000',
  '--rpl-semi-sync-source-wait-no-replica=ON',
];

/** What Qiang needs of every tablet. `docs/operations/vitess.md` says why. */
const FLAGS = {
  'twopc-abandon-age': '3s',
  'queryserver-config-transaction-timeout': '10m',
  'queryserver-config-query-timeout': '10m',
  'queryserver-config-olap-transaction-timeout': '10s',
  'queryserver-config-transaction-cap': 150,
  'queryserver-config-pool-size': 40,
  'queryserver-config-max-result-size': 300_000,
};

/** Threads that spin or wait on each other take the cores from the other servers of a cluster on one machine. */
const THRIFTY = [
  '--innodb-log-writer-threads=OFF',
  '--innodb-spin-wait-delay=0',
  '--replica-parallel-workers=1',
];

const USERS = ['app', 'appdebug', 'allprivs', 'dba', 'filtered', 'repl'];

/** A vttablet and the MySQL under it. */
class VitessTablet {
  /** With `mysql`, the tablet stands in front of that server and does not manage it. */
  constructor({ uid, keyspace, shard, directory, socket, mysql, password, isThrifty, ...sizes }) {
    Object.assign(this, {
      isThrifty,
      keyspace,
      shard,
      directory,
      socket,
      alias: `local-${uid}`,
      isManaged: !mysql,
    });

    this.mysql =
      mysql ??
      new MysqlServer({
        ...sizes,
        directory,
        password,
        args: [`--server-id=${uid}`, `--socket=${socket}`, ...MANAGED, ...(isThrifty ? THRIFTY : [])],
      });
  }

  async start(commonFlags) {
    if (this.isManaged) await this.#startMysql();
    const credentials = USERS.flatMap((user) => [
      [`db-${user}-user`, 'qiang'],
      [`db-${user}-password`, this.mysql.password],
    ]);
    const flags = {
      ...(await commonFlags()),
      ...FLAGS,
      ...Object.fromEntries(credentials),
      // Vitess prepares a commit only over a socket.
      ...(this.isManaged
        ? { 'db-socket': this.socket, 'db-port': this.mysql.port }
        : {
            unmanaged: true,
            'db-host': '127.0.0.1',
            'db-port': this.mysql.port,
            'init-db-name-override': 'qiang',
          }),
      'grpc-port': await freePort(),
      'service-map': 'grpc-queryservice,grpc-tabletmanager,grpc-updatestream',
      'tablet-path': this.alias,
      'tablet-hostname': '127.0.0.1',
      'init-keyspace': this.keyspace,
      'init-shard': this.shard,
      'init-tablet-type': 'replica',
      'health-check-interval': '1s',
    };
    await mkdir(this.directory, { recursive: true });
    this.vttablet = new VitessProgram('vttablet', flags, {
      directory: this.directory,
      isThrifty: this.isThrifty,
    });
    await this.vttablet.start();
    return this;
  }

  kill() {
    return Promise.all([this.vttablet?.kill(), this.isManaged && this.mysql.kill()]);
  }

  /** Asks its MySQL, past Vitess. */
  sql(statements, values) {
    return askMysql(this.mysql, statements, values);
  }

  async #startMysql() {
    await this.mysql.start();
    await this.sql(
      `SET sql_log_bin = 0; CREATE USER IF NOT EXISTS qiang@localhost IDENTIFIED BY ?;
       GRANT ALL ON *.* TO qiang@localhost WITH GRANT OPTION`,
      [this.mysql.password],
    );
  }
}

module.exports = { REPLICATING, VitessTablet };
