import { Webhook } from 'standardwebhooks';
import { eventually, rush, useQiang } from '../support';
import { IS_BETWEEN_TRIES, newWebhookSecret, useWebhookReceiver } from '../support/webhook-receiver';

const STATE = '/v1/admin/webhooks';
/** Shorter than the 15 s after which Qiang gives a held request up. */
const WHILE_HELD = { timeoutMs: 12_000 };

const receiver = useWebhookReceiver();
const qiang = useQiang({ env: () => receiver.env });

afterEach(async () => {
  receiver.accept();
  await eventually(async () => {
    await qiang.sql('UPDATE webhook_deliveries SET dueAt = UTC_TIMESTAMP(3) WHERE failures > 0');
    expect(await gauge('qiang_webhook_backlog')).toBe(0);
  });
});

/** A sale that has made `count` events. */
async function sell(count) {
  const sale = await qiang.createSale({ quantity: count });
  await rush(count, () => qiang.user().post(`/v1/sales/${sale.id}/purchases`));
  return sale;
}

async function gauge(name) {
  const { text } = await qiang.admin.get('/metrics');
  return Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(text)?.[1]);
}

const waitingJobs = () => qiang.redis.llen(`${qiang.keyPrefix}:{queues}:bull:webhooks:wait`);

async function restart(env?) {
  await Promise.all(qiang.workers.map((worker) => worker.stop()));
  await qiang.spawn('all', env);
}

/** Waits until `count` deliveries have failed that often, and returns the seconds until each one's next try. */
function pausesAfter(failures, count) {
  return eventually(async () => {
    const rows = await qiang.sql(
      `SELECT TIMESTAMPDIFF(MICROSECOND, UTC_TIMESTAMP(3), dueAt) / 1e6 AS seconds
       FROM webhook_deliveries WHERE failures = ? ORDER BY seconds`,
      [failures],
    );
    expect(rows).toHaveLength(count);
    return rows.map(({ seconds }) => seconds);
  });
}

/** Sells more than `most`, and expects the receiver to be asked for exactly that many at once. */
async function expectAtOnce(most) {
  receiver.hold();
  const sale = await sell(most + 5);
  await eventually(
    async () => expect([receiver.held.length, await waitingJobs()]).toEqual([most, 5]),
    WHILE_HELD,
  );

  receiver.accept();
  await eventually(() => receiver.acceptedFor(sale).size === most + 5);
  expect(receiver.triesFor(sale)).toHaveLength(most + 5);
}

test('a worker holds 200 requests open at once by default', () => expectAtOnce(200));

test('deliveries that fail together are retried at different times', async () => {
  receiver.answer = () => [500];
  await sell(20);
  await eventually(async () => (await qiang.sql('SELECT 1 FROM webhook_deliveries')).length === 20);
  await eventually(async () => {
    await qiang.sql(
      `UPDATE webhook_deliveries SET failures = 7, dueAt = UTC_TIMESTAMP(3) WHERE ${IS_BETWEEN_TRIES}`,
    );
    return (await qiang.sql('SELECT 1 FROM webhook_deliveries WHERE failures < 7')).length === 0;
  });

  const pauses = await pausesAfter(8, 20);
  expect(pauses[0]).toBeGreaterThan(7_200 - 60);
  expect(pauses.at(-1)).toBeLessThanOrEqual(9_000 + 1);
  expect(pauses.at(-1) - pauses[0]).toBeGreaterThan(300);
});

test.each([
  ['seconds', 429, () => '600'],
  ['a date', 503, () => new Date(Date.now() + 600_000).toUTCString()],
])('a Retry-After in %s puts the next try off', async (_, status, header) => {
  receiver.answer = () => [status, { 'retry-after': header() }];
  await sell(1);

  const [pause] = await pausesAfter(1, 1);
  expect(pause).toBeGreaterThan(600 - 60);
  expect(pause).toBeLessThanOrEqual(750 + 1);
});

test('a 410 stops the sending, across a restart, and resuming delivers every event', async () => {
  receiver.hold();
  const queued = await sell(230);
  await eventually(async () => (await waitingJobs()) + receiver.held.length === 230, WHILE_HELD);
  receiver.answer = () => [410];
  for (const reply of receiver.held.splice(0)) reply(410);
  await eventually(async () => (await waitingJobs()) === 0);
  expect(receiver.triesFor(queued).length).toBeLessThan(230);
  await eventually(() => qiang.logs.includes('The receiver answered 410'));

  await restart();
  const later = await sell(2);
  await eventually(async () =>
    expect((await qiang.admin.get(STATE)).body).toEqual({
      status: 'stopped',
      stoppedAt: expect.any(String),
      backlog: 232,
    }),
  );
  expect([await gauge('qiang_webhook_stopped'), await gauge('qiang_webhook_backlog')]).toEqual([1, 232]);
  expect(await qiang.sql('SELECT * FROM webhook_deliveries WHERE failures > 0')).toEqual([]);
  expect(receiver.triesFor(later)).toEqual([]);

  receiver.accept();
  expect(await qiang.admin.post(`${STATE}/resume`)).toMatchObject({
    status: 200,
    body: { status: 'sending', stoppedAt: null },
  });
  await eventually(() => receiver.acceptedFor(queued).size === 230 && receiver.acceptedFor(later).size === 2);
  expect(await gauge('qiang_webhook_stopped')).toBe(0);
  expect((await qiang.admin.post(`${STATE}/resume`)).body.status).toBe('sending');
});

describe('with two secrets and a WEBHOOK_CONCURRENCY of 3', () => {
  const secrets = [newWebhookSecret(), receiver.secret];
  beforeAll(() => restart({ WEBHOOK_SECRET: secrets.join(), WEBHOOK_CONCURRENCY: '3' }));

  test('a worker holds 3 requests open at once', () => expectAtOnce(3));

  test('a receiver that knows either secret can verify a request', async () => {
    const sale = await sell(1);
    const { event, body, headers } = await eventually(() => receiver.triesFor(sale)[0] ?? false);

    for (const secret of secrets) expect(new Webhook(secret).verify(body, headers)).toEqual(event);
    expect(() => new Webhook(newWebhookSecret()).verify(body, headers)).toThrow('No matching signature');
  });
});

test.each([
  [{ WEBHOOK_CONCURRENCY: '0' }, 'WEBHOOK_CONCURRENCY must be a whole number from 1 to 2000'],
  [{ WEBHOOK_SECRET: `${receiver.secret},short` }, 'WEBHOOK_SECRET must be whsec_'],
])('a bad setting stops the start (%#)', async (env, message) => {
  const { code, stderr } = await qiang.cli(['serve'], { PORT: 'none', ...env });

  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).not.toContain(receiver.secret);
});
