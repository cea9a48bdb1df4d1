// The builds of Qiang that a run measures. Each brings its own migrations and starts its own processes.
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { builtCheckout } = require('../scripts/checkout');
const { QiangProcess, runQiang } = require('../test/servers');

function buildIn(checkout) {
  // By its command, because two builds that share their dependencies cannot be loaded into one process.
  async function migrate(env) {
    const { code, stderr } = await runQiang(['migrate'], env, { checkout });
    if (code !== 0) throw new Error(`qiang migrate failed: ${stderr}`);
  }
  // A build from before this refusal makes raffles with no setting, and would not start with `off`.
  const needsDrand = readFileSync(join(checkout, 'openapi.json'), 'utf8').includes('beacon_required');
  const env = needsDrand ? { DRAND_URL: 'off' } : {};
  return { env, migrate, newProcess: (options) => new QiangProcess({ ...options, checkout }) };
}

const ourBuild = buildIn(join(__dirname, '..'));

/** Its `commit` is the short hash, whatever name it was asked for by. */
async function otherBuild(name) {
  const directory = await builtCheckout(name);
  return { ...buildIn(directory), commit: basename(directory).slice(0, 7) };
}

module.exports = { otherBuild, ourBuild };
