const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('../load/calls');
const { until } = require('../until');

/** Enough for a draw to store its ranks in more than one transaction. */
const TICKETS = 700;
const TIMEOUT_MS = 30_000;

/** Stalls a draw at its last rank, by taking that row first, and then kills every worker. */
async function killMidDraw(stage, { lengthMs }, { client, lines }) {
  const { id } = await lines.openRaffle(TICKETS);
  const blocker = await until(TIMEOUT_MS, () => takeLastRank(stage.pool, id).catch(() => undefined));
  await client.finish(calls.closeRaffle(id));
  const countRanks = () =>
    stage.query('SELECT COUNT(*) AS n FROM ranks WHERE saleId = ?', [id]).then(
      ([{ n }]) => n,
      () => 0,
    );
  const stored = await until(TIMEOUT_MS, countRanks);
  await Promise.all(stage.workers.map((worker) => stage.takeDown(worker)));
  blocker?.destroy();
  await sleep(lengthMs);
  await Promise.all(stage.workers.map((worker) => stage.bringUp(worker)));
  lines.closeOnceDrawn(id);
  return `${stored ?? 0} of ${TICKETS} ranks stored`;
}

async function takeLastRank(pool, saleId) {
  const connection = await pool.getConnection();
  await connection.beginTransaction();
  await connection.query(`INSERT INTO ranks (saleId, number, ticketId) VALUES (?, ?, 'nobody')`, [
    saleId,
    TICKETS,
  ]);
  return connection;
}

module.exports = { killMidDraw };
