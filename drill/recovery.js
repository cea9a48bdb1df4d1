const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./load/calls');
const { describeCalls, lookAround } = require('./onlooker');
const report = require('./report');

const CANARY_STOCK = 30;
/** Fewer than the stock, so that something is always left for each API process to win. */
const MAX_VISITS = 24;
const VISIT_GAP_MS = 200;
/** A frozen process keeps its locks for 5 s, so a recovery that takes less than this needs no explanation. */
const SLOW_MS = 9_000;
const LOOK_GAP_MS = 4_000;

/**
 * Measures how long one round of faults is felt. A sale and two packets, the canaries, are opened before
 * the round and nibbled at during it, so that their gates are as wrong as the faults can make them. In a promotion
 * of two sizes, visitors meanwhile buy the first and cancel it, and must be let buy the second afterwards.
 */
class Recovery {
  #visits = [];
  #winners = [];
  #switchers = [];
  #isOver = false;
  /** What is still awaited: each unmet condition, and the step that each canary has reached. */
  #awaited = new Map();

  constructor({ client, market, probe, stage }) {
    this.stage = stage;
    this.client = client;
    this.market = market;
    this.probe = probe;
  }

  async prepare() {
    const stock = { releases: [{ quantity: CANARY_STOCK }] };
    const [sale, drop, ...packets] = await Promise.all([
      this.market.create(calls.createSale(stock)),
      this.market.create(calls.createPromotion(1, [stock, stock])),
      this.market.newCampaign('realtime', CANARY_STOCK),
      this.market.newCampaign('presplit', CANARY_STOCK),
    ]);
    this.saleId = sale.id;
    this.sizeIds = drop.sales.map(({ id }) => id);
    this.canaries = [{ op: 'buy', id: sale.id }, ...packets.map(({ id }) => ({ op: 'claim', id }))];
    await this.#visit(0);
    this.nibbling = this.#nibble();
  }

  /** Call it when the round's last fault has ended. Resolves with the time taken, and what never came right. */
  async measure(ports) {
    this.#isOver = true;
    const startedAt = new Date();
    const timed = async ([condition, promise]) => {
      this.#awaited.set(condition, condition);
      const met = await promise;
      this.#awaited.delete(condition);
      return { condition, met, ms: Date.now() - startedAt };
    };
    const conditions = Object.entries({
      'earlier requests have final answers': this.#earlierRequestsEnd(),
      'due expiries and draws are done': this.probe.seesExpiryUpTo(startedAt),
      'all free stock can be had': all(this.canaries.map((canary) => this.#isEmptied(canary, ports))),
      "a promotion's limit is given back": this.#switchersWin(),
    });
    const stopWatching = this.#watch(startedAt);
    const results = await Promise.all(conditions.map(timed)).finally(stopWatching);
    await Promise.all([
      this.nibbling,
      ...[this.saleId, ...this.sizeIds].map((id) => this.client.finish(calls.closeSale(id))),
    ]);
    const slowest = results.find(({ met }) => !met) ?? results.toSorted((a, b) => b.ms - a.ms)[0];
    return { ms: slowest.ms, recovered: Boolean(slowest.met), slowest: slowest.condition };
  }

  /** Says what a slow recovery is waiting for, again and again, until the returned function is called. */
  #watch(startedAt) {
    const look = async () => {
      timer = setTimeout(look, LOOK_GAP_MS);
      const ms = Date.now() - startedAt;
      const clues = {
        'waiting until': [...this.#awaited.values()],
        'open requests': describeCalls(this.client.unfinished),
        'last answers to probes': Object.fromEntries(
          this.canaries.map(({ id }) => [id, this.probe.lastAnswers.get(id)]),
        ),
        ...(await lookAround(this.stage)),
      };
      this.client.history.add({ op: 'slow-recovery', ms, clues });
      report.slowRecovery(ms, clues);
    };
    let timer = setTimeout(look, SLOW_MS);
    return () => clearTimeout(timer);
  }

  async #earlierRequestsEnd() {
    // An erasure is background work, and has no deadline but the client's patience.
    const awaited = this.client.unfinished.filter(({ call }) => call.op !== 'erase');
    const answers = await Promise.all(awaited.map(({ finishing }) => finishing));
    return answers.every(({ status }) => status > 0);
  }

  /** Each API process hands one out, the rest follows, and then an earlier winner still gets the win again. */
  async #isEmptied(canary, ports) {
    const { probe } = this;
    const winners = () => this.#winners.filter(({ subject }) => subject === canary.id);
    const steps = {
      'is handed out by each process': () =>
        all(ports.map((port) => probe.wins(() => probe.newcomer(canary, { port })))),
      'has answered its visitors': () => Promise.all(this.#visits),
      'is empty': () => probe.takesAll(canary),
      'knows its winners': () => all(winners().map((call) => probe.wins(() => call))),
    };
    for (const [step, isTaken] of Object.entries(steps)) {
      this.#awaited.set(canary, `${canary.id} ${step}`);
      if (!(await isTaken())) return false;
    }
    this.#awaited.delete(canary);
    return true;
  }

  async #switchersWin() {
    await Promise.all(this.#visits);
    return all(this.#switchers.map((call) => this.probe.wins(() => call)));
  }

  async #changeMind() {
    const [first, second] = this.sizeIds;
    const call = calls.buyOnce(`switcher-${randomUUID()}`, first);
    const answer = await this.client.finish(call);
    if (!calls.isWin(answer)) return;
    await this.client.finish(calls.cancel(call.user, answer.body.orderId));
    this.#switchers.push(calls.buyOnce(call.user, second));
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
      const cancels = canary.op === 'buy' && number % 3 === 1;
      if (cancels) await this.client.finish(calls.cancel(call.user, answer.body.orderId));
      if (!cancels || call.key) this.#winners.push(call);
    };
    return Promise.all([...this.canaries.map(visit), this.#changeMind()]);
  }
}

const all = async (promises) => (await Promise.all(promises)).every(Boolean);

module.exports = { Recovery };
