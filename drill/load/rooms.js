const { setTimeout: sleep } = require('node:timers/promises');
const { until } = require('../until');
const calls = require('./calls');

const UNITS = 5;
const EARLY_COMERS = 10;
const LATECOMERS = 4;
const POLL_MS = 700;
/** Several rounds of faults may pass before the last in a line has had a turn. */
const PATIENCE_MS = 180_000;

const placeCall = (op, method, path) => (user, subject) => ({
  op,
  method,
  path: `/v1/rooms/${subject}/${path}`,
  user,
  subject,
});
const join = placeCall('place', 'POST', 'places');
const poll = placeCall('poll-place', 'GET', 'places/me');
const leave = placeCall('leave-place', 'DELETE', 'places/me');

const startSale = (subject) => ({
  op: 'start-sale',
  method: 'PATCH',
  path: `/v1/admin/sales/${subject}`,
  subject,
  asked: { startsAt: calls.inSeconds(0) },
});

/** People in a waiting room. Fewer keep a unit than there are, so everyone must get a turn. */
class Rooms {
  #users = 0;

  constructor({ client, market, manners, random }) {
    Object.assign(this, { client, market, manners, random });
  }

  async holdDrop() {
    const { id } = await this.market.create(
      calls.createSale({
        strategy: this.random.pick(['redis', 'redis', 'database']),
        startsAt: calls.inSeconds(3_600),
        releases: [{ quantity: UNITS }],
        paymentWindowSeconds: 1,
        waitingRoom: { rate: 4, passSeconds: 2 },
      }),
    );
    const [early, late] = [this.#newUsers(EARLY_COMERS), this.#newUsers(LATECOMERS)];
    await Promise.all(early.map((user) => this.manners.impatiently(join(user, id))));
    // These race the start.
    const racing = (call) => sleep(this.random.between(0, 60)).then(() => this.client.finish(call));
    await Promise.all(
      [startSale(id), leave(early[0], id), ...late.map((user) => join(user, id))].map(racing),
    );

    const drop = { id, isOver: false, passes: [] };
    const users = [...early.slice(1), ...late];
    const turns = Promise.all(users.map((user) => this.#takeTurn(user, drop)));
    await Promise.all([this.#jumpTheLine(users, drop), turns.then(() => (drop.isOver = true))]);
    await this.client.finish(calls.closeSale(id));
  }

  /** Some never come, and the others cancel or let their orders expire. */
  async #takeTurn(user, { id, passes }) {
    const hadTurn = async () => {
      const { body } = await this.client.finish(poll(user, id));
      return !['entered', 'waiting'].includes(body?.status) && (body ?? {});
    };
    const place = await until(PATIENCE_MS, hadTurn, POLL_MS);
    if (!place) return this.client.history.add({ op: 'give-up', what: `the turn of ${user} in room ${id}` });
    if (!place.pass) return;
    passes.push(place.pass);
    if (this.random.chance(0.3)) return;
    const bought = await this.client.finish(calls.buyOnce(user, id, { asked: { pass: place.pass } }));
    if (calls.isWin(bought) && this.random.chance(0.7))
      await this.client.finish(calls.cancel(user, bought.body.orderId));
  }

  /** Outsiders and those who wait keep trying with no pass, or with the last one that anybody got. */
  async #jumpTheLine(users, drop) {
    while (!drop.isOver) {
      const user = this.random.chance(0.5) ? this.random.pick(users) : this.market.anyone();
      const asked = { pass: this.random.chance(0.5) ? drop.passes.at(-1) : undefined };
      await Promise.all([sleep(150), this.client.finish(calls.buyOnce(user, drop.id, { asked }))]);
    }
  }

  #newUsers(length) {
    return Array.from({ length }, () => `waiter-${++this.#users}`);
  }
}

module.exports = { Rooms };
