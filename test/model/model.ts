import { sum } from '../support';

const isOpen = ({ status }) => status === 'awaiting_payment';

/**
 * The contract as plain code: one sale, a few wallets, and their packets and rains. The sale may be in a promotion, beside
 * a free sample that never runs out. Each operation returns the status
 * or the error code that Qiang must answer with. Users are numbers.
 */
export class Model {
  released = 0;
  removed = 0;
  paused = false;
  closed = false;
  futureReleases = [];
  orders = [];
  payments = [];
  refunds = [];
  packets = [];
  rains = [];
  keys = new Map();
  samples = [];

  constructor({ quantity, price, perUserLimit, promotionLimit, balances }) {
    Object.assign(this, { released: quantity, price, perUserLimit, promotionLimit, balances: [...balances] });
  }

  get stock() {
    const { released, removed } = this;
    const reserved = sum(this.orders.filter(isOpen).map(({ held }) => held));
    const sold = sum(this.orders.map(({ held }) => held)) - reserved;
    const loaded = released + sum(this.futureReleases.map(({ quantity }) => quantity));
    return { loaded, released, reserved, sold, removed, available: released - reserved - sold - removed };
  }

  transfer(user, amount) {
    if (this.balances[user] + amount < 0) return 'insufficient_funds';
    this.balances[user] += amount;
    return 201;
  }

  /** A key stays with the purchase that it was first answered with, which is its user's newest. */
  buyWithKey(user, key, quantity, expectedPrice) {
    const [name, body] = [`${user}:${key}`, `${quantity}:${expectedPrice}`];
    if (this.keys.has(name)) return this.keys.get(name).body === body ? 200 : 'idempotency_key_reused';
    const outcome = this.buy(user, quantity, expectedPrice);
    if (typeof outcome === 'number')
      this.keys.set(name, { body, order: this.orders.findLast((order) => order.user === user) });
    return outcome;
  }

  buy(user, quantity, expectedPrice) {
    const own = this.orders.filter((order) => order.user === user);
    const open = own.find(isOpen);
    if (open) return open.quantity === quantity ? 200 : 'purchase_in_progress';
    if (this.closed) return 'ended';
    if (this.paused) return 'paused';
    if ((expectedPrice ?? this.price) !== this.price) return 'price_changed';
    if (quantity + sum(own.map(({ held }) => held)) > this.perUserLimit) return 'limit_reached';
    if (quantity > this.stock.available) return 'sold_out';
    if (!this.fitsPromotion(user, quantity)) return 'limit_reached';
    const total = quantity * this.price;
    this.orders.push({
      user,
      quantity,
      held: quantity,
      total,
      status: 'awaiting_payment',
      refundedAmount: 0,
    });
    return 201;
  }

  takeSample(user) {
    if (!this.fitsPromotion(user, 1)) return 'limit_reached';
    this.samples.push({ user, held: 1, paidBy: 'nobody' });
    return 201;
  }

  setPromotionLimit(limit) {
    this.promotionLimit = limit;
    return 200;
  }

  pay(order) {
    if (order.paidBy) return 200;
    if (!isOpen(order)) return 'invalid_state';
    if (this.transfer(order.user, -order.total) !== 201) return 'insufficient_funds';
    Object.assign(order, { status: 'paid', paidBy: 'wallet' });
    return 200;
  }

  /** `status` is `cancelled` or `expired`. */
  abandon(order, status) {
    if (isOpen(order)) Object.assign(order, { status, held: 0 });
    return order.status === status ? 200 : 'invalid_state';
  }

  report(order, reference, amount, isInTime) {
    const earlier = this.payments.find((payment) => payment.reference === reference);
    if (earlier) return earlier.order === order && earlier.amount === amount ? 200 : 'reference_reused';
    this.payments.push({ order, reference, amount });
    const isSaved = isInTime && amount === order.total && this.canTakeAgain(order);
    if (order.paidBy) this.owe(order, amount, 'duplicate');
    else if (!isOpen(order) && !isSaved) this.owe(order, amount, 'late');
    else if (amount !== order.total) this.owe(order, amount, 'wrong_amount');
    else Object.assign(order, { status: 'paid', paidBy: 'provider', held: order.quantity });
    return 201;
  }

  refund(order, namedAmount, restockQuantity) {
    const amount = namedAmount ?? order.total - order.refundedAmount;
    if (!order.paidBy) return 'invalid_state';
    if (amount === 0 || order.refundedAmount + amount > order.total) return 'refund_exceeds_payment';
    if (restockQuantity > order.held) return 'invalid_state';
    if (!namedAmount && restockQuantity > 0 && restockQuantity < order.held) return 'validation_failed';
    order.held -= restockQuantity;
    order.refundedAmount += amount;
    if (order.refundedAmount === order.total) order.status = 'refunded';
    if (order.paidBy === 'wallet') this.refundToWallet(order.user, amount, 'requested');
    else this.owe(order, amount, 'requested');
    return 201;
  }

  restock(order, quantity) {
    if (!order.paidBy || quantity > order.held) return 'invalid_state';
    order.held -= quantity;
    return 201;
  }

  owedFor(order) {
    const isOwed = (refund) =>
      refund.order === order && refund.cause === 'requested' && refund.status !== 'completed';
    return sum(this.refunds.filter(isOwed).map(({ amount }) => amount));
  }

  /** `status` is `completed` or `failed`. Every failure has the same note. */
  settleRefund(refund, status, reference = null) {
    const has = (wanted) =>
      refund.steps.some((step) => step.status === wanted && step.reference === reference);
    if (has(status)) return 200;
    if (status === 'completed' && refund.status === 'completed') return 'refund_already_paid';
    if (status === 'completed' && has('failed')) return 'invalid_state';
    if (refund.status === 'completed' && !(reference && reference === refund.steps.at(-1).reference))
      return 'invalid_state';
    refund.status = status;
    refund.steps.push({ status, reference });
    return 200;
  }

  edit(fields) {
    if (this.closed) return 'invalid_state';
    Object.assign(this, fields);
    return 200;
  }

  close(cancelUnpaid) {
    this.closed = true;
    if (cancelUnpaid) for (const order of this.orders) this.abandon(order, 'cancelled');
    return 200;
  }

  addRelease(quantity, isFuture) {
    if (this.closed) return 'invalid_state';
    if (isFuture) this.futureReleases.push({ quantity });
    else this.released += quantity;
    return 201;
  }

  deleteRelease(release) {
    this.futureReleases = this.futureReleases.filter((each) => each !== release);
    return 204;
  }

  remove(quantity) {
    if (quantity > this.stock.available) return 'insufficient_stock';
    this.removed += quantity;
    return 201;
  }

  send(user, amount, count, recipients) {
    if (amount < count) return 'validation_failed';
    if (this.transfer(user, -amount) !== 201) return 'insufficient_funds';
    this.packets.push({ user, count, recipients, left: amount, status: 'open', shares: new Map() });
    return 201;
  }

  /** The draw is Qiang's, so the model takes its `share` and only checks that it was possible. */
  claim(packet, user, share) {
    const sharesLeft = packet.count - packet.shares.size;
    if (packet.shares.has(user)) return packet.shares.get(user) === share ? 200 : 'the same share again';
    if (packet.recipients && !packet.recipients.includes(user)) return 'not_a_recipient';
    if (sharesLeft === 0) return 'sold_out';
    if (packet.status === 'expired') return 'ended';
    const fits =
      sharesLeft === 1 ? share === packet.left : share >= 1 && share * sharesLeft < 2 * packet.left;
    if (!fits) return 'a share that fits the remainder';
    packet.shares.set(user, share);
    packet.left -= share;
    if (sharesLeft === 1) packet.status = 'finished';
    return this.transfer(user, share);
  }

  expirePacket(packet) {
    if (packet.status !== 'open') return 200;
    packet.status = 'expired';
    this.refundToWallet(packet.user, packet.left, 'packet_expired');
    return 200;
  }

  /** It has one round and no pace, and every tap is lucky. */
  makeRain(user, { amount, count, prizes, winsPerUser }) {
    if (amount < count) return 'validation_failed';
    if (this.transfer(user, -amount) !== 201) return 'insufficient_funds';
    this.rains.push({ user, left: amount, count, prizes, winsPerUser, wins: [] });
    return 201;
  }

  /** As with a claim, the model takes Qiang's `answer` for the draw. */
  tap(rain, user, tap, answer) {
    const own = rain.wins.filter((win) => win.user === user);
    const earlier = own.find((win) => win.tap === tap);
    if (earlier) return earlier.id === answer.id ? 200 : 'the same win again';
    if (rain.hasEnded || rain.isPaused) return rain.hasEnded ? 'ended' : 'paused';
    if (own.length >= rain.winsPerUser || rain.count + rain.prizes === 0) return answer.won ? 'a miss' : 200;
    const { id, amount, prize } = answer;
    const fits = rain.count === 1 ? amount === rain.left : amount >= 1 && amount * rain.count < 2 * rain.left;
    if (prize ? rain.prizes-- === 0 : !fits || rain.count-- === 0) return 'a win that remains';
    rain.wins.push({ id, user, tap });
    rain.left -= amount ?? 0;
    return this.transfer(user, amount ?? 0);
  }

  pauseRain(rain, isPaused) {
    rain.isPaused = isPaused;
    return 200;
  }

  endRound(rain) {
    if (!rain.hasEnded && rain.left > 0) this.refundToWallet(rain.user, rain.left, 'round_ended');
    rain.hasEnded = true;
    return 200;
  }

  private refundToWallet(user, amount, cause) {
    this.transfer(user, amount);
    const steps = [{ status: 'completed', reference: null }];
    this.refunds.push({ user, amount, cause, status: 'completed', steps });
  }

  private owe(order, amount, cause) {
    this.refunds.push({ user: order.user, order, amount, cause, status: 'pending', steps: [] });
  }

  private canTakeAgain({ status, user, quantity }) {
    const held = sum(this.orders.filter((order) => order.user === user).map((order) => order.held));
    const fits = quantity <= this.stock.available && quantity + held <= this.perUserLimit;
    return status === 'expired' && !this.closed && fits && this.fitsPromotion(user, quantity);
  }

  private fitsPromotion(user, quantity) {
    const own = [...this.orders, ...this.samples].filter((order) => order.user === user);
    return quantity + sum(own.map(({ held }) => held)) <= (this.promotionLimit ?? Infinity);
  }
}
