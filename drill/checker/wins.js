const { sum } = require('./rows');

const CANDIDATES = {
  claim: (tables, { packetId, userId }) => tables.claimsOfClaimant(`${packetId} ${userId}`),
  purchase: (tables, { purchaseId }) => tables.ordersOfPurchase(purchaseId),
  order: (tables, { id }) => [tables.order(id) ?? {}],
  ticket: (tables, { id }) => tables.ticketsWithId(id),
  win: (tables, { rainId }) => tables.winsOfRain(rainId),
  completion: (tables, { refundId }) => tables.stepsOfRefund(refundId),
  failure: (tables, { refundId }) => tables.stepsOfRefund(refundId),
  sale: (tables, { id }) =>
    tables.sales
      .filter((sale) => sale.id === id)
      .map((sale) => ({ ...sale, startsAtMs: Number(sale.startsAt) })),
  effect: (tables, { key }) => tables.effectsOfKey(key),
};

/** A refund becomes smaller if one that was made at the provider has left too little of the payment. */
function wasLowered({ op, paymentId, amount }, confirmed, tables) {
  if (op !== 'refund' || amount > confirmed) return false;
  const refunds = tables.refundsOf(paymentId);
  return (
    refunds.some(({ outsideAt }) => outsideAt) &&
    sum(refunds) === tables.payments.find(({ id }) => id === paymentId).amount
  );
}

/** G3: whatever a 200 or 201 said has a row that says the same. */
function checkWins({ tables, told, must }) {
  for (const confirmation of told.confirmations) {
    const { of, row } = JSON.parse(confirmation);
    const fields = Object.entries(row).filter(([, value]) => value !== undefined);
    const isStored = CANDIDATES[of](tables, row).some((stored) =>
      fields.every(
        ([name, value]) => stored[name] === value || (name === 'amount' && wasLowered(stored, value, tables)),
      ),
    );
    must(isStored, `MySQL lacks a confirmed ${row.op ?? of}: ${JSON.stringify(row)}`);
  }
}

module.exports = { checkWins };
