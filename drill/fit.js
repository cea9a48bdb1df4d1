const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./load/calls');
const report = require('./report');

const PERCENTS = [5, 10, 25, 50, 100];
const STEP_MS = 5_000;
const TAP_GAP_MS = 250;
/** A recovery takes a few dozen answers in a row, and a restart needs a core meanwhile. */
const PROMPT_MS = 200;
/** A purchase is answered 202 after this long. */
const HOPELESS_MS = 2_000;

/** Raises the running load step by step, and settles on the last step at which a commit was still prompt. */
async function fitLoad(load, client) {
  let fitting = PERCENTS[0];
  for (const percent of PERCENTS) {
    load.share = percent / 100;
    let waitMs = await usualWaitMs(client);
    // New processes are slow at first, and so is a step that meets a burst.
    if (waitMs > PROMPT_MS && waitMs < HOPELESS_MS) waitMs = await usualWaitMs(client);
    report.step(`At ${percent}% of the load, a commit takes ${Math.round(waitMs)} ms`);
    if (percent === PERCENTS[0] && waitMs >= HOPELESS_MS)
      throw new Error('This machine is too slow or too busy for even the least load.');
    if (waitMs > PROMPT_MS) break;
    fitting = percent;
  }
  load.share = fitting / 100;
  report.step(`Going on with --load ${fitting}`);
}

/** Three in four deposits are answered within this time. They are sent at a steady rate, so a stall counts for its length. */
async function usualWaitMs(client) {
  const tap = async (number) => {
    await sleep(number * TAP_GAP_MS);
    const sentMs = performance.now();
    await client.finish(calls.deposit(`gauge-${number}`, 1));
    return performance.now() - sentMs;
  };
  const waits = await Promise.all(Array.from({ length: STEP_MS / TAP_GAP_MS }, (_, number) => tap(number)));
  return waits.sort((a, b) => a - b)[Math.floor(waits.length * 0.75)];
}

module.exports = { fitLoad, LEAST_PERCENT: PERCENTS[0] };
