import { eventually, rush, sum, tally, useQiang } from '../support';
import { ASYNC, Gate } from '../support/gates';
import { Proxy } from '../support/proxy';
import { polledToEnd } from '../support/steps';

const qiang = useQiang({ roles: ['all'], ownRedis: true });
/** Request options that choose the process: one that has Redis, and one that has lost it. */
const [healthy, cutOff] = [{ via: undefined }, { via: undefined }];

beforeAll(async () => {
  const line = await new Proxy().start(qiang.env.REDIS_URL);
  [healthy.via] = qiang.processes;
  cutOff.via = await qiang.spawn('api', { REDIS_URL: line.url });
  line.stop();
  await eventually(async () => (await qiang.anonymous.get('/health/ready', cutOff)).body.redis === 'down');
});

const admin = (path, body?) => qiang.admin.post(`/v1/admin${path}`, body, healthy);

async function openPacket(strategy, count) {
  await qiang.deposit('sponsor', 100 * count);
  const { body } = await admin('/packets', { senderId: 'sponsor', amount: 100 * count, count, strategy });
  return new Gate(qiang, 'packet', body.id);
}

async function openSale(quantity, fields = {}) {
  const endsAt = new Date(Date.now() + 3_600_000);
  const sale = { sku: 'teapot', title: 'Teapot', price: 500, endsAt, releases: [{ quantity }], ...fields };
  return new Gate(qiang, 'sale', (await admin('/sales', sale)).body.id);
}

const SUBJECTS = [
  { name: 'a realtime packet', open: (size) => openPacket('realtime', size) },
  { name: 'a presplit packet', open: (size) => openPacket('presplit', size) },
  { name: 'a sale', open: openSale },
];

/** A new user asks through the healthy process, and polls a 202 to its end. */
async function askToEnd(gate) {
  const user = qiang.user().via(healthy.via);
  return polledToEnd(user, await gate.ask(user));
}

/** The gate has caught up, and was never found wrong. */
async function expectNoRepair(gate) {
  await gate.agrees();
  await admin('/reconciliations');
  expect(await gate.repairs()).toEqual([]);
  await qiang.expectCleanAudit();
}

describe.each(SUBJECTS)('while one process is cut off from Redis, $name', ({ open }) => {
  test('is rushed to its end through both, with no repair and no 503', async () => {
    const SIZE = 600;
    const gate = await open(SIZE);
    const users = Array.from({ length: SIZE + 100 }, () => qiang.user());
    // One in ten takes the direct path, and one in ten taps twice and reaches both processes.
    const routesOf = (index) => [[cutOff], [healthy, cutOff]][index % 10] ?? [healthy];
    const tap = (index) =>
      Promise.all(routesOf(index).map((route) => gate.ask(users[index], { ...route, key: 'tap' })));
    const answers = (await rush(users.length, tap, { concurrency: 24 })).flat();

    expect(tally(answers)).not.toHaveProperty('try_again');
    await expectNoRepair(gate);
    // A unit that the gate held for a double tap comes back a moment later.
    await eventually(async () => (await gate.ask(undefined, healthy)).body.code === 'sold_out');
    await expectNoRepair(gate);
    const wins = await gate.wins();
    expect(wins).toHaveLength(SIZE);
    if (gate.kind === 'packet') expect(sum(wins.map(({ amount }) => amount))).toBe(100 * SIZE);

    await rush(SIZE, async (index) => {
      const { userId, amount, id } = wins[index];
      const body = gate.kind === 'packet' ? { amount } : { orderId: id };
      expect(await gate.ask(qiang.user(userId), { ...healthy, key: 'tap' })).toMatchObject({
        status: 200,
        body,
      });
    });
  });

  test('gives back what it admitted before it heard of direct wins', async () => {
    const gate = await open(3);
    const [twice, loser, direct] = [qiang.user(), qiang.user(), qiang.user()];
    const release = await gate.holdJournal();
    const options = { ...ASYNC, ...healthy };
    const [, lost] = [await gate.ask(twice, options), await gate.ask(loser, options)];
    for (const user of [twice, direct, qiang.user()]) expect((await gate.ask(user, cutOff)).status).toBe(201);
    await release();

    await expectNoRepair(gate);
    expect((await loser.get(lost.headers.location, healthy)).body).toMatchObject({
      status: 'rejected',
      reason: 'sold_out',
    });
    for (const user of [twice, direct]) expect((await gate.ask(user, healthy)).status).toBe(200);
    expect((await gate.ask(loser, healthy)).body.code).toBe('sold_out');
  });

  test('gives a direct winner the win at once, though the gate has admitted another for it', async () => {
    const [gate, winner] = [await open(1), qiang.user()];
    const release = await gate.holdJournal();
    await gate.ask(undefined, { ...ASYNC, ...healthy });
    const refuseCrowd = () => rush(120, () => gate.ask(undefined, { ...ASYNC, ...healthy }));
    await refuseCrowd();

    const { body } = await gate.ask(winner, cutOff);
    expect(await gate.ask(winner, { ...ASYNC, ...healthy })).toMatchObject({ status: 200, body });
    await release();
    await expectNoRepair(gate);
    await refuseCrowd();
    expect(await gate.ask(winner, healthy)).toMatchObject({ status: 200, body });
  });
});

test("a direct purchase's key, payment and cancel count at a gate that heard of none", async () => {
  const sale = await openSale(3, { perUserLimit: 2 });
  const [payer, canceller] = [qiang.user(), qiang.user()];
  const [paid, cancelled] = await Promise.all(
    [payer, canceller].map(async (user) => (await sale.ask(user, { ...cutOff, key: 'first' })).body.orderId),
  );
  await qiang.admin.post(
    `/v1/admin/orders/${paid}/payments`,
    { provider: 'alipay', reference: 'a', amount: 500 },
    cutOff,
  );
  await canceller.post(`/v1/orders/${cancelled}/cancel`, undefined, cutOff);
  expect((await sale.ask(payer, cutOff)).status).toBe(201);
  await expectNoRepair(sale);

  expect((await askToEnd(sale)).status).toBe(201);
  expect(await sale.ask(canceller, { ...healthy, key: 'first' })).toMatchObject({
    status: 200,
    body: { orderId: cancelled, status: 'cancelled' },
  });
  await expectNoRepair(sale);
});

test('wins go on while Redis is full, and are counted as direct', async () => {
  const gates = [await openPacket('presplit', 102), await openSale(102)];
  const directWins = async () => {
    const { text } = await qiang.admin.get('/metrics', healthy);
    return sum([...text.matchAll(/^qiang_direct_wins_total\S* (\d+)/gm)].map(([, value]) => Number(value)));
  };
  const before = await directWins();
  await qiang.redis.config('SET', 'maxmemory', 1);
  try {
    for (const gate of gates)
      expect(tally(await rush(100, () => gate.ask(undefined, healthy)))).toEqual({ 201: 100 });
  } finally {
    await qiang.redis.config('SET', 'maxmemory', 0);
  }

  expect(await directWins()).toBe(before + 200);
  for (const gate of gates) {
    const answers = await rush(5, () => askToEnd(gate), { concurrency: 1 });
    expect(tally(answers)).toEqual({ 201: 2, sold_out: 3 });
    await expectNoRepair(gate);
  }
});
