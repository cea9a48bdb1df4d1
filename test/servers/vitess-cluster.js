const { execFile } = require('node:child_process');
const { chmod, mkdir } = require('node:fs/promises');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { findProgram, freePort, newSecret } = require('../../dist/src/cli/local');
const { SEQUENCE_VSCHEMA, sequenceKeyspaceOf } = require('../../dist/src/platform/database/vschema');
const { TemporaryDirectory } = require('./temporary-directory');
const { VitessProgram } = require('./vitess-program');
const { VitessTablet } = require('./vitess-tablet');

const KEYSPACE = 'qiang';
/** By their number. */
const RANGES = { 2: ['-80', '80-'], 4: ['-40', '40-80', '80-c0', 'c0-'] };
const SHARDS = RANGES[process.env.QIANG_SHARDS ?? 2];
if (!SHARDS) throw new Error('QIANG_SHARDS must be 2 or 4.');
const CELL = 'local';
const WAIT_MS = 300_000;
const POLL_MS = 200;

/**
 * etcd, vtctld, vtgate, VTOrc and the `SHARDS` on loopback, with Qiang's VSchema and no tables yet. Each shard has a
 * primary and `replicas` semi-synchronous replicas, and the sequence has a lone primary. Unless `isThrifty` is false,
 * its servers are set to share a small machine. Other options are those of a `MysqlServer`.
 */
class VitessCluster {
  // Replication takes no longer one.
  password = newSecret().slice(0, 32);
  tablets = [];
  /** A tablet may run as another user, who must reach the socket of its MySQL and no more. */
  #sockets = new TemporaryDirectory();

  constructor({ directory, replicas = 1, port, isThrifty = true, ...sizes }) {
    Object.assign(this, { directory, replicas, port, isThrifty, sizes });
  }

  get url() {
    return `mysql://qiang:${this.password}@127.0.0.1:${this.port}/${KEYSPACE}`;
  }

  get programs() {
    const own = [
      this.vtgate,
      this.vtorc,
      this.vtctld,
      this.etcd,
      ...this.tablets.map(({ vttablet }) => vttablet),
    ];
    return own.filter(Boolean);
  }

  get logs() {
    return this.programs.map(({ logs }) => logs).join('');
  }

  async start() {
    await chmod(this.#sockets.path, 0o711);
    await mkdir(this.directory, { recursive: true });
    await this.#startTopology();
    const sequence = sequenceKeyspaceOf(KEYSPACE);
    await this.command('CreateKeyspace', '--durability-policy=semi_sync', KEYSPACE);
    await this.command('CreateKeyspace', sequence);
    await Promise.all([...SHARDS.map((shard) => this.addShard(shard)), this.#startShard(sequence, '0', 0)]);
    await this.command('ApplyVSchema', `--vschema=${JSON.stringify(SEQUENCE_VSCHEMA)}`, sequence);
    const main = require.resolve('../../dist/src/main.js');
    const { stdout } = await promisify(execFile)(process.execPath, [main, 'vschema', '--keyspace', KEYSPACE]);
    await this.command('ApplyVSchema', `--vschema=${stdout}`, KEYSPACE);
    await Promise.all([this.#startVtorc(), this.#startVtgate()]);
    return this;
  }

  async kill() {
    await Promise.all([...this.programs, ...this.tablets].map((each) => each.kill()));
    await this.#sockets.remove();
  }

  /** Runs `vtctldclient`, and returns what it printed. */
  async command(...args) {
    const server = `--server=127.0.0.1:${this.vtctld.flags['grpc-port']}`;
    return (
      await promisify(execFile)(findProgram('vtctldclient'), [server, ...args], { maxBuffer: Infinity })
    ).stdout;
  }

  async primaryOf(shard) {
    const { uid } = JSON.parse(await this.command('GetShard', `${KEYSPACE}/${shard}`)).shard.primary_alias;
    return this.tablets.find(({ alias }) => alias === `${CELL}-${uid}`);
  }

  promote({ keyspace, shard, alias }) {
    return this.command('PlannedReparentShard', `${keyspace}/${shard}`, `--new-primary=${alias}`);
  }

  /** One that overlaps others serves nothing until a `Reshard` has moved the rows. */
  addShard(shard) {
    return this.#startShard(KEYSPACE, shard, this.replicas);
  }

  /** Puts a tablet in front of a MySQL that runs by itself, as the one shard of a keyspace. */
  async adopt(mysql, keyspace) {
    await this.command('CreateKeyspace', keyspace);
    const { alias } = await this.#startTablet({ keyspace, shard: '0', mysql });
    await this.until('the tablet to serve', () =>
      this.command('TabletExternallyReparented', alias).then(() => true),
    );
  }

  /** Repeats `look` until it finds something. A failure means "not yet". */
  async until(what, look) {
    let failure;
    for (
      const deadlineMs = performance.now() + WAIT_MS;
      performance.now() < deadlineMs;
      await sleep(POLL_MS)
    ) {
      const found = await look().catch((error) => void (failure = error));
      if (found) return found;
    }
    throw new Error(`Waited in vain for ${what}.`, { cause: failure });
  }

  async #startTopology() {
    const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const flags = {
      'data-dir': join(this.directory, 'etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    };
    this.topology = new URL(client).host;
    this.etcd = this.#program('etcd', flags, /ready to serve client requests/);
    await this.etcd.start();
    this.vtctld = this.#program('vtctld', {
      ...(await this.#serverFlags()),
      'grpc-port': await freePort(),
      'service-map': 'grpc-vtctld',
    });
    await this.vtctld.start();
    await this.command('AddCellInfo', `--root=/vitess/${CELL}`, `--server-address=${this.topology}`, CELL);
  }

  async #startShard(keyspace, shard, replicas) {
    const [first] = await Promise.all(
      Array.from({ length: 1 + replicas }, () => this.#startTablet({ keyspace, shard })),
    );
    await this.until(`a primary of ${shard}`, () => this.promote(first).then(() => true));
  }

  #startTablet(options) {
    const uid = 1 + this.tablets.length;
    const directory = join(this.directory, String(uid));
    const tablet = new VitessTablet({
      ...this.sizes,
      ...options,
      isThrifty: this.isThrifty,
      uid,
      directory,
      socket: this.#sockets.join(`${uid}.sock`),
      password: this.password,
    });
    this.tablets.push(tablet);
    return tablet.start(() => this.#serverFlags());
  }

  async #startVtorc() {
    this.vtorc = this.#program('vtorc', {
      ...(await this.#commonFlags()),
      cell: CELL,
      'clusters-to-watch': [KEYSPACE, sequenceKeyspaceOf(KEYSPACE)],
      'instance-poll-time': '1s',
      'topo-information-refresh-duration': '3s',
      'wait-replicas-timeout': '10s',
    });
    await this.vtorc.start();
  }

  async #startVtgate() {
    this.port ??= await freePort();
    const users = { qiang: [{ Password: this.password, UserData: 'qiang' }] };
    this.vtgate = this.#program('vtgate', {
      ...(await this.#commonFlags()),
      cell: CELL,
      'cells-to-watch': CELL,
      'tablet-refresh-interval': '5s',
      'tablet-types-to-wait': 'PRIMARY',
      'mysql-server-bind-address': '127.0.0.1',
      'mysql-server-port': this.port,
      'mysql-auth-server-static-string': JSON.stringify(users),
      'transaction-mode': 'TWOPC',
      'grpc-max-message-size': 2 ** 27,
    });
    await this.vtgate.start();
  }

  #program(name, flags, ready) {
    return new VitessProgram(name, flags, { ready, directory: this.directory, isThrifty: this.isThrifty });
  }

  async #serverFlags() {
    return {
      ...(await this.#commonFlags()),
      'grpc-bind-address': '127.0.0.1',
      'grpc-max-message-size': 2 ** 27,
    };
  }

  async #commonFlags() {
    return {
      'topo-implementation': 'etcd2',
      'topo-global-server-address': this.topology,
      'topo-global-root': '/vitess/global',
      'bind-address': '127.0.0.1',
      port: await freePort(),
      'log-format': 'text',
      'config-file-not-found-handling': 'ignore',
    };
  }
}

module.exports = { KEYSPACE, RANGES, SHARDS, VitessCluster };
