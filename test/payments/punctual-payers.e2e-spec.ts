import { eventually, inSeconds, rush, tally, useQiang } from '../support';
import { ASYNC, Gate } from '../support/gates';
import { buy, polledToEnd, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ hurried: true, audited: true, ownMysql: true });
const {
  cancel,
  expectEvents,
  expire,
  fallDue,
  pay,
  placeOrder,
  read,
  refundsOf,
  report,
  stockOf,
  untilStatus,
} = stepsOf(qiang);

const reportInTime = (order, fields?) => report(order, { paidAt: order.payBy, ...fields });
const outcome = (name) => ({ status: 201, body: { outcome: name } });
const act = (sale, verb) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`);

describe.each(['redis', 'database'])('an expired order of a %s sale', (strategy) => {
  async function expiredOrder(fields = {}, body?) {
    const sale = await qiang.createSale({ strategy, ...fields });
    const buyer = qiang.user();
    return { sale, buyer, order: await expire(await placeOrder(sale, buyer, body)) };
  }

  it.concurrent('is paid by a report from in time, once, and its units are gone', async () => {
    const { sale, buyer, order } = await expiredOrder({ quantity: 2, perUserLimit: 2 }, { quantity: 2 });

    const answers = await rush(5, () => reportInTime(order));

    expect(tally(answers)).toEqual({ 201: 1, 200: 4 });
    for (const { body } of answers) expect(body).toMatchObject({ outcome: 'applied', refundId: null });
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'paid', paidAt: order.payBy });
    expect(await stockOf(sale)).toMatchObject({ sold: 2, reserved: 0, available: 0 });
    expect(await buy(qiang.user(), sale)).toMatchObject(refused('sold_out'));
    expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
    expect(await reportInTime(order, { provider: 'alipay' })).toMatchObject(outcome('duplicate'));
    await expectEvents(order, ['order.created', 'order.expired', 'order.paid']);
  });

  it.concurrent.each([
    [
      'was paid a millisecond after payBy',
      ({ order }) => ({ paidAt: new Date(Date.parse(order.payBy) + 1) }),
    ],
    ['names no time', () => ({ paidAt: undefined })],
    ['is of another amount', () => ({ amount: 499 })],
    ['finds the unit taken', ({ sale }) => eventually(() => placeOrder(sale)).then(() => ({}))],
    ['comes after a close', ({ sale }) => act(sale, 'close').then(() => ({}))],
  ])('stays expired when the report %s', async (_name, prepare) => {
    const { sale, order } = await expiredOrder({ quantity: 1 });

    expect(await reportInTime(order, await prepare({ sale, order }))).toMatchObject(outcome('late'));

    expect(await read(`orders/${order.id}`)).toEqual(order);
    expect(await refundsOf(order)).toMatchObject([{ cause: 'late', status: 'pending' }]);
  });

  it.concurrent('is paid in a sale that is paused or has ended', async () => {
    const [paused, ended] = await Promise.all([expiredOrder(), expiredOrder()]);
    await act(paused.sale, 'pause');
    await qiang.admin.patch(`/v1/admin/sales/${ended.sale.id}`, { endsAt: inSeconds(2) });
    await untilStatus(`sales/${ended.sale.id}`, 'ended');

    for (const { order } of [paused, ended])
      expect(await reportInTime(order)).toMatchObject(outcome('applied'));
  });

  it.concurrent.each([
    [1, 'late'],
    [2, 'applied'],
  ])(
    'counts a newer order against a limit of %d, and leaves that one open',
    async (perUserLimit, expected) => {
      const { sale, buyer, order } = await expiredOrder({ perUserLimit });
      const newer = await eventually(() => placeOrder(sale, buyer));

      expect(await reportInTime(order)).toMatchObject(outcome(expected));

      expect(await buy(buyer, sale)).toMatchObject({ status: 200, body: { orderId: newer.id } });
      expect(await report(newer)).toMatchObject(outcome('applied'));
      expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
      expect(await stockOf(sale)).toMatchObject({ sold: perUserLimit, reserved: 0 });
    },
  );

  it.concurrent('shares the free units with new buyers in a race', async () => {
    const sale = await qiang.createSale({ strategy, quantity: 20 });
    const orders = await rush(20, async () => placeOrder(sale)).then((all) => Promise.all(all.map(expire)));

    const answers = await rush(40, (i) => (i % 2 ? buy(qiang.user(), sale) : reportInTime(orders[i / 2])));

    const applied = answers.filter(({ body }) => body.outcome === 'applied').length;
    const bought = answers.filter(({ body }) => body.status === 'awaiting_payment').length;
    expect(await stockOf(sale)).toMatchObject({ sold: applied, reserved: bought, available: 0 });
    await qiang.expectCleanAudit();
  });
});

it.concurrent('a cancelled order is not saved by a payment from in time', async () => {
  const order = await placeOrder(await qiang.createSale());
  await cancel(order);

  expect(await reportInTime(order)).toMatchObject(outcome('late'));
});

it.concurrent('a paidAt in the future is stored as now', async () => {
  const { body } = await report(await placeOrder(await qiang.createSale()), { paidAt: inSeconds(3_600) });

  expect(body.paidAt).toBe(body.createdAt);
});

it.concurrent('the gate learns of units that were taken again, with no repair', async () => {
  const sale = await Gate.ofSale(qiang);
  await reportInTime(await expire(await placeOrder(sale)));

  await sale.agrees();
  await qiang.admin.post('/v1/admin/reconciliations');
  expect(await sale.repairs()).toEqual([]);
});

it('a pending purchase that loses the last unit to a punctual payer is rejected, with no repair', async () => {
  const [sale, user] = [await Gate.ofSale(qiang, { quantity: 1 }), qiang.user()];
  const order = await expire(await placeOrder(sale));
  await sale.agrees();
  const release = await sale.holdJournal();
  const pending = await sale.ask(user, ASYNC);

  expect(await reportInTime(order)).toMatchObject(outcome('applied'));
  await release();

  expect(await polledToEnd(user, pending)).toMatchObject(refused('sold_out'));
  await sale.agrees();
  expect(await sale.repairs()).toEqual([]);
});

describe('a grace', () => {
  it.concurrent('holds the unit past payBy for a report, though not for the wallet', async () => {
    const sale = await qiang.createSale({ quantity: 1, paymentGraceSeconds: 3_600 });
    const order = await placeOrder(sale);
    await qiang.deposit(order.userId, order.total);
    await fallDue(order);
    // Expiry has passed this order by once it has taken one that fell due later.
    await expire(await placeOrder(await qiang.createSale()));

    expect(await buy(qiang.user(), sale)).toMatchObject(refused('sold_out'));
    expect(await pay(order)).toMatchObject(refused('invalid_state'));
    expect(await report(order)).toMatchObject(outcome('applied'));
  });

  it.concurrent('ends, and is 0 unless the sale names one', async () => {
    const sale = await qiang.createSale({ paymentWindowSeconds: 1 });
    expect(sale.paymentGraceSeconds).toBe(0);
    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { paymentGraceSeconds: 2 });
    const order = await placeOrder(sale);

    await untilStatus(`orders/${order.id}`, 'expired');

    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(order.payBy) + 2_000);
  });
});

describe('after all of that', () => {
  it('100 people who paid while MySQL was down across payBy keep their orders', async () => {
    const sale = await qiang.createSale({ quantity: 100 });
    const placed = await rush(100, () => placeOrder(sale));
    await fallDue(...placed);
    await qiang.mysqlServer.kill();
    const whileDown = await reportInTime(placed[0], { paidAt: placed[0].createdAt });
    await qiang.mysqlServer.start();
    const orders = await rush(100, (i) => untilStatus(`orders/${placed[i].id}`, 'expired'));

    const answers = await rush(100, (i) => reportInTime(orders[i]));

    expect(whileDown.status).toBe(503);
    expect(answers.filter(({ body }) => body.outcome === 'applied')).toHaveLength(100);
    expect(await stockOf(sale)).toMatchObject({ sold: 100, available: 0 });
    expect((await qiang.admin.get('/metrics')).text).toMatch(
      /^qiang_punctual_payments_total\{outcome="applied"\} \d{3}$/m,
    );
  });
});
