const { setTimeout: sleep } = require('node:timers/promises');
const { AlipayStandIn, StripeStandIn, WechatPayStandIn } = require('../test/servers');

const FAULT_CHANCE = 0.12;
const LOST_CHANCE = 0.3;
const REPEAT_CHANCE = 0.3;
const LATE_FAILURE_CHANCE = 0.1;
const BY_HAND_CHANCE = 0.15;
const DISPUTE_CHANCE = 0.2;
/** Less than Qiang is told, so that it has to learn the limit. */
const CALLS_PER_SECOND = 6;
const MAX_DELAY_MS = 4_000;
const TICK_MS = 100;
const RETRY_MS = 500;

/** Stand-ins for all three payment providers. They misbehave from `misbehave` until `behave`. */
class Providers {
  standIns = [new StripeStandIn(), new WechatPayStandIn(), new AlipayStandIn()];
  /** How often each kind of misbehaviour happened. */
  counts = new Map();
  #deliveries = new Set();
  #doubted = new WeakSet();

  async start() {
    await Promise.all(this.standIns.map((standIn) => standIn.start()));
    return {
      ...Object.assign({}, ...this.standIns.map(({ env }) => env)),
      PUBLIC_URL: 'https://qiang.example',
      ...Object.fromEntries(this.standIns.map(({ name }) => [`${name.toUpperCase()}_RATE`, '25'])),
      PROVIDER_TIMEOUT_SECONDS: '1',
      CHECKOUT_HOLD_SECONDS: '3',
      TOP_UPS: 'on',
      TOP_UP_SECONDS: '4',
      PAYOUTS: 'on',
      PAYOUT_REVIEW_ABOVE: '850',
    };
  }

  async stop() {
    clearInterval(this.timer);
    await Promise.all(this.standIns.filter(({ url }) => url).map((standIn) => standIn.stop()));
  }

  misbehave(random, ports) {
    Object.assign(this, { random, ports, isMisbehaving: true });
    for (const standIn of this.standIns) {
      Object.assign(standIn, { callsPerSecond: CALLS_PER_SECOND, refundsApartMs: 2_000 });
      standIn.meddle = (operation) => {
        if (operation === 'refund')
          standIn.refundFate = this.#maybe(0.3, ['hang', 'refuse'], 'refund ') ?? 'succeed';
        if (operation === 'payout')
          standIn.payoutFate = this.#maybe(0.5, ['hang', 'refuse', 'unfunded'], 'payout ') ?? 'succeed';
        return this.#maybe(FAULT_CHANCE, ['500', 'hang', 'lost'], 'call ');
      };
    }
    this.timer = setInterval(() => this.standIns.forEach((standIn) => this.#tick(standIn)), TICK_MS);
  }

  behave() {
    this.isMisbehaving = false;
    for (const standIn of this.standIns) standIn.callsPerSecond = 10 * CALLS_PER_SECOND;
  }

  /** No refund, payout or dispute is in progress, and no notification is on its way. */
  get isAtRest() {
    const isBusy = ({ outbox, refunds, payouts, disputes }) =>
      outbox.length > 0 ||
      payouts.some(({ status }) => status === 'waiting') ||
      disputes.some(({ status }) => status === 'open') ||
      refunds.some(({ status }) => status === 'processing');
    return this.#deliveries.size === 0 && !this.standIns.some(isBusy);
  }

  books() {
    return Object.fromEntries(this.standIns.map((standIn) => [standIn.name, standIn.books()]));
  }

  /** It is tried once, and must change nothing. */
  forge(standIn, checkout) {
    this.#count('forged notification');
    return this.#post(standIn, standIn.oddNotification(checkout, this.random.pick(standIn.flaws)));
  }

  /** A little after a payment, somebody may refund in the dashboard, or the buyer go to their bank. */
  async #followPayment(standIn, trade) {
    await sleep(this.random.between(0, MAX_DELAY_MS));
    const left = standIn.refundable(trade);
    if (left > 0 && this.#maybe(BY_HAND_CHANCE, ['by hand'], 'refund '))
      standIn.refundByHand(trade, this.random.pick([left, Math.ceil(left / 3)]));
    else if (standIn.openDispute && this.#maybe(DISPUTE_CHANCE, ['opened'], 'dispute '))
      standIn.openDispute(trade);
  }

  #tick(standIn) {
    // Stripe replays a refused transfer for a day, which the drill cannot wait for.
    for (const [key, { asked, answer }] of (!this.isMisbehaving && standIn.keptAnswers) || [])
      if (asked[0] === '/v1/transfers' && answer.status === 400) standIn.keptAnswers.delete(key);
    if (standIn.limited > 0) this.counts.set(`${standIn.name} 429`, standIn.limited);
    for (const trade of standIn.paidTrades.values()) {
      if (this.#doubted.has(trade)) continue;
      this.#doubted.add(trade);
      this.#followPayment(standIn, trade);
    }
    for (const dispute of standIn.disputes)
      if (dispute.status === 'open' && this.random.chance(0.05))
        standIn.closeDispute(dispute, this.random.pick(['won', 'lost']));
    for (const refund of standIn.refunds) {
      if (refund.status === 'processing' && this.random.chance(0.1))
        standIn.endRefund(refund, this.#maybe(0.4, ['failed'], 'hanging refund ') ?? 'succeeded');
      if (refund.status !== 'succeeded' || refund.details.isByHand || this.#doubted.has(refund)) continue;
      this.#doubted.add(refund);
      if (
        standIn.mayEnd(refund, 'failed') &&
        this.#maybe(LATE_FAILURE_CHANCE, ['failed'], 'completed refund ')
      )
        standIn.endRefund(refund, 'failed');
    }
    for (const payout of standIn.payouts) {
      if (payout.status === 'waiting' && this.random.chance(0.1))
        standIn.endPayout(payout, this.#maybe(0.4, ['failed'], 'hanging payout ') ?? 'succeeded');
      // Qiang has heard of the success by then, unless a fault was in the way.
      if (payout.status !== 'succeeded' || Date.now() < payout.createdAt + 2_000 || this.#doubted.has(payout))
        continue;
      this.#doubted.add(payout);
      if (this.#maybe(LATE_FAILURE_CHANCE, ['failed'], 'completed payout '))
        standIn.endPayout(payout, 'failed');
    }
    for (const notification of standIn.outbox.splice(0)) {
      // Without Stripe's notification, Qiang would learn of a refund's late failure only a week later.
      const mayBeLost = notification.kind !== 'refund' || standIn.name !== 'stripe';
      if (mayBeLost && this.#maybe(LOST_CHANCE, ['lost'], 'notification ')) continue;
      this.#deliver(standIn, notification);
      if (this.#maybe(REPEAT_CHANCE, ['repeated'], 'notification ')) this.#deliver(standIn, notification);
    }
  }

  async #deliver(standIn, notification) {
    const delivery = Symbol();
    this.#deliveries.add(delivery);
    if (this.#maybe(0.5, ['late'], 'notification ')) await sleep(this.random.between(0, MAX_DELAY_MS));
    while (!(await this.#post(standIn, notification))) await sleep(RETRY_MS);
    this.#deliveries.delete(delivery);
  }

  async #post(standIn, notification) {
    const port = this.random.pick(this.ports());
    const url = `http://127.0.0.1:${port}/v1/providers/${standIn.name}/notifications`;
    return port !== undefined && (await standIn.deliver(notification, url)).acknowledged;
  }

  #maybe(chance, choices, label) {
    if (!this.isMisbehaving || !this.random.chance(chance)) return undefined;
    const choice = this.random.pick(choices);
    this.#count(label + choice);
    return choice;
  }

  #count(name) {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }
}

module.exports = { Providers };
