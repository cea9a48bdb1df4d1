import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, rush, tally, useQiang } from '../support';
import { expectFastPath, expectReadiness, useCrowds } from '../support/crowd';
import { ASYNC, Gate } from '../support/gates';
import { useHeldRows, waitsFor } from '../support/held-rows';

const DIRECT_LIMIT = 20;
const REDIS_DOWN = { status: 'degraded', mysql: 'up', redis: 'down' };

const qiang = useQiang({
  roles: ['api', 'worker'],
  ownRedis: true,
  env: { DIRECT_LIMIT: `${DIRECT_LIMIT}` },
});
const gatherCrowd = useCrowds(qiang);
const hold = useHeldRows(qiang);

describe('while Redis is down', () => {
  beforeAll(async () => {
    await qiang.redisServer.kill();
    await expectReadiness(qiang, REDIS_DOWN);
  });
  afterAll(() => qiang.redisServer.pid ?? qiang.redisServer.start());

  test('sells exactly the stock by the direct path, and reads, payments and expiry go on', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 3 });
    const brief = await Gate.ofSale(qiang, { paymentWindowSeconds: 1 });
    const packet = await Gate.ofPacket(qiang, { amount: 1000 });
    const user = qiang.user();
    const claim = await packet.ask(user, ASYNC);
    const [purchase, unpaid] = await Promise.all([sale.ask(user), brief.ask(user)]);
    await qiang.deposit(user.id, 500);

    expect(claim.status).toBe(201);
    expect(await packet.ask(user)).toMatchObject({ status: 200, body: claim.body });
    expect(await user.get(`${packet.path}/me`)).toMatchObject({ status: 200, body: claim.body });
    expect(await user.post(`/v1/orders/${purchase.body.orderId}/pay`)).toMatchObject({
      body: { status: 'paid' },
    });
    expect(tally(await rush(10, () => sale.ask()))).toEqual({ 201: 2, sold_out: 8 });
    await qiang.sql('UPDATE packets SET endsAt = UTC_TIMESTAMP(3), version = version + 1 WHERE id = ?', [
      packet.id,
    ]);
    await eventually(async () => {
      expect((await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body.available).toBe(0);
      expect((await user.get(`/v1/orders/${unpaid.body.orderId}`)).body.status).toBe('expired');
      expect((await packet.row()).refundedAmount).toBe(1000 - claim.body.amount);
    });
    await qiang.expectCleanAudit();
  });

  test('a check for drift says that it could not run, with or without a sale to look at', async () => {
    const expectRefusal = async () =>
      expect(await qiang.admin.post('/v1/admin/reconciliations')).toMatchObject({
        status: 503,
        body: {
          code: 'try_again',
          detail: 'Not every gate could be read and mended. Redis does not answer.',
        },
      });
    for (const { id } of await qiang.admin.list('/v1/admin/sales'))
      await qiang.admin.post(`/v1/admin/sales/${id}/close`);
    await expectRefusal();
    await qiang.createSale();
    await expectRefusal();
  });

  test('turns requests past the bound away without waiting for MySQL', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 1000 });
    const release = await hold('sales', sale);
    // Two transactions wait for the row, and whoever comes next has to queue.
    const inMysql = [];
    for (const count of [1, 2]) {
      inMysql.push(sale.ask());
      await eventually(async () => (await waitsFor(qiang, sale)) === count);
    }

    const room = DIRECT_LIMIT - inMysql.length;
    const early = [];
    const asked = rush(100, () => sale.ask().then((response) => early.push(response) && response));
    await eventually(() => early.length >= 100 - room);
    await release();

    expect(early[0]).toMatchObject({ status: 503, headers: { 'retry-after': expect.any(String) } });
    expect(tally(await Promise.all(inMysql))).toEqual({ 201: 2 });
    expect(tally(await asked)).toEqual({ 201: room, try_again: 100 - room });
    expect(await sale.wins()).toHaveLength(DIRECT_LIMIT);
  });

  test('keeps to the bound when a burst is the first to meet a held row, and serves other sales', async () => {
    const [sale, other] = await Promise.all([Gate.ofSale(qiang, { quantity: 1000 }), Gate.ofSale(qiang)]);
    const release = await hold('sales', sale);

    const early = [];
    const asked = rush(100, () => sale.ask().then((response) => early.push(response) && response));
    await eventually(() => early.length >= 100 - DIRECT_LIMIT);
    const beside = await other.ask();
    await release();

    expect(beside.status).toBe(201);
    expect(tally(await asked)).toEqual({ 201: DIRECT_LIMIT, try_again: 100 - DIRECT_LIMIT });
    expect(await sale.wins()).toHaveLength(DIRECT_LIMIT);
    await qiang.expectCleanAudit();
  });

  test('processes stop cleanly and start, and use Redis once it is there', async () => {
    const [exits] = await Promise.all([
      Promise.all(qiang.processes.map((process) => process.stop())),
      qiang.spawn('api'),
      qiang.spawn('worker'),
    ]);
    expect(exits).toEqual([0, 0]);
    const crowd = await gatherCrowd();

    await qiang.redisServer.start();
    await crowd.expectRecovery();
    await expectFastPath(qiang);
    await expectReadiness(qiang, { status: 'ok' });
  });
});

describe('a rush goes on, and the gates come back by themselves, when Redis is', () => {
  test('killed, and comes back with an older snapshot', async () => {
    const crowd = await gatherCrowd();
    await qiang.redis.save();
    await crowd.wins();
    await qiang.redisServer.kill();
    await crowd.wins();
    await qiang.redisServer.start();
    await rm(join(qiang.redisServer.directory, 'dump.rdb'));

    await crowd.expectRecovery();
  });

  test('frozen', async () => {
    const crowd = await gatherCrowd();
    qiang.redisServer.freeze();
    await expectReadiness(qiang, REDIS_DOWN);
    await crowd.wins().finally(() => qiang.redisServer.thaw());

    await crowd.expectRecovery();
    await expectFastPath(qiang);
  });

  test('flushed, scripts and all', async () => {
    const crowd = await gatherCrowd();
    await qiang.redis.multi().flushall().script('FLUSH').exec();

    await crowd.expectRecovery();
    await expectFastPath(qiang);
  });
});

test('a full Redis still gives up its journal, and admits nobody by halves', async () => {
  const [sale, packet] = await Promise.all([Gate.ofSale(qiang, { quantity: 8 }), Gate.ofPacket(qiang)]);
  const release = await sale.holdJournal();
  expect(tally(await rush(5, () => sale.ask(undefined, ASYNC)))).toEqual({ 202: 5 });
  await qiang.redis.config('SET', 'maxmemory', 1);
  try {
    await release();
    await sale.drained();
    expect(await sale.wins()).toHaveLength(5);
    await expectReadiness(qiang, { ...REDIS_DOWN, redisCause: 'Redis is full.' });
    await (await qiang.spawn('api')).kill();

    expect(await packet.ask()).toMatchObject({ status: 201 });
    expect(tally(await rush(10, () => sale.ask()))).toEqual({ 201: 3, sold_out: 7 });
    expect(await sale.terms()).toMatchObject({ gone: 5 });
    const check = await qiang.admin.post('/v1/admin/reconciliations');
    expect(check).toMatchObject({ status: 503, body: { detail: expect.stringContaining('Redis is full.') } });
    expect(await qiang.sql('SELECT * FROM rejections WHERE subjectId = ?', [sale.id])).toEqual([]);
  } finally {
    await qiang.redis.config('SET', 'maxmemory', 0);
  }
  await Promise.all([sale.agrees(), packet.agrees()]);
  await expectFastPath(qiang);
});

test('refuses to start on a policy that would drop keys, or with a wrong password', async () => {
  await qiang.redis.config('SET', 'maxmemory-policy', 'volatile-lru');
  const [evicting, locked] = await Promise.all([
    qiang.cli(['serve'], { PORT: '0' }),
    qiang.cli(['serve'], { PORT: '0', REDIS_URL: qiang.env.REDIS_URL.replace('@', 'x@') }),
  ]);

  expect(evicting).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('maxmemory-policy volatile-lru'),
  });
  expect(locked).toMatchObject({ code: 1, stderr: expect.stringContaining('WRONGPASS') });
  expect(locked.stdout + locked.stderr).not.toContain(qiang.redisServer.password);
});
