// One win in one transaction. It writes the rows that Qiang writes for a win, with as few statements as it can.
const { createPool } = require('mysql2/promise');
const { orderView } = require('../../dist/src/orders/orders.view');
const { boundsOf, draw } = require('../../dist/src/packets/draw');
const { settledClaimView } = require('../../dist/src/packets/packets.view');
const { loadSettings, newId } = require('../../dist/src/platform');

const { mysqlUrl, mysqlPoolSize } = loadSettings(process.env, ['mysqlUrl', 'mysqlPoolSize']);
const pool = createPool({
  uri: mysqlUrl,
  connectionLimit: mysqlPoolSize,
  timezone: 'Z',
  decimalNumbers: true,
  trace: false,
});
pool.on('connection', (session) => session.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED'));

/** A second win by one user breaks a unique key, which is the cheapest way to check for it. */
const inTransaction = (work) => async (id, userId) => {
  const session = await pool.getConnection();
  try {
    await session.beginTransaction();
    const result = await work(async (text, params) => (await session.query(text, params))[0], id, userId);
    await session.commit();
    return result;
  } catch (error) {
    await session.rollback();
    if (error.code === 'ER_DUP_ENTRY') return { code: 'limit_reached' };
    throw error;
  } finally {
    session.release();
  }
};

async function emit(sql, type, data, now) {
  const row = { id: newId(now), type, count: 1, payload: JSON.stringify([data]), createdAt: now };
  await sql('INSERT INTO events SET ?', [row]);
  return data;
}

async function credit(sql, { packetId, userId, amount, claimedAt }) {
  await sql(
    `INSERT INTO wallets (userId, balance, entryCount) VALUES (?, ?, 1)
      ON DUPLICATE KEY UPDATE balance = balance + VALUES(balance), entryCount = entryCount + 1`,
    [userId, amount],
  );
  await sql(
    `INSERT INTO ledger_entries (id, account, holder, number, amount, balanceAfter, kind, packetId, createdAt)
      SELECT ?, 'wallet', userId, entryCount, ?, balance, 'packet_claimed', ?, ? FROM wallets WHERE userId = ?
      UNION ALL SELECT ?, 'packet', ?, 0, ?, NULL, 'packet_claimed', ?, ?`,
    [
      ...[newId(claimedAt), amount, packetId, claimedAt, userId],
      ...[newId(claimedAt), packetId, -amount, packetId, claimedAt],
    ],
  );
}

async function claim(sql, packetId, userId) {
  const [packet] = await sql(
    `SELECT kind, amount, count, minShare, maxShare, endsAt, claimedCount, claimedAmount, luckiestAmount
      FROM packets WHERE id = ? FOR UPDATE`,
    [packetId],
  );
  const now = new Date();
  if (packet.claimedCount === packet.count) return { code: 'sold_out' };
  if (now >= packet.endsAt) return { code: 'ended' };

  const position = packet.claimedCount + 1;
  const amount = draw(
    packet.amount - packet.claimedAmount,
    packet.count - packet.claimedCount,
    boundsOf(packet),
  );
  const row = { packetId, position, userId, entryId: newId(now), amount, claimedAt: now };
  const changes = {
    claimedCount: position,
    claimedAmount: packet.claimedAmount + amount,
    ...(amount > packet.luckiestAmount && { luckiestUserId: userId, luckiestAmount: amount }),
    ...(position === packet.count && { status: 'finished', finishedAt: now }),
  };
  await sql('INSERT INTO claims SET ?', [row]);
  await sql('UPDATE packets SET ? WHERE id = ?', [changes, packetId]);
  await credit(sql, row);
  return emit(sql, 'packet.claimed', settledClaimView(row), now);
}

async function purchase(sql, saleId, userId) {
  const [sale] = await sql(
    `SELECT sku, price, endsAt, paymentWindowSeconds,
        (SELECT SUM(quantity) FROM releases WHERE saleId = sales.id) - removed - taken + returned AS available
      FROM sales WHERE id = ? FOR UPDATE`,
    [saleId],
  );
  const now = new Date();
  if (sale.available < 1) return { code: 'sold_out' };
  if (now >= sale.endsAt) return { code: 'ended' };

  const order = {
    id: newId(now),
    saleId,
    purchaseId: newId(now),
    userId,
    sku: sale.sku.toString(),
    quantity: 1,
    unitPrice: sale.price,
    adjustment: 0,
    status: 'awaiting_payment',
    payBy: new Date(now.getTime() + sale.paymentWindowSeconds * 1000),
    refundedAmount: 0,
    restockedQuantity: 0,
    metadata: null,
    createdAt: now,
  };
  await sql('INSERT INTO holdings SET ?', [
    { saleId, userId, paidUnits: 0, openPurchaseId: order.purchaseId },
  ]);
  await sql('UPDATE sales SET taken = taken + 1, stockAt = ? WHERE id = ?', [now, saleId]);
  await sql('INSERT INTO orders SET ?', [order]);
  return emit(sql, 'order.created', orderView(order), now);
}

module.exports = {
  POOL_SIZE: mysqlPoolSize,
  storeClaim: inTransaction(claim),
  storePurchase: inTransaction(purchase),
};
