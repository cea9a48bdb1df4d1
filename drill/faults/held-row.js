const { setTimeout: sleep } = require('node:timers/promises');
const { until } = require('../until');

const FIND_TIMEOUT_MS = 60_000;

/** The open sale with the newest order, the packet that is being claimed and has most left, and a busy wallet. */
const LIVE = {
  sales: `SELECT s.id FROM orders o JOIN sales s ON s.id = o.saleId
          WHERE s.closedAt IS NULL AND s.endsAt > UTC_TIMESTAMP(3) ORDER BY o.id DESC LIMIT 1`,
  packets: `SELECT id FROM packets WHERE status = 'open' AND claimedCount > 0
            ORDER BY count - claimedCount DESC LIMIT 1`,
  wallets: `SELECT holder AS id FROM ledger_entries WHERE account = 'wallet' ORDER BY ledger_entries.id DESC LIMIT 1`,
};

/** Resolves with the row's id and the connection that holds it. */
async function lockLiveRow(pool, table) {
  const connection = await pool.getConnection();
  try {
    const [[{ id }]] = await connection.query(LIVE[table]);
    await connection.beginTransaction();
    await connection.query('SELECT 1 FROM ?? WHERE ?? = ? FOR UPDATE', [
      table,
      table === 'wallets' ? 'userId' : 'id',
      id,
    ]);
    return { id, connection };
  } catch (error) {
    connection.destroy();
    throw error;
  }
}

/** Locks a row as an operator's forgotten transaction would. Another fault may kill MySQL before or during it. */
const holdRow =
  (table) =>
  async ({ pool }, { lengthMs }) => {
    let cause;
    const lock = () => lockLiveRow(pool, table).catch((error) => void (cause = error));
    const held = await until(FIND_TIMEOUT_MS, lock);
    if (!held) throw new Error(`No live row of ${table} could be locked.`, { cause });
    await sleep(lengthMs);
    const ending = await held.connection.rollback().then(
      () => `for ${lengthMs} ms`,
      () => 'until MySQL died',
    );
    held.connection.destroy();
    return `${held.id} ${ending}`;
  };

module.exports = { holdRow };
