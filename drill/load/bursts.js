const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./calls');

const GROUP_SIZE = 24;
const STORM_SIZE = 96;
const FUNDS = 2_000;
const EMPTY_WALLET_CHANCE = 0.2;
/** Requests go to the two API processes in turn, so of three copies two meet in one process. */
const COPIES = [1, 1, 1, 1, 2, 3];
const LATE_REPEAT_CHANCE = 0.1;
const REPEAT_AFTER_CLOSE_CHANCE = 0.25;
/** Long enough for an order with a second to pay to have expired. */
const SLOW_CALLBACK_MS = 2_500;

/** A group that takes each step at the same moment, so that wins, refusals and repeats share transactions. */
class Bursts {
  #users = 0;

  constructor({ client, market, manners, random }) {
    this.client = client;
    this.market = market;
    this.manners = manners;
    this.random = random;
  }

  /** A wallet can bear the packet and one withdrawal, and the second withdrawal only if the packet is not sent. */
  async moveMoney() {
    const users = await this.#newGroup();
    const endsAt = calls.inSeconds(3);
    await this.#together(
      users.flatMap((user) => [
        calls.send(user, { amount: this.random.between(8, FUNDS / 2), count: 2, endsAt }),
        calls.withdraw(user, FUNDS / 2),
        calls.withdraw(user, FUNDS / 2),
      ]),
    );
  }

  async goThroughSale() {
    const terms = { releases: [{ quantity: GROUP_SIZE }], perUserLimit: 2 };
    const [users, sale] = await Promise.all([this.#newGroup(), this.market.create(calls.createSale(terms))]);
    const buy = (user) => this.manners.buy(user, sale.id);
    const intents = users.map(buy);
    const purchases = (await this.#together(intents)).filter(calls.isWin).map(({ body }) => body);

    const pay = ({ userId, orderId }) => calls.pay(userId, orderId);
    const cancel = ({ userId, orderId }) => calls.cancel(userId, orderId);
    const report = ({ orderId }) => calls.report(orderId, sale.price);
    const fates = [
      [pay],
      [pay],
      [report],
      [report],
      [cancel],
      [pay, cancel],
      [report, cancel],
      [pay, report],
    ];
    const ends = await this.#together(
      purchases.flatMap((purchase) => this.random.pick(fates).map((step) => step(purchase))),
    );

    // Asking again closes a paid purchase, and so does a refund that restocks it.
    const [refunds] = await Promise.all([
      this.#together(purchases.map(({ orderId }) => calls.refund(orderId, this.#refundTerms()))),
      this.#together(users.filter(() => this.random.chance(0.5)).map(buy)),
    ]);
    await this.#endRefunds([
      ...refunds.filter(({ body }) => body?.status === 'pending').map(({ body }) => body),
      ...ends.filter(({ body }) => body?.refundId).map(({ body }) => ({ id: body.refundId })),
    ]);
    await this.client.finish(calls.closeSale(sale.id));
    const repeats = intents.filter(({ key }) => key && this.random.chance(REPEAT_AFTER_CLOSE_CHANCE));
    await Promise.all(repeats.map((call) => this.client.finish(call)));
  }

  /** So many buy at once that their batches lock the sale last. They are more than its units, and it may be closed among them. */
  async stormSale() {
    const sale = await this.market.create(calls.createSale({ releases: [{ quantity: STORM_SIZE - 8 }] }));
    const close = () => this.client.finish(calls.closeSale(sale.id));
    await Promise.all([
      this.#together(this.#newUsers(STORM_SIZE).map((user) => this.manners.buy(user, sale.id))),
      this.random.chance(0.5) && sleep(this.random.between(0, 300)).then(close),
    ]);
    await close();
  }

  /** Everyone pays in time, and the provider's callbacks come after the orders have expired. Nobody else wants the units. */
  async payBehindSlowProvider() {
    const sale = await this.market.create(
      calls.createSale({ releases: [{ quantity: GROUP_SIZE }], paymentWindowSeconds: 1 }),
    );
    const answers = await this.#together(this.#newUsers().map((user) => calls.buyOnce(user, sale.id)));
    const purchases = answers.filter(calls.isWin).map(({ body }) => body);
    await sleep(SLOW_CALLBACK_MS);
    await this.#together(purchases.map(({ orderId, payBy }) => calls.report(orderId, sale.price, payBy)));
    await this.#together(purchases.map(({ orderId }) => calls.restock(orderId)));
    await this.client.finish(calls.closeSale(sale.id));
  }

  /** Providers contradict themselves: a refund that failed is often completed later, and a completed one may fail. */
  async #endRefunds(refunds) {
    const { completeRefund: complete, failRefund: fail } = calls;
    const news = [[complete], [complete], [fail], [complete, complete], [complete, fail], [fail, fail]];
    const first = refunds.flatMap((refund) => this.random.pick(news).map((tell) => tell(refund)));
    const answers = await this.#together(first);
    const completed = answers.filter(({ body }) => body?.reference).map(({ body }) => body);
    await this.#together(
      completed.filter(() => this.random.chance(0.5)).map((refund) => fail(refund, refund.reference)),
    );
    await this.#together([
      ...refunds.map((refund) => this.random.pick([complete, fail])(refund)),
      ...first.filter(() => this.random.chance(LATE_REPEAT_CHANCE)),
    ]);
  }

  #refundTerms() {
    return this.random.pick([{ amount: 100 }, { restockQuantity: 1 }, {}]);
  }

  #newUsers(length = GROUP_SIZE) {
    return Array.from({ length }, () => `member-${++this.#users}`);
  }

  async #newGroup() {
    const users = this.#newUsers();
    const funded = users.filter(() => !this.random.chance(EMPTY_WALLET_CHANCE));
    await this.#together(funded.map((user) => calls.deposit(user, FUNDS)));
    return users;
  }

  /** Resolves with one answer for each call. A call with a key may also be repeated once it has been answered. */
  #together(group) {
    const finish = async (call) => {
      const copies = Array.from({ length: this.random.pick(COPIES) }, () => this.client.finish(call));
      const [answer] = await Promise.all(copies);
      if (call.key && this.random.chance(LATE_REPEAT_CHANCE)) await this.client.finish(call);
      return answer;
    };
    return Promise.all(group.map(finish));
  }
}

module.exports = { Bursts };
