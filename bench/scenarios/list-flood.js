const { setTimeout: sleep } = require('node:timers/promises');
const { wrk } = require('../load/wrk');
const { expecting, warmUp, WINS } = require('../measure');
const { addOutcomes, median, percentile } = require('../meter');
const { promotion, sale } = require('../subjects');

const SALES = 2_000;
const READERS = 100;
const PAUSE_MS = 20;

/** One buyer after another, so that each purchase waits for the readers alone. */
async function buyFor(stage, { path }, seconds) {
  const purchases = [];
  for (const endMs = performance.now() + seconds * 1000; performance.now() < endMs; await sleep(PAUSE_MS)) {
    const [token] = stage.users.take(1);
    const startedMs = performance.now();
    const { status, body } = await stage.call(token, 'POST', path, {});
    purchases.push({ ms: performance.now() - startedMs, outcome: body.code ?? status });
  }
  const times = purchases.map(({ ms }) => ms);
  const outcomes = addOutcomes(purchases.map(({ outcome }) => ({ [outcome]: 1 })));
  return { requests: purchases.length, p50Ms: median(times), p99Ms: percentile(times, 0.99), outcomes };
}

exports.about = 'Qiang: purchases, while 100 connections list 2,000 sales with every limit';

exports.run = async (stage) => {
  const { seconds } = stage.options;
  await promotion(stage, { startsAt: new Date(Date.now() + 7_200_000) }, stage.scaled(SALES));
  await stage.startQiang();
  await warmUp(stage, { ...(await sale(stage)), connections: 1 });
  const subject = await sale(stage);
  const alone = await buyFor(stage, subject, seconds);
  const aloneMb = stage.memoryMb('VmHWM');

  const { loads, ...cost } = await stage.meter(async () => ({
    loads: await Promise.all([
      buyFor(stage, subject, seconds),
      wrk(stage, { path: '/v1/sales', seconds, connections: READERS, script: 'wrk-limits.lua' }),
    ]),
  }));
  const [buying, listing] = loads;
  return expecting(WINS, {
    ...cost,
    ...buying,
    generatorCpuSeconds: listing.generatorCpuSeconds,
    rate: buying.requests / cost.seconds,
    unit: 'answered',
    note:
      `with no readers the median purchase took ${alone.p50Ms.toFixed(1)} ms, in ${Math.round(aloneMb)} MB; ` +
      `the readers got ${JSON.stringify(listing.outcomes)}`,
  });
};
