const { sum } = require('./rows');

/** G6. A host repeats its report until it is answered, so every report must have been kept. */
function checkPayments({ tables, told, must }) {
  for (const [key, { orderId, amount }] of told.reportedPayments) {
    const isKept = tables
      .effectsOfKey(key)
      .some((payment) => payment.orderId === orderId && payment.amount === amount);
    must(isKept, `the payment ${key} of ${amount} for order ${orderId} was dropped`);
  }
  for (const payment of tables.payments) {
    const { id, orderId, amount, outcome } = payment;
    const order = tables.order(orderId);
    if (outcome === 'applied') {
      const isPaid = order?.paymentId === id && ['paid', 'refunded'].includes(order.status);
      must(isPaid && amount === order.total, `payment ${id} did not pay order ${orderId}`);
    } else {
      must(sum(tables.refundsOf(id)) === amount, `the ${outcome} payment ${id} was not refunded in full`);
      if (outcome === 'late')
        must(
          mayBeLate(payment, order, tables),
          `payment ${id} was made in time, and refunded with units free`,
        );
    }
  }
}

/** A punctual payer may lose only to a close, to other buyers or to a limit. */
function mayBeLate({ amount, paidAt, createdAt }, order, tables) {
  if (order?.status !== 'expired' || paidAt > order.payBy || amount !== order.total) return true;
  if (['needed', 'awaiting_approval'].includes(order.deliveryStatus)) return true;
  const { id, closedAt, perUserLimit, promotionId } = tables.sale(order.saleId);
  const promotion = tables.promotions.find((each) => each.id === promotionId);
  const isOwn = ({ userId }) => userId === order.userId;
  const units = (rows) => sum(rows, ({ quantity }) => quantity);
  return (
    (closedAt !== null && closedAt <= createdAt) ||
    units(tables.ordersOfSale(id)) > units(tables.releasesOfSale(id).filter(({ at }) => at === null)) ||
    units(tables.ordersOfBuyer(`${id} ${order.userId}`)) > perUserLimit ||
    (promotion && units(tables.ordersInPromotion(promotionId).filter(isOwn)) > promotion.perUserLimit)
  );
}

module.exports = { checkPayments };
