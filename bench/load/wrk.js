const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { findProgram } = require('../../dist/src/cli/local');

/** Tokens are signed for this rate. Past it users repeat, and a scenario that needs wins reports errors. */
const MAX_REQUESTS_PER_SECOND = 50_000;
/** A run that waits for a number of answers ends without them if they come more slowly than this. */
const MIN_REQUESTS_PER_SECOND = 200;

/**
 * Posts to `path` as new users, as fast as the answers come: for `seconds`, or until there have been
 * `answers` answers or `wins` wins. `script` and `env` choose other requests; see wrk-common.lua.
 */
async function wrk(stage, { path = '/', seconds, answers, wins, script = 'wrk-post.lua', env }) {
  const { users, options } = stage;
  const limitSeconds = seconds ?? 30 + Math.ceil((answers ?? wins) / MIN_REQUESTS_PER_SECOND);
  const args = [
    ...['--threads', 1, '--connections', options.connections, '--timeout', '30s'],
    ...['--duration', `${limitSeconds}s`, '--script', join(__dirname, script), stage.url + path],
  ];
  const child = spawn(findProgram('wrk'), args, {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: {
      PATH: process.env.PATH,
      COMMON: join(__dirname, 'wrk-common.lua'),
      TOKENS: users.file,
      TOKENS_OFFSET: users.next * users.lineBytes,
      STOP_AT_ANSWERS: answers,
      STOP_AT_WINS: wins,
      ...env,
    },
  });

  let result;
  createInterface(child.stdout).on('line', (line) => {
    // A script cannot end wrk, but at an interrupt wrk ends and reports.
    if (line === 'enough') child.kill('SIGINT');
    if (line.startsWith('{')) result = JSON.parse(line);
  });
  const [code] = await once(child, 'close');
  if (!result) throw new Error(`wrk ended with code ${code} and no result.`);
  users.next += result.usersTaken;
  return result;
}

/** Signs the tokens that a run of `wrk` may need. It is apart from the run so that it is never timed. */
function prepareUsers({ users, options }, { seconds, answers, wins }) {
  users.prepare(seconds ? seconds * MAX_REQUESTS_PER_SECOND : 1.1 * (answers ?? wins) + options.connections);
}

module.exports = { prepareUsers, wrk };
