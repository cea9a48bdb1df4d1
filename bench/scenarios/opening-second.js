const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { prepareUsers } = require('../load/wrk');
const { measureAnswers, until, warmUp, WINS } = require('../measure');
const { sale } = require('../subjects');

const LEAD_MS = 1_000;

exports.about = 'Qiang: 100,000 users for 1,000 units, from the instant that the sale opens';

exports.run = async (stage) => {
  const [answers, quantity] = [stage.scaled(100_000), stage.scaled(1_000)];
  await warmUp(stage, await sale(stage, { quantity }));
  prepareUsers(stage, { answers });

  const startsAt = new Date(Date.now() + LEAD_MS);
  const subject = await sale(stage, { quantity, startsAt });
  await sleep(startsAt - Date.now());
  const result = await measureAnswers(stage, subject, [...WINS, 'sold_out'], { answers });

  await until('the last order', async () => (await subject.stored()) >= quantity);
  assert.equal(await subject.stored(), quantity, 'There must be one order for each unit.');
  const [{ lastAt }] = await stage.sql('SELECT MAX(createdAt) AS lastAt FROM orders WHERE saleId = ?', [
    subject.id,
  ]);
  const note = `${quantity} units gone after ${lastAt - startsAt} ms, ${answers} users answered in ${result.seconds.toFixed(1)} s`;
  return { ...result, note };
};
