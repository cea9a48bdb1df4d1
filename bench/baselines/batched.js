// The most wins that this machine can commit: no framework, no Redis, no rule and no event. Each buyer gets an order
// and a count, two batches are in flight, and each takes the sale's row last.
const { createPool } = require('mysql2/promise');
const { send, serveTurns } = require('./bare-http');

const IN_FLIGHT = 2;
/** A second batch is worth its commit from this size on. */
const WORTHWHILE = 100;
const WINDOW_MS = 900_000;

const pool = createPool({ uri: process.env.MYSQL_URL, multipleStatements: true });
let [waiting, running, lastId] = [[], 0, 0];

async function commitNext() {
  if (running === IN_FLIGHT || waiting.length < (running > 0 ? WORTHWHILE : 1)) return;
  const buyers = waiting.map((request) => ({ ...request, orderId: String(++lastId).padStart(26, '0') }));
  waiting = [];
  running++;
  const payBy = Date.now() + WINDOW_MS;
  await pool.query(
    `BEGIN; INSERT INTO limit_counts VALUES ?; INSERT INTO limit_orders VALUES ?;
     UPDATE limit_sales SET free = free - ? WHERE id = 1; COMMIT`,
    [
      buyers.map(({ userId }) => [1, userId, 1]),
      buyers.map(({ orderId, userId }) => [orderId, 1, userId, 1, 1990, 0, payBy]),
      buyers.length,
    ],
  );
  running--;
  void commitNext();
  for (const { orderId, response } of buyers) send(response, 201, { status: 'awaiting_payment', orderId });
}

serveTurns((requests) => {
  waiting.push(...requests);
  void commitNext();
});
