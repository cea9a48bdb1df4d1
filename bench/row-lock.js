const { setTimeout: sleep } = require('node:timers/promises');

const MEAN_GAP_MS = 10;

/** Runs `work`, and adds `lockedShare`: how often the sale's row was found locked by looks at random moments. */
async function watchingTheRow(stage, saleId, work) {
  let [isWorking, looks, locked] = [true, 0, 0];
  const watch = async () => {
    for (; isWorking; looks++) {
      await sleep(2 * MEAN_GAP_MS * Math.random());
      const free = await stage.sql('SELECT 1 FROM sales WHERE id = ? FOR UPDATE SKIP LOCKED', [saleId]);
      if (free.length === 0) locked++;
    }
  };
  const [result] = await Promise.all([work().finally(() => (isWorking = false)), watch()]);
  return { ...result, lockedShare: locked / looks };
}

module.exports = { watchingTheRow };
