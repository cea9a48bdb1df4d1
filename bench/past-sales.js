const { load } = require('./measure');
const { completion, refund, reportedPayment } = require('./order-steps');
const { takeOnAll } = require('./orders');
const { sale } = require('./subjects');

/** A sale that sells out and is closed. A fifth of the orders are paid and a twentieth refunded, and the close cancels the rest. */
async function pastSale(stage, quantity, fields) {
  const { id, ...subject } = await sale(stage, { quantity, ...fields });
  await load(stage, subject, { wins: quantity });
  const paid = await stage.sql('SELECT id FROM orders WHERE saleId = ? LIMIT ?', [
    id,
    Math.ceil(quantity / 5),
  ]);
  await takeOnAll(stage, reportedPayment, paid);
  await takeOnAll(stage, refund, paid.slice(0, Math.ceil(paid.length / 4)));
  await takeOnAll(stage, completion, await stage.sql(`SELECT id FROM refunds WHERE status = 'pending'`));
  await stage.admin('POST', `/sales/${id}/close`, { cancelUnpaid: true });
  return id;
}

module.exports = { pastSale };
