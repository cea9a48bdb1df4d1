// Rows that fall due together. They are made through the API, and only an order's deadline is moved afterwards.
const { setTimeout: sleep } = require('node:timers/promises');
const { load, until } = require('./measure');
const { sale, smallPackets } = require('./subjects');

/** Time to move every deadline before it comes. */
const leadMs = (count) => 1_000 + count / 10;

/** Resolves at the instant that the rows fall due. */
async function fallDue(stage, count, update) {
  const dueAt = new Date(Date.now() + leadMs(count));
  const { affectedRows } = await stage.sql(update, [dueAt, count]);
  if (affectedRows !== count) throw new Error(`Only ${affectedRows} of ${count} rows were made.`);
  await sleepUntil(dueAt);
}

async function sleepUntil(dueAt) {
  if (Date.now() > dueAt) throw new Error('The rows fell due before they were all ready.');
  await sleep(dueAt - Date.now());
}

/** A sale whose `count` units are all in unpaid orders. One user may buy them all, once they are back. */
async function unpaidOrders(stage, count) {
  const subject = await sale(stage, { quantity: count, perUserLimit: count });
  await load(stage, subject, { wins: count });
  const unpaid = `status = 'awaiting_payment'`;
  return {
    ...subject,
    fallDue: () => fallDue(stage, count, `UPDATE orders SET payBy = ? WHERE ${unpaid} LIMIT ?`),
    ended: () => until('the orders to expire', () => isEmpty(stage, `orders WHERE ${unpaid}`)),
  };
}

/**
 * At least `count` packets that nobody has claimed. They are sent with their end: moving it in MySQL would
 * make every gate wrong, and the time would go to rebuilding them.
 */
async function unclaimedPackets(stage, count) {
  const endsAt = new Date(Date.now() + 10_000 + count);
  const subject = await smallPackets(stage, { claimsPerPacket: 0, endsAt });
  await load(stage, { ...subject, stored: () => stage.count('packets') }, { wins: count });
  return {
    fallDue: () => sleepUntil(endsAt),
    ended: () => until('the packets to expire', () => isEmpty(stage, `packets WHERE status = 'open'`)),
  };
}

async function isEmpty(stage, rows) {
  return (await stage.sql(`SELECT 1 FROM ${rows} LIMIT 1`)).length === 0;
}

/** Times `finish` from the instant that the rows fall due, in processes that took no part in making them. */
async function measureExpiry(stage, rows, count, finish) {
  await stage.startQiang();
  await rows.fallDue();
  const idleMb = stage.memoryMb('VmRSS');
  const result = await stage.meter(finish);
  return {
    ...result,
    requests: count,
    rate: count / result.seconds,
    unit: 'expired',
    note: `${count} in ${result.seconds.toFixed(1)} s, from ${Math.round(idleMb)} MB when idle`,
  };
}

module.exports = { measureExpiry, unclaimedPackets, unpaidOrders };
