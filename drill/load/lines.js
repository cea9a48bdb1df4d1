const { setTimeout: sleep } = require('node:timers/promises');
const { until } = require('../until');
const calls = require('./calls');

const UNITS = 4;
const LINE_LENGTH = 14;
const POLL_MS = 700;
/** Several rounds of faults may pass before the last in a line has had a turn. */
const PATIENCE_MS = 120_000;

/** People who take tickets. Nobody keeps a unit, so every ticket must get its turn. */
class Lines {
  /** The load is over only when these are. */
  closings = [];
  #users = 0;

  constructor({ client, market, manners, random }) {
    Object.assign(this, { client, market, manners, random });
  }

  async holdRaffle() {
    const { id, users } = await this.openRaffle(LINE_LENGTH);
    // Withdrawals and latecomers race the close.
    const latecomers = this.#newUsers(4);
    const late = (call) => sleep(this.random.between(0, 60)).then(() => this.client.finish(call));
    await Promise.all([
      late(calls.closeRaffle(id)),
      ...users.slice(0, 3).map((user) => late(calls.withdrawTicket(user, id))),
      ...latecomers.map((user) => late(calls.takeTicket(user, id))),
    ]);
    await this.#seeThrough(id, [...users, ...latecomers]);
  }

  async joinWaitingList() {
    const strategy = this.random.pick(['redis', 'redis', 'database']);
    const { id } = await this.#newSale({ strategy, waitingList: true });
    const buyOrWait = async (user) => {
      const { code } = await this.client.finish(this.manners.buy(user, id));
      if (code === 'sold_out') await this.manners.impatiently(calls.takeTicket(user, id));
    };
    const users = this.#newUsers(LINE_LENGTH);
    await Promise.all(users.map(buyOrWait));
    await this.#seeThrough(id, users);
  }

  async openRaffle(size) {
    const { id } = await this.#newSale({ raffle: { closesAt: calls.inSeconds(3_600) } });
    const users = this.#newUsers(size);
    const left = users.values();
    const lane = async () => {
      for (const user of left) await this.manners.impatiently(calls.takeTicket(user, id));
    };
    await Promise.all(Array.from({ length: 350 }, lane));
    return { id, users };
  }

  /** A raffle whose sale is closed sooner is never drawn. */
  closeOnceDrawn(id) {
    const isDrawn = async () => (await this.client.finish(calls.pollRaffle(id))).body?.status === 'drawn';
    this.closings.push(
      until(PATIENCE_MS, isDrawn, POLL_MS).then(() => this.client.finish(calls.closeSale(id))),
    );
  }

  /** Each user lets their offer lapse or cancels it, while an outsider keeps trying for the units that come back. */
  async #seeThrough(id, users) {
    let isOver = false;
    const outsider = async () => {
      while (!isOver)
        await Promise.all([sleep(150), this.client.finish(this.manners.buy(this.market.anyone(), id))]);
    };
    await Promise.all([
      outsider(),
      Promise.all(users.map((user) => this.#awaitTurn(user, id))).then(() => (isOver = true)),
    ]);
    await this.client.finish(calls.closeSale(id));
  }

  async #awaitTurn(user, id) {
    const hadTurn = async () => {
      const { body = {} } = await this.client.finish(calls.pollTicket(user, id));
      return !['entered', 'waiting'].includes(body.status) && body;
    };
    const ticket = await until(PATIENCE_MS, hadTurn, POLL_MS);
    if (!ticket) this.client.history.add({ op: 'give-up', what: `the turn of ${user} in sale ${id}` });
    if (ticket?.orderId && this.random.chance(0.7))
      await this.client.finish(calls.cancel(user, ticket.orderId));
  }

  #newSale(fields) {
    return this.market.create(
      calls.createSale({ releases: [{ quantity: UNITS }], paymentWindowSeconds: 1, ...fields }),
    );
  }

  #newUsers(length) {
    return Array.from({ length }, () => `entrant-${++this.#users}`);
  }
}

module.exports = { Lines };
