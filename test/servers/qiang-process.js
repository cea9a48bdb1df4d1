const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { ManagedProcess } = require('../../dist/src/cli/local');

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
    const { role, env, args = [], nodeArgs = [], checkout } = this.options;
    const [line] = await this.launch({
      program: process.execPath,
      args: [...nodeArgs, ...mainIn(checkout), 'serve', '--role', role, ...args],
      env: isolated({ PORT: '0', ...env }),
      ready: /^\{.*"msg":"listening".*\n/m,
    });
    this.url = JSON.parse(line).url;
    return this;
  }
}

/** Runs a `qiang` command to its end. A failure is a result like any other. */
function runQiang(args, env, { cwd, checkout } = {}) {
  return new Promise((resolve) => {
    const options = { env: isolated(env), cwd, timeout: COMMAND_TIMEOUT_MS };
    const child = execFile(
      process.execPath,
      [...mainIn(checkout), ...args],
      options,
      (_error, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** Node's arguments for running a build. Only a run of the tests has a load cache, and only for this checkout. */
function mainIn(checkout) {
  const main = join(checkout ?? join(__dirname, '../..'), 'dist/src/main.js');
  return process.env.TEST_LOAD_CACHE && !checkout
    ? ['--require', require.resolve('./load-cache'), main]
    : [main];
}

/** Settings in the caller's shell, such as a real `WEBHOOK_URL`, must not reach a throw-away Qiang. */
function isolated(env) {
  return { PATH: process.env.PATH, TEST_LOAD_CACHE: process.env.TEST_LOAD_CACHE, ...env };
}

module.exports = { QiangProcess, runQiang };
