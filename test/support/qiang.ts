import { Deployment } from './deployment';
import { inSeconds, sum, unique } from './helpers';

/** A deployment with short cuts for the steps that a test needs but is not about. */
class Qiang extends Deployment {
  deposit(userId, amount) {
    return bodyOf(201, this.admin.post(`${walletPath(userId)}/deposits`, { amount }));
  }

  async balance(userId) {
    return (await bodyOf(200, this.admin.get(walletPath(userId)))).balance;
  }

  /** Funds a sender with exactly the amount, and sends a packet as that user. */
  async sendPacket({ senderId = unique('sender'), amount = 1000, count = 10, ...fields } = {}) {
    await this.deposit(senderId, amount);
    return bodyOf(201, this.user(senderId).post('/v1/packets', { amount, count, ...fields }));
  }

  /** The same through the operators' route, which takes a `strategy` and larger packets. */
  async sendCampaign({ senderId = unique('sender'), amount = 1000, count = 10, ...fields } = {}) {
    await this.deposit(senderId, amount);
    return bodyOf(201, this.admin.post('/v1/admin/packets', { senderId, amount, count, ...fields }));
  }

  /** A sale that is open for the next hour, with `quantity` units in one release. */
  createSale({ quantity = 10, ...fields } = {}) {
    const sale = { sku: unique('sku'), title: 'Teapot', price: 500, endsAt: inSeconds(3600) };
    return bodyOf(201, this.admin.post('/v1/admin/sales', { ...sale, releases: [{ quantity }], ...fields }));
  }

  /** A shoe in sizes from 38 up, one pair a person, open for the next hour. `sale` adds to each size's terms. */
  createPromotion({ sizes = 2, quantity = 10, sale = {}, ...fields } = {}) {
    const sales = Array.from({ length: sizes }, (_, index) => ({
      ...{ sku: `shoe-${38 + index}`, title: 'Shoe', price: 500, releases: [{ quantity }] },
      ...(!fields.slots && { endsAt: inSeconds(3600) }),
      ...sale,
    }));
    return bodyOf(
      201,
      this.admin.post('/v1/admin/promotions', { title: 'Drop', perUserLimit: 1, sales, ...fields }),
    );
  }

  /** Funds a sender with exactly the budget. By default it has one round, for the next hour, in which every tap wins. */
  async createRain({ senderId = unique('sender'), rounds = [{}], ...fields } = {}) {
    const whole = rounds.map((round) => ({
      startsAt: inSeconds(-1),
      endsAt: inSeconds(3600),
      amount: 1000,
      count: 10,
      ...round,
    }));
    const budget = sum(whole.map(({ amount }) => amount));
    if (budget > 0) await this.deposit(senderId, budget);
    const terms = {
      senderId,
      title: 'Rain',
      rounds: whole,
      tapsPerRound: 50,
      winsPerUser: 50,
      odds: 1,
      pace: 'none',
    };
    return bodyOf(201, this.admin.post('/v1/admin/rains', { ...terms, ...fields }));
  }

  /** Drops this deployment's keys, as a loss of Redis would, and leaves other test files' keys alone. */
  async loseRedisKeys() {
    const script = `for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('UNLINK', key) end`;
    await this.redis.eval(script, 0, `*${this.env.REDIS_PREFIX}*`);
  }

  async expectCleanAudit() {
    expect(await bodyOf(200, this.admin.get('/v1/admin/audit'))).toMatchObject({ ok: true, violations: [] });
  }
}

const walletPath = (userId) => `/v1/admin/wallets/${encodeURIComponent(userId)}`;

async function bodyOf(expectedStatus, request) {
  const { status, body, text } = await request;
  if (status !== expectedStatus) throw new Error(`Expected ${expectedStatus}, but got ${status}: ${text}`);
  return body;
}

/**
 * Runs Qiang for the tests of the enclosing file or `describe`. Options:
 * - `roles`: the processes to start, by default `['all']`
 * - `env`: more settings, or a function that returns them once earlier `beforeAll` hooks have run
 * - `ownMysql`, `ownRedis`: `true` or the server's options, for a private server that a test may break
 * - `migrate`: `false` leaves the database empty
 * - `hurried`: `true` gives the cron jobs extra ticks while `eventually` waits. Not for tests of a deadline or a rate.
 * - `audited`: `true` expects a clean audit of whatever the tests that ran have left
 */
export function useQiang(options = {}) {
  const qiang = new Qiang();
  beforeAll(() => qiang.start(options));
  afterAll(() => (options.audited ? qiang.expectCleanAudit().finally(() => qiang.stop()) : qiang.stop()));
  return qiang;
}
