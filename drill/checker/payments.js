const { sum } = require('./rows');

/** G6. A host repeats its report until it is answered, so every report must have been kept. */
function checkPayments({ tables, told, must }) {
  for (const [key, { orderId, amount }] of told.reportedPayments) {
    const isKept = tables
      .effectsOfKey(key)
      .some((payment) => payment.orderId === orderId && payment.amount === amount);
    must(isKept, `the payment ${key} of ${amount} for order ${orderId} was dropped`);
  }
  for (const { id, orderId, amount, outcome } of tables.payments) {
    const order = tables.order(orderId);
    if (outcome === 'applied') {
      const isPaid = order?.paymentId === id && ['paid', 'refunded'].includes(order.status);
      must(
        isPaid && amount === order.quantity * order.unitPrice,
        `payment ${id} did not pay order ${orderId}`,
      );
    } else {
      must(sum(tables.refundsOf(id)) === amount, `the ${outcome} payment ${id} was not refunded in full`);
    }
  }
}

module.exports = { checkPayments };
