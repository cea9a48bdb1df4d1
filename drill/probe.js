const { DateTime } = require('luxon');
const calls = require('./load/calls');
const { decidePayout } = require('./load/cash');
const { until } = require('./until');

/** Well past G5's bound, so that the verdict can tell slow from stuck. */
const TIMEOUT_MS = 45_000;
/** Asking more often would fill the history with refusals while a gate is behind. */
const PAUSE_MS = 400;
const MAX_AT_ONCE = 100;

const FREE = {
  claim:
    'SELECT count - (SELECT COUNT(*) FROM claims WHERE packetId = p.id) AS n FROM packets p WHERE id = ?',
  buy: `SELECT (SELECT SUM(quantity) FROM releases WHERE saleId = s.id) - (
          SELECT COALESCE(SUM(quantity - restockedQuantity), 0) FROM orders
          WHERE saleId = s.id AND status NOT IN ('cancelled', 'expired')) AS n
        FROM sales s WHERE id = ?`,
};
const DUE = `SELECT (SELECT COUNT(*) FROM orders WHERE status = 'awaiting_payment' AND COALESCE(heldUntil, payBy) < ?)
                  + (SELECT COUNT(*) FROM packets WHERE status = 'open' AND endsAt < ?)
  + (SELECT COUNT(*) FROM sales WHERE rafflePhase <> 'drawn' AND raffleClosesAt < ?)
  + (SELECT COUNT(*) FROM rain_rounds WHERE closedAt IS NULL AND endsAt < ?) AS n`;

const UNPAID = `SELECT r.id FROM refunds r JOIN payments p ON p.id = r.paymentId AND p.saleId = r.subjectId
  WHERE r.attempt > 0 AND r.status <> 'completed'`;
const OWED = `${UNPAID} AND NOT p.disputeStatus <=> 'lost'`;
/** The buyer has that money, so its next attempt will pay nothing whenever it comes. */
const MOOT = `${UNPAID} AND p.disputeStatus = 'lost'`;
const COLLECTED = 'SELECT COUNT(*) AS n FROM payments WHERE checkoutId IS NOT NULL';
const TOPPED_UP = `SELECT COUNT(*) AS n FROM top_ups WHERE status = 'paid'`;
/** A top-up's refund that its provider turns down for good waits for an operator, if a request for it went unanswered. */
const OPEN_PAYOUTS = `SELECT id, rejectedAt IS NOT NULL OR (topUpId IS NOT NULL AND reason IS NOT NULL) AS isStuck
  FROM payouts WHERE status NOT IN ('completed', 'failed')`;
/** Qiang then gives that request an hour to arrive, which the drill cannot wait for. */
const AN_HOUR_LATER = `UPDATE payouts SET sentAt = rejectedAt - INTERVAL 1 HOUR WHERE status = 'pending' AND rejectedAt IS NOT NULL AND sentAt IS NOT NULL`;
const OPEN_REFUND_TASKS = `SELECT id FROM provider_tasks WHERE kind = 'refund' AND dueAt < UTC_TIMESTAMP() + INTERVAL 1 DAY`;
const CHECKED_SINCE = 'SELECT COUNT(*) AS n FROM statements WHERE provider = ? AND day = ? AND checkedAt > ?';
const SETTLING_MS = 180_000;

/** Tries what G5 promises, as new users would. An offer is `{ op: 'claim' or 'buy', id }`. */
class Probe {
  /** By sale or packet, the code or status that the probe last got. */
  lastAnswers = new Map();
  #users = 0;

  /** `query` resolves with rows. It tells the probe how much there is to ask for, and changes only `AN_HOUR_LATER`. */
  constructor(client, query) {
    this.client = client;
    this.query = query;
  }

  /** The call of a user who has not been seen before. */
  newcomer({ op, id }, options) {
    const isKeyed = op === 'buy' && this.#users % 4 > 0;
    return calls[isKeyed ? 'buyOnce' : op](`probe-${++this.#users}`, id, options);
  }

  /** Whether the call that `makeCall` returns came to win. */
  async wins(makeCall) {
    return Boolean(await until(TIMEOUT_MS, async () => calls.isWin(await this.#ask(makeCall())), PAUSE_MS));
  }

  /** Whether every unit or share that is free in MySQL could be had. */
  takesAll(offer) {
    return until(
      TIMEOUT_MS,
      async () => {
        const free = await this.#count(FREE[offer.op], [offer.id]);
        const length = Math.min(free, MAX_AT_ONCE);
        await Promise.all(Array.from({ length }, () => this.#ask(this.newcomer(offer))));
        return (await this.#count(FREE[offer.op], [offer.id])) <= 0;
      },
      PAUSE_MS,
    );
  }

  /** Whether every order, packet and round that was due by then came to expire, and every raffle to be drawn. */
  seesExpiryUpTo(time) {
    return until(TIMEOUT_MS, async () => (await this.#count(DUE, [time, time, time, time])) === 0);
  }

  /** Once the load has stopped: lets the short expiries pass, and takes all that is left anywhere. */
  async drainEverything() {
    const sales = await this.query('SELECT id FROM sales WHERE closedAt IS NULL AND endsAt > ?', [
      new Date(),
    ]);
    await Promise.all(sales.map(({ id }) => this.client.finish(calls.prolongSale(id))));
    await this.seesExpiryUpTo(new Date(calls.inSeconds(60)));
    const packets = await this.query(`SELECT id FROM packets WHERE status = 'open'`);
    await Promise.all([
      ...sales.map(({ id }) => this.takesAll({ op: 'buy', id })),
      ...packets.map(({ id }) => this.takesAll({ op: 'claim', id })),
    ]);
  }

  /** Once the providers behave: has owed refunds tried again, as an operator would, until nothing more is to come. */
  async seesProvidersSettled(providers) {
    const taken = () => Object.values(providers.books()).flatMap(({ payments }) => payments).length;
    await until(
      SETTLING_MS,
      async () =>
        providers.isAtRest && (await this.#count(COLLECTED)) + (await this.#count(TOPPED_UP)) >= taken(),
      500,
    );
    const isSettled = async () => {
      const wasAtRest = providers.isAtRest;
      const owed = await this.query(OWED);
      await Promise.all(owed.map((refund) => this.client.finish(calls.retryRefund(refund))));
      const moot = (await this.query(MOOT)).map(({ id }) => id);
      const tasks = (await this.query(OPEN_REFUND_TASKS)).filter(({ id }) => !moot.includes(id));
      const payouts = await this.query(OPEN_PAYOUTS);
      await this.query(AN_HOUR_LATER);
      await Promise.all(
        payouts.map(({ id, isStuck }) =>
          this.client.finish(decidePayout(id, isStuck ? 'reject' : 'approve')),
        ),
      );
      return wasAtRest && owed.length + tasks.length + payouts.length === 0;
    };
    // The check finds what Qiang was not told of. A refund that it must leave for one of ours is found by the second.
    for (let pass = 0; pass < 2; pass++) {
      await Promise.all(providers.standIns.map(({ name }) => this.#seesStatementsChecked(name)));
      await until(SETTLING_MS, isSettled, 2_000);
    }
    await this.client.finish(calls.readMoney());
  }

  /** Has the daily check read every day of this drill. */
  async #seesStatementsChecked(provider) {
    const since = new Date();
    const zone = provider === 'stripe' ? 'UTC' : 'UTC+8';
    for (const days of [1, 0]) {
      const day = DateTime.fromJSDate(since, { zone }).minus({ days }).toISODate();
      await this.client.finish(calls.checkStatement(provider, day));
      await until(
        SETTLING_MS,
        async () => (await this.#count(CHECKED_SINCE, [provider, day, since])) > 0,
        500,
      );
    }
  }

  async #ask(call) {
    const answer = await this.client.finish(call);
    this.lastAnswers.set(call.subject, answer.code ?? answer.body?.reason ?? answer.status);
    return answer;
  }

  async #count(sql, params) {
    return (await this.query(sql, params))[0].n;
  }
}

module.exports = { Probe };
