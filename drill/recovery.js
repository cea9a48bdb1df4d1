const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./load/calls');

const CANARY_STOCK = 30;
/** Fewer than the stock, so that something is always left for each API process to win. */
const MAX_VISITS = 24;
const VISIT_GAP_MS = 200;

/**
 * Measures how long one round of faults is felt. A sale and two packets, the canaries, are opened before
 * the round and nibbled at during it, so that their gates are as wrong as the faults can make them.
 */
class Recovery {
  #visits = [];
  #winners = [];
  #isOver = false;

  constructor({ client, market, probe }) {
    this.client = client;
    this.market = market;
    this.probe = probe;
  }

  async prepare() {
    const [sale, ...packets] = await Promise.all([
      this.market.create(calls.createSale({ releases: [{ quantity: CANARY_STOCK }] })),
      this.market.newCampaign('realtime', CANARY_STOCK),
      this.market.newCampaign('presplit', CANARY_STOCK),
    ]);
    this.saleId = sale.id;
    this.canaries = [{ op: 'buy', id: sale.id }, ...packets.map(({ id }) => ({ op: 'claim', id }))];
    await this.#visit(0);
    this.nibbling = this.#nibble();
  }

  /** Call it when the round's last fault has ended. Resolves with the time taken, and what never came right. */
  async measure(ports) {
    this.#isOver = true;
    const startedAt = new Date();
    const timed = async ([condition, promise]) => ({
      condition,
      met: await promise,
      ms: Date.now() - startedAt,
    });
    const conditions = Object.entries({
      'earlier requests have final answers': this.#earlierRequestsEnd(),
      'due orders and packets have expired': this.probe.seesExpiryUpTo(startedAt),
      'all free stock can be had': all(this.canaries.map((canary) => this.#isEmptied(canary, ports))),
    });
    const results = await Promise.all(conditions.map(timed));
    await Promise.all([this.nibbling, this.client.finish(calls.closeSale(this.saleId))]);
    const slowest = results.find(({ met }) => !met) ?? results.toSorted((a, b) => b.ms - a.ms)[0];
    return { ms: slowest.ms, recovered: Boolean(slowest.met), slowest: slowest.condition };
  }

  async #earlierRequestsEnd() {
    return (await Promise.all(this.client.unfinished)).every(({ status }) => status > 0);
  }

  /** Each API process hands one out, the rest follows, and then an earlier winner still gets the win again. */
  async #isEmptied(canary, ports) {
    const { probe } = this;
    const served = await all(ports.map((port) => probe.wins(() => probe.newcomer(canary, { port }))));
    await Promise.all(this.#visits);
    if (!served || !(await probe.takesAll(canary))) return false;
    const winners = this.#winners.filter(({ subject }) => subject === canary.id);
    return all(winners.map((call) => probe.wins(() => call)));
  }

  async #nibble() {
    for (let number = 1; number < MAX_VISITS && !this.#isOver; number++) {
      this.#visits.push(this.#visit(number));
      await sleep(VISIT_GAP_MS);
    }
  }

  /** Every third purchase is cancelled, because a lost return is what leaves a gate short. */
  #visit(number) {
    const visit = async (canary) => {
      const call = this.probe.newcomer(canary, { respondAsync: number % 2 === 1 });
      const answer = await this.client.finish(call);
      if (!calls.isWin(answer)) return;
      if (canary.op === 'buy' && number % 3 === 1)
        await this.client.finish(calls.cancel(call.user, answer.body.orderId));
      else this.#winners.push(call);
    };
    return Promise.all(this.canaries.map(visit));
  }
}

const all = async (promises) => (await Promise.all(promises)).every(Boolean);

module.exports = { Recovery };
