const { lookup, sum } = require('./rows');

/** G6 for what Qiang collected: each provider's books are equal to ours, payment by payment. */
function checkBooks({ tables, books, must }) {
  const collected = tables.payments.filter(({ checkoutId }) => checkoutId !== null);
  const oursOf = lookup(collected, ({ provider, reference }) => `${provider} ${reference}`);
  const known = new Set();
  const topUpIds = new Set(tables.topUps.map(({ id }) => id));
  for (const [provider, { payments, refunds, disputes }] of Object.entries(books)) {
    const theirRefundsOf = lookup(refunds, ({ paymentReference }) => paymentReference);
    const disputesOf = lookup(disputes, ({ paymentReference }) => paymentReference);
    for (const { number, reference, amount } of payments) {
      if (topUpIds.has(number.slice(0, -1))) continue;
      const [ours] = oursOf(`${provider} ${reference}`);
      known.add(ours);
      must(
        ours?.checkoutId === number && ours.amount === amount,
        `${provider} took ${amount} as ${reference}, and Qiang has ${ours?.amount}`,
      );
      const [dispute] = disputesOf(reference);
      const isDisputedAlike = dispute
        ? ours?.disputeStatus === dispute.status && ours.disputedAmount === dispute.amount
        : !ours?.disputeStatus;
      must(
        isDisputedAlike,
        `the dispute of ${reference} is ${dispute?.status} at ${provider}, and ${ours?.disputeStatus} by Qiang`,
      );
      const ourRefunds = tables.refundsOf(ours?.id);
      const paidBack = sum(theirRefundsOf(reference));
      const completed = ourRefunds.filter(({ status }) => status === 'completed');
      // After a lost dispute the buyer has the money, so a refund stays unpaid.
      must(
        paidBack === sum(completed) && (completed.length === ourRefunds.length || dispute?.status === 'lost'),
        `${provider} paid back ${paidBack} of ${reference}, and Qiang's refunds are ${ourRefunds.map(({ amount, status }) => `${amount} ${status}`).join(', ') || 'none'}`,
      );
    }
  }
  for (const payment of collected)
    must(known.has(payment), `${payment.provider} never took the payment ${payment.id}`);
}

module.exports = { checkBooks };
