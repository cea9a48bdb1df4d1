const { createHmac } = require('node:crypto');
const { isDeepStrictEqual } = require('node:util');
const { DAY, MINUTE, firstInvalid, fits, json, randomHex, seconds, total } = require('./formats');
const { StandIn, paymentOf } = require('./stand-in');
const { StripeList } = require('./stripe-list');
const objects = require('./stripe-objects');

const { error, invalid, missing, parseParameters } = objects;

/** These have no minor unit, yet Stripe counts them in hundredths. */
const WHOLE_HUNDREDS = ['isk', 'ugx'];
/** The account is paid out in dollars, so the least is what converts to 50 cents. */
const MINIMUMS = { usd: 50, cny: 360 };
/** What the account has turned on. Only the card's money comes at once. */
const METHODS = ['card', 'sepa_debit', 'us_bank_account', 'boleto', 'customer_balance'];
const ROUTES = [
  [/^POST \/v1\/checkout\/sessions$/, 'start', 'createSession'],
  [/^GET \/v1\/checkout\/sessions\/(\w+)$/, 'query', 'retrieveSession'],
  [/^POST \/v1\/checkout\/sessions\/(\w+)\/expire$/, 'close', 'expireSession'],
  [/^POST \/v1\/refunds$/, 'refund', 'createRefund'],
  [/^GET \/v1\/refunds\/(\w+)$/, 'refund-query', 'retrieveRefund'],
  [/^GET \/v1\/refunds$/, 'statement', 'listRefunds'],
  [/^POST \/v1\/transfers$/, 'payout', 'createTransfer'],
  [/^GET \/v1\/transfers$/, 'payout-query', 'listTransfers'],
  [/^GET \/v1\/charges$/, 'statement', 'listCharges'],
  [/^GET \/v1\/disputes$/, 'dispute', 'listDisputes'],
  [/^GET \/v1\/webhook_endpoints$/, 'check', 'listEndpoints'],
];

const newId = (prefix) => `${prefix}_${randomHex(24)}`;
const isMetadata = (metadata) =>
  Object.entries(metadata).every(([key, value]) => key.length <= 40 && fits(value, /^.{0,500}$/su));

const transferOf = ({ reference, number, account, amount, status, createdAt }) => ({
  id: reference,
  object: 'transfer',
  amount,
  amount_reversed: status === 'failed' ? amount : 0,
  reversed: status === 'failed',
  created: seconds(createdAt),
  destination: account,
  transfer_group: number,
});

/** A trade is a Checkout Session. With a delayed method it is 'pending', and then 'paid' or 'failed'. */
class StripeStandIn extends StandIn {
  name = 'stripe';
  channels = ['checkout'];
  secretKey = newId('sk_test');
  webhookSecret = newId('whsec');
  /** A sandbox's limit. A live account has as many for each endpoint. */
  callsPerSecond = 25;
  /** The account's webhook endpoints, as Stripe lists them. */
  endpoints = [];
  sessions = new Map();
  keptAnswers = new Map();
  chargeList = new StripeList(objects.charge);
  refundList = new StripeList(objects.refund);

  get env() {
    return {
      STRIPE_SECRET_KEY: this.secretKey,
      STRIPE_WEBHOOK_SECRET: this.webhookSecret,
      STRIPE_API_URL: this.url,
    };
  }

  /** With `delayed` the buyer takes a slow method that is too new to be excluded. */
  pay(checkout, { delayed } = {}) {
    if (!delayed) return super.pay(checkout);
    const trade = this.open(checkout);
    if (!trade) return null;
    this.charge(trade);
    trade.state = 'pending';
    this.announceSession('other', 'completed', trade);
    return paymentOf(trade);
  }

  settle(checkout, succeeded) {
    const trade = this.tradeOf(checkout);
    if (trade.state !== 'pending') throw new Error('No delayed payment is under way');
    if (succeeded) {
      this.book(trade);
      this.announceSession('payment', 'async_payment_succeeded', trade);
    } else {
      trade.state = 'failed';
      this.announceSession('other', 'async_payment_failed', trade);
    }
  }

  openDispute(trade) {
    const dispute = { id: newId('dp'), trade, status: 'open', createdAt: Date.now() };
    this.disputes.push((trade.dispute = dispute));
    this.announceDispute('created', dispute);
    return dispute;
  }

  closeDispute(dispute, status) {
    this.announceDispute('closed', Object.assign(dispute, { status }));
  }

  /** What an endpoint sends that was made for thin events. */
  thinNotification() {
    const event = {
      object: 'v2.core.event',
      type: 'v1.checkout.session.completed',
      related_object: { id: newId('cs') },
    };
    return { request: () => this.webhook(event, { id: randomHex(32), signedAt: Date.now() }) };
  }

  aDayPasses() {
    this.keptAnswers.clear();
  }

  addStrayPayment({ number, amount }) {
    return super.addStrayPayment({
      number,
      amount,
      currency: 'cny',
      intentMetadata: { qiang_checkout: number },
    });
  }

  refuseStranger({ headers }) {
    return headers.authorization === `Bearer ${this.secretKey}`
      ? null
      : error(401, 'Invalid API Key provided');
  }

  route(request) {
    const { operation, action, part } = this.match(ROUTES, request);
    if (!action) return null;
    const parameters = parseParameters(request);
    return {
      operation: action === 'listRefunds' && parameters.payment_intent ? 'refund-query' : operation,
      act: () => this.once(request, () => this[action](parameters, part)),
    };
  }

  /** The fault '500-kept' is a 500 from past the idempotency layer, which Stripe repeats for that key. */
  failure(fault, request) {
    if (fault === '429') return error(429, 'Too many requests', { code: 'rate_limit' });
    const fail = () => error(500, 'An unknown error occurred', { type: 'api_error' });
    return fault === '500-kept' ? this.once(request, fail) : fail();
  }

  /** A key keeps its first answer, even a refusal, unless the parameters were invalid. */
  once(request, act) {
    const key = request.headers['idempotency-key'];
    if (!key || request.method !== 'POST') return act();
    const asked = [request.url.pathname, parseParameters(request)];
    const kept = this.keptAnswers.get(key);
    if (!kept) {
      const answer = act();
      if (!answer.isInvalid) this.keptAnswers.set(key, { asked, answer });
      return answer;
    }
    if (!isDeepStrictEqual(kept.asked, asked))
      return error(400, 'This key was first used with other parameters', { type: 'idempotency_error' });
    return { ...kept.answer, headers: { ...kept.answer.headers, 'idempotent-replayed': 'true' } };
  }

  createSession(parameters) {
    const { client_reference_id: number = null, metadata = {}, line_items: items = {} } = parameters;
    const intentMetadata = parameters.payment_intent_data?.metadata ?? {};
    const lines = Object.values(items).map(({ quantity, price_data: price }) => ({
      amount: price?.unit_amount * quantity,
      currency: price?.currency?.toLowerCase(),
      name: price?.product_data?.name,
    }));
    const amount = total(lines);
    const currency = lines[0]?.currency;
    const now = seconds(Date.now()) * 1000;
    const expiresAt = parameters.expires_at ? parameters.expires_at * 1000 : now + DAY;
    const field = firstInvalid({
      mode: parameters.mode === 'payment',
      line_items:
        fits(currency, /^[a-z]{3}$/) && lines.every((line) => line.name && line.currency === currency),
      unit_amount:
        Number.isInteger(amount) && amount > 0 && !(WHOLE_HUNDREDS.includes(currency) && amount % 100),
      client_reference_id: number === null || fits(number, /^.{1,200}$/su),
      expires_at:
        Number.isInteger(expiresAt / 1000) && expiresAt >= now + 30 * MINUTE && expiresAt <= now + DAY,
      metadata: isMetadata(metadata) && isMetadata(intentMetadata),
      success_url: URL.canParse(parameters.success_url),
    });
    if (field) return invalid(field);

    if (amount < (MINIMUMS[currency] ?? 50))
      return error(400, 'The total must convert to at least 50 cents', { code: 'amount_too_small' });

    const excluded = Object.values(parameters.excluded_payment_method_types ?? {});
    const id = newId('cs_test');
    const url = `${this.url}/c/pay/${id}`;
    const trade = this.newTrade({ id, url, number, amount, currency, expiresAt, metadata, intentMetadata });
    trade.subject = lines[0].name;
    trade.methods = METHODS.filter((method) => !excluded.includes(method));
    this.sessions.set(id, trade);
    this.trades.set(number, trade);
    return json(200, objects.session(trade));
  }

  retrieveSession({ expand = {} }, id) {
    const trade = this.session(id);
    return trade ? json(200, objects.session(trade, Object.values(expand))) : missing(id);
  }

  expireSession(parameters, id) {
    const trade = this.session(id);
    // This refusal has no code, so only a retrieval tells a paid session from an expired one.
    if (trade && trade.state !== 'open') return error(400, 'Only an open Checkout Session can be expired');
    if (trade) this.expire(trade);
    return this.retrieveSession(parameters, id);
  }

  createRefund({ payment_intent: reference, amount: asked, metadata = {} }) {
    const field = firstInvalid({
      payment_intent: reference,
      amount: asked === undefined || fits(asked, /^[1-9]\d*$/),
      metadata: isMetadata(metadata),
    });
    if (field) return invalid(field);
    const trade = this.paidTrades.get(reference);
    if (!trade) return missing(reference);
    const left = this.refundable(trade);
    const amount = Number(asked ?? left);
    if (trade.dispute && trade.dispute.status !== 'won')
      return error(400, 'The charge has been charged back', { code: 'charge_disputed' });
    if (left === 0)
      return error(400, 'The charge has already been refunded', { code: 'charge_already_refunded' });
    if (amount > left)
      return error(400, 'The amount is greater than what is unrefunded', { param: 'amount' });
    if (this.refundFate === 'refuse')
      return error(400, 'Insufficient funds in your Stripe balance', { code: 'balance_insufficient' });

    const id = newId('re');
    const refund = this.addRefund(trade, metadata.qiang_refund, amount, { id, metadata });
    if (this.refundFate === 'succeed') this.endRefund(refund, 'succeeded');
    return json(200, objects.refund(refund));
  }

  retrieveRefund(_parameters, id) {
    const refund = this.refundList.get(id);
    return refund ? json(200, objects.refund(refund)) : missing(id);
  }

  listRefunds({ payment_intent: reference, ...parameters }) {
    if (!reference) return this.refundList.page(parameters);
    const trade = this.paidTrades.get(reference);
    if (!trade) return missing(reference);
    const list = new StripeList(objects.refund);
    for (const refund of trade.refunds) list.add(refund.details.id, refund);
    return list.page(parameters);
  }

  /** Only the idempotency key keeps a repeat from being a second transfer. One that is made has arrived. */
  createTransfer({ amount, currency, destination: account, transfer_group: number }) {
    const field = firstInvalid({
      amount: fits(amount, /^[1-9]\d*$/),
      currency: fits(currency, /^[a-z]{3}$/),
      destination: fits(account, /^acct_/),
    });
    if (field) return invalid(field);
    if (this.payoutFate === 'refuse')
      return error(400, `No such destination: '${account}'`, { code: 'resource_missing' });
    if (this.payoutFate === 'unfunded')
      return error(400, 'Insufficient funds in your Stripe balance', { code: 'balance_insufficient' });
    const fields = { reference: newId('tr'), number, account, amount: Number(amount), status: 'succeeded' };
    return json(200, transferOf(this.addPayout(fields)));
  }

  listTransfers({ transfer_group: number, ...parameters }) {
    const list = new StripeList(transferOf);
    for (const payout of this.payouts)
      if (!number || payout.number === number) list.add(payout.reference, payout);
    return list.page(parameters);
  }

  newAccount() {
    return newId('acct');
  }

  announcePayout(payout) {
    if (payout.status !== 'failed') return;
    const event = objects.event('transfer.reversed', transferOf(payout));
    this.announce('payout', payout, (stamp) => this.webhook(event, stamp));
  }

  listCharges(parameters) {
    return this.chargeList.page(parameters);
  }

  listDisputes({ payment_intent: reference, ...parameters }) {
    const list = new StripeList(objects.dispute);
    for (const dispute of this.disputes)
      if (!reference || dispute.trade.reference === reference) list.add(dispute.id, dispute);
    return list.page(parameters);
  }

  listEndpoints() {
    return json(200, { object: 'list', data: this.endpoints, has_more: false });
  }

  /** No timers run, so a session expires when it is next looked at. */
  session(id) {
    const trade = this.sessions.get(id);
    if (trade?.state === 'open' && Date.now() >= trade.expiresAt) this.expire(trade);
    return trade;
  }

  expire(trade) {
    trade.state = 'closed';
    this.announceSession('other', 'expired', trade);
  }

  /** A start that was repeated leaves a spare session with the same number. The one that a buyer has is its trade. */
  tradeOf(checkout) {
    const trade = this.known(this.session(checkout.url?.split('/').pop()), checkout);
    this.trades.set(trade.number, trade);
    return trade;
  }

  newReference() {
    return newId('pi');
  }

  charge(trade) {
    Object.assign(trade, { reference: this.newReference(), chargeId: newId('ch'), chargedAt: Date.now() });
    this.chargeList.add(trade.chargeId, trade);
  }

  book(trade) {
    if (!trade.chargeId) this.charge(trade);
    return super.book(trade);
  }

  addRefund(...terms) {
    const refund = super.addRefund(...terms);
    this.refundList.add(refund.details.id, refund);
    return refund;
  }

  /** The buyer's bank may send a refund back weeks after it succeeded. */
  mayEnd(refund, status) {
    return super.mayEnd(refund, status) || (refund.status === 'succeeded' && status === 'failed');
  }

  announcePayment(trade) {
    this.announceSession('payment', 'completed', trade);
  }

  announceSession(kind, change, trade) {
    const event = objects.event(`checkout.session.${change}`, objects.session(trade));
    this.announce(kind, trade, (stamp) => this.webhook(event, stamp));
  }

  announceRefund(refund) {
    const event = objects.event(
      refund.status === 'failed' ? 'refund.failed' : 'refund.updated',
      objects.refund(refund),
    );
    this.announce('refund', refund.details.trade, (stamp) => this.webhook(event, stamp));
  }

  announceDispute(change, dispute) {
    const event = objects.event(`charge.dispute.${change}`, objects.dispute(dispute));
    this.announce('dispute', dispute.trade, (stamp) => this.webhook(event, stamp));
  }

  oddRequest(trade, flaw, stamp) {
    if (flaw === 'unpaid')
      trade = { ...trade, state: 'pending', reference: trade.reference ?? this.newReference() };
    if (flaw === 'other-currency') trade = { ...trade, currency: trade.currency === 'usd' ? 'eur' : 'usd' };
    const event = objects.event('checkout.session.completed', objects.session(trade));
    if (flaw === 'other-merchant') event.account = newId('acct');
    return this.webhook(event, stamp, flaw === 'forged' ? newId('whsec') : this.webhookSecret);
  }

  webhook(event, { id, signedAt }, secret = this.webhookSecret) {
    // Indented as Stripe's are, so that a check of parsed and rewritten JSON fails.
    const body = JSON.stringify({ id: `evt_${id}`, ...event }, null, 2);
    const time = seconds(signedAt);
    const signature = createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
    return {
      headers: {
        'content-type': 'application/json; charset=utf-8',
        'stripe-signature': `t=${time},v1=${signature}`,
      },
      body,
    };
  }

  acknowledges(status) {
    return status >= 200 && status < 300;
  }
}

module.exports = { StripeStandIn };
