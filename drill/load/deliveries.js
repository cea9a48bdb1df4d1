const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./calls');

const OPTIONS = [
  { code: 'post', title: 'Post', fee: 300 },
  { code: 'air', title: 'Air', fee: 700 },
  { code: 'pickup', title: 'Pick it up', fee: 0, needsAddress: false },
];
const BUYERS = 4;

/** Buyers who choose a delivery and change their minds, while they try every way to pay. */
class Deliveries {
  constructor({ client, market, manners, random, providers }) {
    Object.assign(this, { client, market, manners, random, providers });
  }

  async holdSale() {
    const { client, random } = this;
    const { body: sale } = await client.finish(
      calls.createSale({
        price: random.pick([0, 499]),
        releases: [{ quantity: BUYERS }],
        paymentWindowSeconds: 4,
        delivery: { options: OPTIONS, needsApproval: random.chance(0.5) },
      }),
    );
    if (!sale) return;
    await Promise.all(Array.from({ length: BUYERS }, () => this.#buy(sale)));
    await client.finish(calls.closeSale(sale.id));
  }

  async #buy(sale) {
    const { client, manners, market, random } = this;
    const answer = await client.finish(manners.buy(market.anyone(), sale.id));
    if (!calls.isWin(answer)) return;
    const purchase = answer.body;
    if (random.chance(0.3)) await this.#pay(purchase, sale.price);
    const order = await this.#choose(purchase);
    const change = () => sleep(random.between(0, 40)).then(() => this.#choose(purchase));
    await Promise.all([
      this.#pay(purchase, random.pick([order?.total, order?.total, sale.price])),
      random.chance(0.5) && change(),
    ]);
  }

  /** The host's tax is the version that it approves, so the checker can tell which address an approval was for. */
  async #choose({ userId, orderId }) {
    const { manners, random } = this;
    const [{ code }, line1] = [random.pick(OPTIONS), `${random.between(1, 99)} Tea Street`];
    const { body: order } = await manners.impatiently(calls.chooseDelivery(userId, orderId, code, line1));
    if (order?.delivery.status !== 'awaiting_approval' || random.chance(0.2)) return order;
    return (await manners.impatiently(calls.approve(orderId, order.delivery.version))).body;
  }

  #pay({ userId, orderId }, amount) {
    const { manners, random } = this;
    const checkOut = async (standIn) => {
      const wish = { provider: standIn.name, channel: standIn.channels[0], openId: 'oBuyer' };
      const { body: checkout } = await manners.impatiently(calls.checkOut(userId, orderId, wish));
      if (checkout) standIn.pay(checkout);
    };
    return random.pick([
      () => manners.withFunds(userId, calls.pay(userId, orderId)),
      () => manners.impatiently(calls.report(orderId, amount || 1)),
      () => checkOut(random.pick(this.providers.standIns)),
    ])();
  }
}

module.exports = { Deliveries };
