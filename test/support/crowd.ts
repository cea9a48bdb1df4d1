import { setTimeout as sleep } from 'node:timers/promises';
import { ASYNC, Gate } from './gates';
import { eventually, outcomeOf } from './helpers';

const PLENTY = 1_000_000;
const LANES_PER_GATE = 4;
const PAUSE_MS = 20;
const MAX_STAY_MS = 400_000;

/** New users who keep claiming one large packet and buying in one large sale while a test breaks things. */
export class Crowd {
  /** Each `{ gate, user, response }`. A request whose connection failed has the status 0. */
  readonly answers = [];
  private leavesAtMs = Date.now() + MAX_STAY_MS;
  private lanes;

  private constructor(
    private readonly qiang,
    readonly packet,
    readonly sale,
  ) {}

  /** Resolves once it is winning. `options` are those of a request. */
  static async gather(qiang, options = {}) {
    const packet = await Gate.ofPacket(qiang, { amount: 100 * PLENTY, count: PLENTY });
    const crowd = new Crowd(qiang, packet, await Gate.ofSale(qiang, { quantity: PLENTY }));
    crowd.lanes = crowd.gates.flatMap((gate) =>
      Array.from({ length: LANES_PER_GATE }, () => crowd.keepAsking(gate, options)),
    );
    await crowd.wins();
    return crowd;
  }

  get gates() {
    return [this.packet, this.sale];
  }

  /** Waits for a few more committed wins at both gates, by whichever path. */
  wins() {
    const from = this.answers.length;
    const winsAt = (at) =>
      this.answers.slice(from).filter(({ gate, response }) => gate === at && response.status === 201);
    return eventually(() => this.gates.every((gate) => winsAt(gate).length > 2 * LANES_PER_GATE));
  }

  async leave() {
    this.leavesAtMs = 0;
    await Promise.all(this.lanes);
  }

  /** Waits for the gates to serve again, leaves, and checks every answer against MySQL. */
  async expectRecovery(outcomes = [201, 202, 'try_again']) {
    // The direct path never answers 202.
    for (const gate of this.gates)
      await eventually(async () => (await gate.ask(undefined, ASYNC)).status === 202);
    await this.wins();
    await this.leave();
    await Promise.all(this.gates.map((gate) => gate.agrees()));
    expect(
      this.answers.map(({ response }) => outcomeOf(response)).filter((each) => !outcomes.includes(each)),
    ).toEqual([]);
    await this.expectStored(201);
    await this.qiang.expectCleanAudit();
  }

  /** Everyone who was answered with one of these statuses has a win in MySQL, as it was told. */
  async expectStored(...statuses) {
    for (const at of this.gates) {
      const wins = new Map((await at.wins()).map((win) => [win.userId, win]));
      for (const { gate, user, response } of this.answers) {
        if (gate !== at || !statuses.includes(response.status)) continue;
        const { amount, orderId } = response.body;
        expect(wins.get(user.id)).toMatchObject({
          ...(amount && { amount }),
          ...(orderId && { id: orderId }),
        });
      }
    }
  }

  private async keepAsking(gate, options) {
    while (Date.now() < this.leavesAtMs) {
      const user = this.qiang.user();
      this.answers.push({ gate, user, response: await gate.ask(user, options).catch(() => ({ status: 0 })) });
      await sleep(PAUSE_MS);
    }
  }
}

/** Returns a function like `Crowd.gather`, whose crowds leave when their test ends, even if it fails. */
export function useCrowds(qiang) {
  const crowds = [];
  afterEach(() => Promise.all(crowds.splice(0).map((crowd) => crowd.leave())));
  return async (options?) => {
    crowds.push(await Crowd.gather(qiang, options));
    return crowds.at(-1);
  };
}

/** Waits until every process says so. */
export function expectReadiness(qiang, expected) {
  return eventually(async () => {
    for (const via of qiang.processes.filter(({ pid }) => pid)) {
      const response = await qiang.anonymous.get('/health/ready', { via });
      expect(response).toMatchObject({ status: expected.status === 'down' ? 503 : 200, body: expected });
    }
  });
}

/** G5's deadline does not cover BullMQ, whose silent connections are replaced only after 12 s each. */
const JOBS_RETURN = { timeoutMs: 30_000 };

/** Waits until a win passes a gate, a BullMQ job and the way back to each API process. */
export async function expectFastPath(qiang) {
  const events = `${qiang.keyPrefix}:{queues}:bull:drain:events`;
  const since = Date.now();
  for (const via of qiang.apis) {
    await eventually(async () => {
      const gate = await Gate.ofPacket(qiang);
      expect(await gate.ask(undefined, { via })).toMatchObject({ status: 201 });
      expect(await gate.state()).toHaveProperty('lastRecord');
      expect((await qiang.redis.xrange(events, since, '+')).flat(2)).toContain('completed');
    }, JOBS_RETURN);
  }
}
