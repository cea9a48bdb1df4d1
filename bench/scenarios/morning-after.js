const { load, until } = require('../measure');
const { percentile } = require('../meter');
const { pastSale } = require('../past-sales');
const { sale } = require('../subjects');

const ORDERS_PER_SALE = 20_000;
const READINGS = 15;
const AUDIT_WAIT_MS = 1_800_000;

exports.about =
  "Qiang: a timeline, an ended sale's report and the everyday audit, with 1,000,000 past orders against 100,000";

async function addHistory(stage, sales) {
  for (let count = 0; count < sales; count++) await pastSale(stage, stage.scaled(ORDERS_PER_SALE));
}

/** Waits until the workers have checked every sale that has ended, and returns how long that took. */
async function outwaitAudit(stage, liveId) {
  const [startedMs, now] = [performance.now(), Date.now().toString(36).padStart(9, '0')];
  const isDone = async () =>
    (await stage.count(`chores WHERE name = 'audit' AND position > ?`, [now])) > 0 &&
    (await stage.count('audit_backlog WHERE subjectId <> ?', [liveId])) === 0;
  await until('the audit of ended sales', isDone, AUDIT_WAIT_MS);
  return (performance.now() - startedMs) / 1000;
}

async function medianMs(stage, path, readings = READINGS) {
  const timesMs = [];
  while (timesMs.length < readings) {
    const startedMs = performance.now();
    await stage.admin('GET', path);
    timesMs.push(performance.now() - startedMs);
  }
  return percentile(timesMs, 0.5);
}

exports.run = async (stage) => {
  const live = await sale(stage, { paymentWindowSeconds: 86_400 });
  await load(stage, live, { wins: stage.scaled(2_000) });
  await addHistory(stage, 5);
  const [{ saleId, userId }] = await stage.sql(
    'SELECT saleId, userId FROM orders WHERE saleId <> ? LIMIT 1',
    [live.id],
  );
  const measure = async () => ({
    'checking ended sales, s': await outwaitAudit(stage, live.id),
    timeline: await medianMs(stage, `/users/${userId}/timeline`, 200),
    report: await medianMs(stage, `/sales/${saleId}/report`),
    everyday: await medianMs(stage, '/audit?scope=everyday'),
    full: await medianMs(stage, '/audit', 1),
  });
  const short = await measure();
  await addHistory(stage, 45);
  const long = await measure();

  const growthOf = (name) => long[name] / short[name];
  return {
    timelineGrowth: growthOf('timeline'),
    reportGrowth: growthOf('report'),
    auditGrowth: growthOf('everyday'),
    note: [
      `${await stage.count('orders')} orders; times are in ms`,
      ...Object.keys(short).map((name) => `${name}: ${short[name].toFixed(1)} → ${long[name].toFixed(1)}`),
    ].join('\n'),
  };
};
