const { setTimeout: sleep } = require('node:timers/promises');
const { DelayProxy } = require('../distance/process');
const { load, measureAnswers, settle, until, warmUp, WINS } = require('../measure');
const { addOutcomes, sum } = require('../meter');
const { packet } = require('../subjects');

const WINNERS = 520_000;
const DIRECT_WINS_PER_SECOND = 15;

exports.about = 'Qiang: one hot packet with 520,000 winners, while a second API process has lost Redis';

/** It is left out of `stage.qiang`, so that the crowd's load goes to the healthy process alone. */
async function startCutOff(stage) {
  const line = await new DelayProxy(stage.env.REDIS_URL, 0).start();
  const process = stage.build.newProcess({ role: 'api', env: { ...stage.env, REDIS_URL: line.url } });
  await process.start().finally(() => line.kill());
  return process;
}

/** Claims at a steady pace until `signal` aborts, and returns the statuses. */
async function trickle(stage, url, signal) {
  const claims = [];
  while (!signal.aborted) {
    const headers = { authorization: `Bearer ${stage.users.tokenOf(`direct-${performance.now()}`)}` };
    const answer = fetch(url, { method: 'POST', headers });
    claims.push(
      answer.then((response) => response.text().then(() => response.status)).catch(() => 'unanswered'),
    );
    await sleep(1_000 / DIRECT_WINS_PER_SECOND);
  }
  return Promise.all(claims);
}

/** The healthy process's wins a second. With a `cutOff` process, that one is winning meanwhile. */
async function measure(stage, subject, cutOff) {
  const ended = new AbortController();
  const direct = cutOff ? trickle(stage, cutOff.url + subject.path, ended.signal) : [];
  const result = await measureAnswers(stage, subject, WINS).finally(() => ended.abort());
  const statuses = await direct;
  await settle(subject);
  return { ...result, statuses };
}

exports.run = async (stage) => {
  const subject = await packet(stage);
  await load(stage, subject, { wins: stage.scaled(WINNERS) });
  const winners = await subject.stored();
  const cutOff = await startCutOff(stage);
  try {
    await until(
      'the loss of Redis',
      async () => (await (await fetch(`${cutOff.url}/health/ready`)).json()).redis === 'down',
    );
    await warmUp(stage, subject);
    // Measured on both sides of the cut, so that a table that grows or a machine that slows favours neither.
    const before = await measure(stage, subject);
    const { statuses, ...cut } = await measure(stage, subject, cutOff);
    const after = await measure(stage, subject);

    const wholeRate = sum([before.rate, after.rate]) / 2;
    const directWins = statuses.filter((status) => status === 201).length;
    const repairs = await stage.count('repairs');
    return {
      ...cut,
      outcomes: addOutcomes([cut.outcomes, ...statuses.map((status) => ({ [`direct ${status}`]: 1 }))]),
      errors: cut.errors + statuses.length - directWins,
      wholeRate,
      note: `${winners} winners, ${directWins} direct wins, ${repairs} repairs; ${Math.round(before.rate)} a second before and ${Math.round(after.rate)} after`,
    };
  } finally {
    await cutOff.kill();
  }
};
