const { setTimeout: sleep } = require('node:timers/promises');
const { unclaimedPackets, unpaidOrders } = require('../due');
const { percentile } = require('../meter');

const LISTS = [
  '/orders',
  '/orders?status=expired',
  '/orders?status=paid',
  '/orders?userId=nobody',
  '/packets',
  '/refunds',
  '/refunds?status=pending',
  '/wallets/sender-0/entries',
];
const PAGE_SIZE = 10;
const PAGES_PER_LIST = 200;

exports.about = 'Qiang: paging lists and finding due rows, with 50,000 past orders and packets against 5,000';

async function addHistory(stage, count) {
  for (const make of [unpaidOrders, unclaimedPackets]) {
    const rows = await make(stage, count);
    await rows.fallDue();
    await rows.ended();
  }
}

/** The median time of a page, following the cursor and starting again at the end. */
async function pageMs(stage, list) {
  const firstPage = `${list}${list.includes('?') ? '&' : '?'}limit=${PAGE_SIZE}`;
  const timesMs = [];
  for (let path = firstPage; timesMs.length < PAGES_PER_LIST;) {
    const startedMs = performance.now();
    const { nextCursor } = await stage.admin('GET', path);
    timesMs.push(performance.now() - startedMs);
    path = nextCursor ? `${firstPage}&cursor=${encodeURIComponent(nextCursor)}` : firstPage;
  }
  return percentile(timesMs, 0.5);
}

/** MySQL's own record of the statements with which the idle cron providers look for due rows. */
async function watchCron(stage) {
  await stage.sql('TRUNCATE mysql.slow_log');
  await stage.sql(`SET GLOBAL log_output = 'TABLE', GLOBAL long_query_time = 0, GLOBAL slow_query_log = ON`);
  // Only new sessions take the new threshold.
  await stage.startQiang();
  await sleep(stage.options.seconds * 1000);
  await stage.sql('SET GLOBAL slow_query_log = OFF');
  const statements = await stage.sql(
    `SELECT query_time * 1000 AS ms, rows_examined AS examined
      FROM mysql.slow_log WHERE CONVERT(sql_text USING utf8mb4) REGEXP '(payBy|endsAt)[^a-z]*<'`,
  );
  if (statements.length === 0) throw new Error('No statement looked for due rows.');
  return {
    findMs: statements.reduce((total, { ms }) => total + ms, 0) / statements.length,
    examined: Math.max(...statements.map(({ examined }) => examined)),
  };
}

async function measure(stage) {
  const cron = await watchCron(stage);
  const pagesMs = [];
  for (const list of LISTS) pagesMs.push(await pageMs(stage, list));
  return { ...cron, pagesMs };
}

exports.run = async (stage) => {
  const count = stage.scaled(5_000);
  await addHistory(stage, count);
  const short = await measure(stage);
  await addHistory(stage, 9 * count);
  const long = await measure(stage);
  const change = (before, after) => `${before.toFixed(2)} → ${after.toFixed(2)} ms`;
  return {
    pagingGrowth: Math.max(...LISTS.map((_, index) => long.pagesMs[index] / short.pagesMs[index])),
    findingGrowth: long.findMs / short.findMs,
    note: [
      `finding due rows: ${change(short.findMs, long.findMs)}, ${short.examined} → ${long.examined} rows examined`,
      ...LISTS.map((list, index) => `${list}: ${change(short.pagesMs[index], long.pagesMs[index])}`),
    ].join('\n'),
  };
};
