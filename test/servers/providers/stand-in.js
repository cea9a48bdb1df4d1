const { MINUTE, chinaTime, randomHex, total } = require('./formats');
const { ProviderServer } = require('./provider-server');

const paymentOf = ({ number, reference, amount }) => ({ number, reference, amount });

/**
 * A provider's books, and the buyer who pays into them. A trade's `state` is 'open', 'paid' or 'closed', or one
 * that only its provider knows. A subclass supplies:
 *
 * - `tradeOf(checkout)`: the trade behind what the merchant handed out
 * - `newReference()`: its own name for a payment
 * - `announcePayment(trade)` and `announceRefund(refund)`, which fill the outbox
 * - `newAccount()`: a user's account, and `announcePayout(payout)` if it tells of a payout's end
 * - `oddRequest(trade, flaw, stamp)` for each of its `flaws`
 */
class StandIn extends ProviderServer {
  flaws = ['forged', 'stale', 'unpaid', 'other-merchant', 'other-currency'];
  /** 'succeed', 'hang' or 'refuse'. */
  refundFate = 'succeed';
  /** 'succeed', 'hang' (it waits for its user, or is slow), 'refuse' (no such account) or 'unfunded'. */
  payoutFate = 'succeed';
  /** Every transfer that was made. A `status` is 'waiting', 'succeeded' or 'failed'. */
  payouts = [];
  outbox = [];
  refunds = [];
  disputes = [];
  trades = new Map();
  paidTrades = new Map();
  downloads = new Map();

  /** The buyer opens or scans a checkout. Gives its trade, or null if it cannot be paid. */
  open(checkout) {
    const trade = this.tradeOf(checkout);
    return trade.state === 'open' && Date.now() < trade.expiresAt ? trade : null;
  }

  pay(checkout) {
    const trade = this.open(checkout);
    if (!trade) return null;
    const payment = this.book(trade);
    this.announcePayment(trade);
    return payment;
  }

  endRefund(refund, status) {
    if (!this.mayEnd(refund, status))
      throw new Error(`A refund that is ${refund.status} cannot end as ${status}`);
    refund.status = status;
    refund.details.endedAt = Date.now();
    this.announceRefund(refund);
  }

  /** Somebody refunds in the provider's dashboard, so the refund has nothing of Qiang's. */
  refundByHand(trade, amount, status = 'succeeded') {
    if (amount > this.refundable(trade)) throw new Error(`Less than ${amount} is left to refund`);
    const id = `re_${randomHex(24)}`;
    const refund = this.addRefund(trade, id, amount, { id, metadata: {}, isByHand: true });
    if (status !== 'processing') this.endRefund(refund, status);
    return refund;
  }

  addPayout(fields) {
    const payout = { reference: this.newReference(), status: 'waiting', createdAt: Date.now(), ...fields };
    this.payouts.push(payout);
    if (this.payoutFate === 'succeed') this.endPayout(payout, 'succeeded');
    return payout;
  }

  payoutNamed(number) {
    return this.payouts.find((payout) => payout.number === number);
  }

  /** The user confirms it or lets it lapse, or it comes back after it succeeded. */
  endPayout(payout, status) {
    payout.status = status;
    this.announcePayout?.(payout);
  }

  oddNotification(checkout, flaw) {
    if (!this.flaws.includes(flaw)) return null;
    const trade = this.tradeOf(checkout);
    const isPaid = flaw !== 'unpaid';
    const claimed = isPaid
      ? { ...trade, state: 'paid', reference: trade.reference ?? this.newReference(), paidAt: Date.now() }
      : { ...trade, state: 'open', paidAt: undefined };
    const id = randomHex(32);
    const signedAt = () => Date.now() - (flaw === 'stale' ? 10 * MINUTE : 0);
    return {
      kind: isPaid ? 'payment' : 'other',
      number: trade.number,
      request: () => this.oddRequest(claimed, flaw, { id, signedAt: signedAt() }),
    };
  }

  aDayPasses() {
    this.downloads.clear();
  }

  books() {
    return {
      payments: [...this.paidTrades.values()].map(paymentOf),
      refunds: this.refunds.filter(({ status }) => status === 'succeeded'),
      payouts: this.payouts.filter(({ status }) => status === 'succeeded'),
      disputes: this.disputes.map(({ trade, status }) => ({
        paymentReference: trade.reference,
        amount: trade.amount,
        status,
      })),
    };
  }

  addStrayPayment(fields) {
    const trade = this.newTrade({ subject: 'Stray', channel: this.channels[0], ...fields });
    this.trades.set(trade.number, trade);
    return this.book(trade);
  }

  newTrade(fields) {
    return { state: 'open', createdAt: Date.now(), refunds: [], ...fields };
  }

  book(trade) {
    Object.assign(trade, {
      state: 'paid',
      reference: trade.reference ?? this.newReference(),
      paidAt: Date.now(),
    });
    this.paidTrades.set(trade.reference, trade);
    return paymentOf(trade);
  }

  /** A checkout that the provider would not even show is the merchant's bug, and no refusal. */
  known(trade, checkout) {
    if (!trade) throw new Error(`${this.name} knows no checkout ${JSON.stringify(checkout)}`);
    return trade;
  }

  expectSigned(isSigned) {
    if (isSigned) return;
    this.badSignatures++;
    throw new Error(`The signature of this ${this.name} checkout is wrong`);
  }

  refundable(trade) {
    return trade.amount - total(trade.refunds.filter(({ status }) => status !== 'failed'));
  }

  addRefund(trade, number, amount, details) {
    const refund = { number, paymentReference: trade.reference, amount, status: 'processing' };
    // Not enumerable, so that a test can compare a refund as a whole.
    Object.defineProperty(refund, 'details', { value: { trade, createdAt: Date.now(), ...details } });
    trade.refunds.push(refund);
    this.refunds.push(refund);
    return refund;
  }

  mayEnd(refund, status) {
    return refund.status === 'processing' && ['succeeded', 'failed'].includes(status);
  }

  /** `build` runs for each delivery. A repeated notification keeps its id, and is signed anew. */
  announce(kind, trade, build) {
    const id = randomHex(32);
    this.outbox.push({ kind, number: trade.number, request: () => build({ id, signedAt: Date.now() }) });
  }

  /** Today has a bill too, though a real one comes only the next morning. */
  paidOn(day) {
    return [...this.paidTrades.values()].filter(({ paidAt }) => chinaTime(paidAt).startsWith(day));
  }

  offerDownload(path, file, lifeMs) {
    const token = randomHex(32);
    this.downloads.set(token, { file, expiresAt: Date.now() + lifeMs });
    return `${this.url}${path}?token=${token}`;
  }

  download(token) {
    const offer = this.downloads.get(token);
    return Date.now() < offer?.expiresAt ? { status: 200, body: offer.file } : null;
  }
}

module.exports = { StandIn, paymentOf };
