import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, outcomeOf, rush, tally, useQiang } from '../support';
import { expectReadiness } from '../support/crowd';
import { ASYNC, Gate } from '../support/gates';
import { polledToEnd, refused, stepsOf } from '../support/steps';
import { decided } from '../support/tries';

const qiang = useQiang({ roles: ['api', 'all'], ownRedis: true });
const { cancel, expire, placeOrder, read, refund, report, stockOf } = stepsOf(qiang);

const buy = async (user, sale, key, body?) => polledToEnd(user, await user.post(sale.path, body, { key }));
const buyLater = (user, sale, key, body?) => user.post(sale.path, body, { ...ASYNC, key });
const orderOf = ({ body }) => read(`orders/${body.orderId}`);
const repeatOf = ({ body }, status) => ({ status: 200, body: { id: body.id, status } });
const act = (sale, verb) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`);

afterEach(() => qiang.expectCleanAudit());

describe.each(['redis', 'database'])('in a %s sale', (strategy) => {
  const newSale = (fields?) => Gate.ofSale(qiang, { strategy, perUserLimit: 2, ...fields });

  it.each([
    ['awaiting_payment', () => {}],
    ['paid', report],
    ['cancelled', cancel],
    ['expired', expire],
    ['refunded', (order) => report(order).then(() => refund(order, { restockQuantity: 1 }))],
  ])('a repeat gets its purchase when that is %s, also after Redis lost its keys', async (status, moveOn) => {
    const [sale, user] = [await newSale(), qiang.user()];
    const first = await buy(user, sale, 'k');
    await moveOn(await orderOf(first));

    expect(await buy(user, sale, 'k')).toMatchObject(repeatOf(first, status));
    await qiang.loseRedisKeys();
    expect(await decided(() => buyLater(user, sale, 'k'))).toMatchObject(repeatOf(first, status));
    expect(await sale.wins()).toHaveLength(1);
  });

  it('another key, another user and another sale each make a purchase of their own', async () => {
    const [sale, other, user] = [await newSale(), await newSale(), qiang.user()];
    const first = await buy(user, sale, 'k');
    await report(await orderOf(first));

    const answers = [
      await buy(user, sale, 'K'),
      await buy(qiang.user(), sale, 'k'),
      await buy(user, other, 'k'),
    ];

    expect(tally(answers)).toEqual({ 201: 3 });
    expect(await buy(user, sale, 'k')).toMatchObject(repeatOf(first, 'paid'));
  });

  it('without a key, a buyer who has paid buys again', async () => {
    const [sale, user] = [await newSale(), qiang.user()];
    await report(await orderOf(await buy(user, sale, null)));

    expect(await buy(user, sale, null)).toMatchObject({ status: 201 });
  });

  it('the key with another body is 422, but the solution and the order of fields do not count', async () => {
    const [sale, user] = [await newSale(), qiang.user()];
    const body = { expectedPrice: 500, metadata: { a: '1', b: '2' } };
    const first = await buy(user, sale, 'k', body);

    for (const change of [{ quantity: 2 }, { expectedPrice: 501 }, { metadata: { a: '1' } }]) {
      const answer = await buy(user, sale, 'k', { ...body, ...change });
      expect(answer).toMatchObject({ status: 422, ...refused('idempotency_key_reused') });
    }
    const same = { metadata: { b: '2', a: '1' }, quantity: 1, expectedPrice: 500, solution: 'another' };
    expect(await buy(user, sale, 'k', same)).toMatchObject(repeatOf(first, 'awaiting_payment'));
  });

  it('a refusal leaves the key free, even for another body', async () => {
    const [sale, user] = [await newSale(), qiang.user()];
    expect(await buy(user, sale, 'k', { quantity: 3 })).toMatchObject(refused('limit_reached'));
    const open = await buy(user, sale, 'j');
    expect(await buy(user, sale, 'k', { quantity: 2 })).toMatchObject(refused('purchase_in_progress'));
    await report(await orderOf(open));

    expect(await buy(user, sale, 'k')).toMatchObject({ status: 201 });
  });

  it('a key that was answered with an open purchase stays with it', async () => {
    const [sale, user] = [await newSale(), qiang.user()];
    const first = await buy(user, sale, null);
    expect(await buy(user, sale, 'k')).toMatchObject(repeatOf(first, 'awaiting_payment'));
    await report(await orderOf(first));

    expect(await buy(user, sale, 'k')).toMatchObject(repeatOf(first, 'paid'));
    expect(await buy(user, sale, 'k', { quantity: 2 })).toMatchObject(refused('idempotency_key_reused'));
    await qiang.loseRedisKeys();
    expect(await decided(() => buy(user, sale, 'k'))).toMatchObject(repeatOf(first, 'paid'));
    expect(await sale.wins()).toHaveLength(1);
  });

  it('new keys for an open purchase are refused after 250, and store nothing more', async () => {
    const [sale, user] = [await newSale(), qiang.user()];
    const first = await buy(user, sale, 'first');

    const answers = await rush(300, (index) => buy(user, sale, `k${index}`), { concurrency: 50 });

    expect(tally(answers)).toEqual({ 200: 250, too_many_attempts: 50 });
    expect(answers.find(({ status }) => status === 409).body).toMatchObject({ purchaseId: first.body.id });
    expect(await qiang.sql('SELECT digest FROM purchase_keys WHERE saleId = ?', [sale.id])).toHaveLength(251);
    expect(await qiang.sql('SELECT entryId FROM rejections WHERE subjectId = ?', [sale.id])).toEqual([]);
    for (const key of ['first', null])
      expect(await buy(user, sale, key)).toMatchObject(repeatOf(first, 'awaiting_payment'));
  });

  it('a user who has given up 20 orders is refused another, and the unit stays on sale', async () => {
    const [sale, user] = [await newSale({ quantity: 2 }), qiang.user()];
    const first = await buy(user, sale, 'first');
    await expire(await orderOf(first));
    for (let count = 2; count <= 20; count++) await cancel(await placeOrder(sale, user));

    expect(tally(await rush(30, (index) => buy(user, sale, `k${index}`)))).toEqual({ too_many_attempts: 30 });
    expect(await qiang.sql('SELECT entryId FROM rejections WHERE subjectId = ?', [sale.id])).toEqual([]);
    expect(await buy(user, sale, 'first')).toMatchObject(repeatOf(first, 'expired'));
    expect(await placeOrder(sale, qiang.user(), { quantity: 2 })).toMatchObject({ quantity: 2 });
    expect(await sale.wins()).toHaveLength(21);
  });

  it('a repeat comes before sold_out, paused and ended', async () => {
    const [sale, user] = [await newSale({ quantity: 1 }), qiang.user()];
    const first = await buy(user, sale, 'k');
    await cancel(await orderOf(first));
    await placeOrder(sale);

    for (const [verb, code] of [
      ['resume', 'sold_out'],
      ['pause', 'paused'],
      ['close', 'ended'],
    ]) {
      await act(sale, verb);
      expect(await buy(user, sale, 'new')).toMatchObject(refused(code));
      expect(await buy(user, sale, 'k')).toMatchObject(repeatOf(first, 'cancelled'));
    }
  });

  it('repeats that race with each other and with the payment make one order', async () => {
    const sale = await newSale({ quantity: 100, perUserLimit: 5 });
    const users = Array.from({ length: 10 }, () => qiang.user());

    await rush(60, async (i) => {
      const ask = () => decided(() => users[i % 10].post(sale.path, undefined, { key: 'k' }));
      const answer = await ask();
      await report(await orderOf(answer));
      expect(await ask()).toMatchObject(repeatOf(answer, 'paid'));
    });

    expect(await stockOf(sale)).toMatchObject({ sold: 10, reserved: 0 });
  });
});

describe('at the gate', () => {
  it('a pending purchase answers its own key, refuses another body, and takes a second key', async () => {
    const [sale, user] = [await Gate.ofSale(qiang, { perUserLimit: 3 }), qiang.user()];
    const release = await sale.holdJournal();
    const first = await buyLater(user, sale, 'k');
    const pending = { status: 202, body: { id: first.body.id } };

    expect(await buyLater(user, sale, 'k')).toMatchObject(pending);
    expect(await buyLater(user, sale, 'k', { quantity: 2 })).toMatchObject(refused('idempotency_key_reused'));
    expect(await buyLater(user, sale, 'j')).toMatchObject(pending);
    await release();
    await report(await orderOf(await polledToEnd(user, first)));
    await sale.drained();

    for (const key of ['k', 'j']) expect(await buy(user, sale, key)).toMatchObject(repeatOf(first, 'paid'));
    await sale.agrees();
    expect(await sale.repairs()).toEqual([]);
  });

  it('a gate that was rolled back past a key cannot order twice for it', async () => {
    const [sale, user] = [await Gate.ofSale(qiang, { perUserLimit: 2 }), qiang.user()];
    const rollBack = await sale.backUp();
    const first = await buy(user, sale, 'k');
    await cancel(await orderOf(first));
    await rollBack();

    expect(await decided(() => user.post(sale.path, undefined, { key: 'k' }))).toMatchObject(
      repeatOf(first, 'cancelled'),
    );
    await sale.agrees();
    expect(await sale.wins()).toHaveLength(1);
  });

  it("refuses keyed requests without the sale's row, and without a look at keys or orders", async () => {
    const [sale, user] = [await Gate.ofSale(qiang, { quantity: 1 }), qiang.user()];
    await placeOrder(sale);

    const answers = await qiang.whileTablesAreLocked(['purchase_keys', 'orders', 'sales'], () =>
      rush(3, (i) => buy(user, sale, `k${i}`, [{}, { quantity: 2 }, { expectedPrice: 1 }][i])),
    );

    expect(answers.map(outcomeOf)).toEqual(['sold_out', 'limit_reached', 'price_changed']);
  });

  it('a key is refused when it is too long, and stays text when it is odd', async () => {
    const [sale, user] = [await Gate.ofSale(qiang), qiang.user()];
    expect(await buy(user, sale, 'k'.repeat(256))).toMatchObject(refused('validation_failed'));

    const key = `"]]'\\ {0}:%s`.padEnd(255, 'é');
    const first = await buy(user, sale, key);
    await cancel(await orderOf(first));
    expect(await buy(user, sale, key)).toMatchObject(repeatOf(first, 'cancelled'));
  });
});

it('a 202, an outage of Redis, a repeat and a payment leave each user one order', async () => {
  const sale = await Gate.ofSale(qiang, { quantity: 100, perUserLimit: 2 });
  const users = Array.from({ length: 20 }, () => qiang.user());
  const release = await sale.holdJournal();
  expect(tally(await rush(20, (i) => buyLater(users[i], sale, 'k')))).toEqual({ 202: 20 });
  await qiang.redis.save();
  await qiang.redisServer.kill();
  await expectReadiness(qiang, { redis: 'down' });

  const repeats = await rush(20, (i) => decided(() => buy(users[i], sale, 'k')));
  await rush(20, async (i) => report(await orderOf(repeats[i])));
  await qiang.redisServer.start();
  await rm(join(qiang.redisServer.directory, 'dump.rdb'));
  await eventually(async () => (await release()) > 0);
  await sale.agrees();

  expect(await sale.wins()).toHaveLength(20);
  for (const [i, user] of users.entries())
    expect(await decided(() => buy(user, sale, 'k'))).toMatchObject(repeatOf(repeats[i], 'paid'));
});
