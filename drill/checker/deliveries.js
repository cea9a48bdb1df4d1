/** No order of a sale with `delivery` is paid without its fee, or on the approval of another address. */
function checkDeliveries({ tables, told, must }) {
  for (const order of tables.orders) {
    const terms = JSON.parse(tables.sale(order.saleId)?.delivery ?? 'null');
    if (terms && ['paid', 'refunded'].includes(order.status)) checkPaid(order, terms, tables, must);
  }
  for (const { id, version, option, line1 } of told.choices) {
    const order = tables.order(id);
    const isSame =
      order?.deliveryOption === option && (order.isErased || JSON.parse(order.address)?.line1 === line1);
    must(
      order?.deliveryVersion > version || (order?.deliveryVersion === version && isSame),
      `order ${id} has lost version ${version} of its delivery`,
    );
  }
}

function checkPaid(order, { options, needsApproval }, tables, must) {
  const { id, quantity, adjustment, deliveryOption, deliveryStatus, deliveryVersion } = order;
  const option = options.find(({ code }) => code === deliveryOption);
  const due = quantity * tables.sale(order.saleId).price + option?.fee + adjustment;
  const paid = tables.paymentsOfOrder(id).find((payment) => payment.id === order.paymentId)?.amount ?? 0;
  must(paid === due, `order ${id} was paid ${paid} with the delivery ${deliveryOption}`);
  // The load's host adds as much tax as the version that it approves.
  if (needsApproval)
    must(
      deliveryStatus === 'approved' && adjustment === deliveryVersion,
      `order ${id} was paid without an approval of its address`,
    );
}

module.exports = { checkDeliveries };
