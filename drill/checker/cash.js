const { lookup, sum } = require('./rows');

const OPS = ['top-up', 'payout', 'refund-top-up'];

/** What clients were told of top-ups and payouts. */
class CashTold {
  /** By key, what it made. */
  made = new Map();
  /** The keys that were answered with two different things. */
  doubled = [];

  /** Returns whether the exchange was about these. */
  hear({ op, key, body }) {
    if (!OPS.includes(op)) return false;
    if (body && (this.made.get(key) ?? body).id !== body.id) this.doubled.push(key);
    if (body) this.made.set(key, { id: body.id, amount: body.amount });
    return true;
  }
}

/** What top-ups and payouts have done to each wallet. */
function cashMoves({ topUps, payouts }) {
  return [
    ...topUps
      .filter(({ status }) => status === 'paid')
      .map(({ userId, amount, chargedBackAmount }) => ({ userId, amount: amount - chargedBackAmount })),
    ...payouts
      .filter(({ status }) => status !== 'failed')
      .map(({ userId, amount }) => ({ userId, amount: -amount })),
  ];
}

/** Each provider's money for wallets equals the ledger's, one by one and in all. Nothing is taken from Qiang's statuses. */
function checkCash({ tables, told, books, must }) {
  const rowsWithId = lookup([...tables.topUps, ...tables.payouts], ({ id }) => id);
  for (const { id, amount } of told.cash.made.values())
    must(rowsWithId(id)[0]?.amount === amount, `the top-up or payout ${id} of ${amount} is not stored`);
  must(told.cash.doubled.length === 0, `the keys ${told.cash.doubled} each made two top-ups or payouts`);

  for (const [provider, { payments, refunds, disputes, payouts }] of Object.entries(books)) {
    const isOwn = (row) => row.provider === provider;
    const [paymentsOf, transfersOf] = [payments, payouts].map((rows) =>
      lookup(rows, ({ number }) => number.slice(0, -1)),
    );
    const [refundsOf, disputesOf] = [refunds, disputes].map((rows) =>
      lookup(rows, ({ paymentReference }) => paymentReference),
    );
    for (const { id, heldAmount } of tables.topUps.filter(isOwn)) {
      const reference = paymentsOf(id)[0]?.reference;
      const lost = disputesOf(reference).filter(({ status }) => status === 'lost');
      const kept = sum(paymentsOf(id)) - sum(refundsOf(reference)) - sum(lost);
      // What a wallet could not give back is still held against it.
      const booked = 0 - tables.ledgerBalance('top_up', id) - heldAmount;
      must(kept === booked, `${provider} has ${kept} of top-up ${id}, and the ledger ${booked}`);
    }
    const ours = tables.payouts.filter((row) => isOwn(row) && !row.topUpId);
    for (const { id, account } of ours) {
      const [sent, booked] = [transfersOf(id), tables.ledgerBalance('payout', id)];
      must(
        sum(sent) === booked && sent.every((transfer) => transfer.account === account),
        `${provider} paid ${sum(sent)} for payout ${id}, and the ledger has ${booked}`,
      );
    }
    const total = ours.reduce((amount, { id }) => amount + tables.ledgerBalance('payout', id), 0);
    must(sum(payouts) === total, `${provider} paid out ${sum(payouts)} in all, and the ledger has ${total}`);
  }
  for (const { id, status } of tables.payouts)
    must(['completed', 'failed'].includes(status), `payout ${id} is still ${status}`);
}

module.exports = { CashTold, cashMoves, checkCash };
