const { measureWins, settle, warmUp } = require('../measure');
const { median, sum } = require('../meter');
const { sale } = require('../subjects');

const DOUBLINGS = 19;
const PAIRS = 3;
const TABLES = ['events', 'actions', 'rejections'];

exports.about = 'Qiang: purging old rows during a rush, and its purchases against those without a purge';

/** Half a million old rows in each of three tables, more than the purge gets through. */
async function addOldRows(stage) {
  const { id } = await sale(stage);
  await stage.admin('POST', `/sales/${id}/close`);
  await stage.sql('UPDATE sales SET closedAt = closedAt - INTERVAL 1 YEAR');
  await stage.sql('CREATE TABLE numbers (n INT PRIMARY KEY) SELECT 1 AS n');
  for (let count = 1; count < stage.scaled(2 ** DOUBLINGS); count *= 2)
    await stage.sql('INSERT INTO numbers SELECT n + ? FROM numbers', [count]);
  const [key, old] = [`LPAD(n, 31, '0')`, 'UTC_TIMESTAMP() - INTERVAL 1 YEAR'];
  for (const rows of [
    `events (id, type, count, payload, position, createdAt) SELECT ${key}, 'order.created', 1, REPEAT(' ', 1000), n, ${old}`,
    `actions (id, operator, method, route, target, createdAt) SELECT ${key}, 'admin', 'POST', '/v1/admin/sales', MD5(n), ${old}`,
    `rejections SELECT '${id}', ${key}, MD5(n), 'sold_out', '{}', ${old}`,
  ])
    await stage.sql(`INSERT INTO ${rows} FROM numbers`);
  // These actions are no changes for the audit to go through.
  await stage.sql(`UPDATE chores SET position = ? WHERE name = 'audit'`, [id]);
}

async function sell(stage, retentionDays) {
  stage.env.RETENTION_DAYS = retentionDays;
  await stage.startQiang();
  await warmUp(stage, await sale(stage));
  const countOld = () =>
    Promise.all(
      TABLES.map((table) => stage.count(`${table} WHERE createdAt < UTC_TIMESTAMP() - INTERVAL 30 DAY`)),
    );
  const [subject, startedMs] = [await sale(stage), performance.now()];
  const before = await countOld();
  const result = await measureWins(stage, subject);
  const seconds = (performance.now() - startedMs) / 1000;
  const left = await countOld();
  await settle(subject);
  if (retentionDays && (sum(left) === sum(before) || left.includes(0)))
    throw new Error('The purge did not run for the whole time.');
  return { ...result, purgeRates: before.map((count, index) => (count - left[index]) / seconds) };
}

exports.run = async (stage) => {
  await addOldRows(stage);
  const pairs = [];
  while (pairs.length < PAIRS) pairs.push([await sell(stage, ''), await sell(stage, '30')]);
  const shares = pairs.map(([alone, purging]) => purging.rate / alone.rate);
  // A step is long beside one run, so it takes all of them to tell the rate.
  const rates = TABLES.map((_, index) => sum(pairs.map(([, { purgeRates }]) => purgeRates[index])) / PAIRS);
  const [, last] = pairs.at(-1);
  return {
    ...last,
    rate: sum(rates),
    unit: 'purged',
    sellingShare: median(shares),
    note: [
      `shares of ${shares.map((share) => share.toFixed(2)).join(', ')}`,
      ...TABLES.map((table, index) => `${Math.round(rates[index])} rows of ${table} a second`),
    ].join('; '),
  };
};
