const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { ManagedProcess } = require('../../dist/src/cli/local');

const mainIn = (checkout = join(__dirname, '../..')) => join(checkout, 'dist/src/main.js');
const preloading = (...files) => files.flatMap((file) => ['--require', require.resolve(file)]);
/** A process that answers fewer than about 10,000 requests spends more on optimising its code than that saves. */
const THRIFT = [
  '--no-opt',
  '--min-semi-space-size=32',
  ...preloading('./load-cache', './shared-ticks', './short-rests'),
];
const COMMAND_TIMEOUT_MS = 120_000;

/**
 * `qiang serve` as a child process. `env` has its settings, and unless they name a `PORT`, each start takes a new one.
 * `args` are more arguments for the command, and `checkout` is the directory of another build.
 */
class QiangProcess extends ManagedProcess {
  url = '';

  constructor(options) {
    super();
    this.options = options;
  }

  get role() {
    return this.options.role;
  }

  async start() {
    const { role, env, args = [], nodeArgs = [], checkout, hurried } = this.options;
    const ticks = hurried ? preloading('./extra-ticks') : [];
    const [line] = await this.launch({
      program: process.execPath,
      args: [...nodeArgs, ...ticks, ...qiangArgs(checkout), 'serve', '--role', role, ...args],
      env: isolated({ PORT: '0', ...env }),
      ready: /^\{.*"msg":"listening".*\n/m,
    });
    this.url = JSON.parse(line).url;
    return this;
  }

  /** Runs the cron jobs of a process that was started as `hurried` now, without waiting for their end. */
  tick() {
    this.signalGroup('SIGURG');
  }
}

/** Runs a `qiang` command to its end. A failure is a result like any other. */
function runQiang(args, env, { cwd, checkout } = {}) {
  return new Promise((resolve) => {
    const options = { env: isolated(env), cwd, timeout: COMMAND_TIMEOUT_MS };
    const child = execFile(
      process.execPath,
      [...qiangArgs(checkout), ...args],
      options,
      (_error, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** What Node takes to run `qiang`. Only a run of the tests has the savings, and only for this checkout. */
function qiangArgs(checkout) {
  const isThrifty = process.env.TEST_LOAD_CACHE && !checkout;
  return [...(isThrifty ? THRIFT : []), mainIn(checkout)];
}

/** Settings in the caller's shell, such as a real `WEBHOOK_URL`, must not reach a throw-away Qiang. */
function isolated(env) {
  return { PATH: process.env.PATH, TEST_LOAD_CACHE: process.env.TEST_LOAD_CACHE, ...env };
}

module.exports = { QiangProcess, qiangArgs, runQiang };
