const { appendFileSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { join } = require('node:path');
const { findProgram, ManagedProcess } = require('../../dist/src/cli/local');

/** With their small heaps they would spend much of their time collecting garbage. */
const ENV = { ...process.env, GOGC: '400' };
/** With a thread for each core, they would spend much of it waking each other. */
const THRIFTY_ENV = { ...ENV, GOMAXPROCS: String(Math.ceil(availableParallelism() / 2)) };
const NOBODY = 65_534;

/** etcd or one of Vitess's servers. `flags` are by their names. When it ends, its log is kept in `directory`. */
class VitessProgram extends ManagedProcess {
  constructor(name, flags, { ready = /Not listening on socket file/, directory, isThrifty }) {
    super();
    Object.assign(this, { name, flags, ready, logPath: join(directory, `${name}.log`) });
    this.env = isThrifty ? THRIFTY_ENV : ENV;
  }

  async start() {
    const args = Object.entries(this.flags).map(([flag, value]) => `--${flag}=${value}`);
    // Vitess's servers do not run as root.
    const uid = this.name !== 'etcd' && process.getuid() === 0 ? NOBODY : undefined;
    await this.launch({ program: findProgram(this.name), args, uid, env: this.env, ready: this.ready });
    this.exited.then(() => appendFileSync(this.logPath, this.logs));
    return this;
  }

  /** Its counters. */
  async variables() {
    return (await fetch(`http://127.0.0.1:${this.flags.port}/debug/vars`)).json();
  }
}

module.exports = { VitessProgram };
