const { setTimeout: sleep } = require('node:timers/promises');
const { prepareUsers, wrk } = require('./load/wrk');

/** 202 is a win that is still being committed. It is never counted, because wins are counted in MySQL. */
const WINS = ['201', '202'];
const POLL_MS = 100;
const QUIET_MS = 300;
const MAX_WAIT_MS = 300_000;

async function until(what, condition) {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited ${MAX_WAIT_MS / 1000} s for ${what}.`);
    await sleep(POLL_MS);
  }
}

/** Load that is not measured. It returns once the requests that were in flight at its end are stored. */
async function load(stage, subject, limit) {
  prepareUsers(stage, limit);
  await wrk(stage, { ...subject, ...limit });
  if (!subject.stored) return;
  await until('settlement to end', async () => {
    const before = await subject.stored();
    await sleep(QUIET_MS);
    return (await subject.stored()) === before;
  });
}

const warmUp = (stage, subject) => load(stage, subject, { seconds: stage.options.warmUp });

/** Completes a result with the number of outcomes that the scenario does not expect. */
function expecting(expected, result) {
  const unexpected = Object.entries(result.outcomes).filter(([outcome]) => !expected.includes(outcome));
  return { ...result, errors: unexpected.reduce((total, [, count]) => total + count, 0) };
}

/** Answers a second. */
async function measureAnswers(stage, subject, expected, limit = { seconds: stage.options.seconds }) {
  prepareUsers(stage, limit);
  const result = await stage.meter(() => wrk(stage, { ...subject, ...limit }));
  const { errors } = expecting(expected, result);
  const good = result.requests + (result.outcomes.unanswered ?? 0) - errors;
  return { ...result, errors, rate: good / result.seconds, unit: 'answered' };
}

/** Wins a second, counting only those that are in MySQL when the load ends. */
async function measureWins(stage, subject, expected = WINS, limit) {
  const result = await measureAnswers(stage, subject, expected, limit);
  return { ...result, rate: (await subject.stored()) / result.seconds, unit: 'stored' };
}

module.exports = { expecting, load, measureAnswers, measureWins, until, warmUp, WINS };
