import { eventually, inSeconds, outcomeOf, rush, tally, useQiang } from '../support';
import { ASYNC, Gate } from '../support/gates';
import { buy, stepsOf } from '../support/steps';
import { decided } from '../support/tries';
import { mine, take, ticketStepsOf, withdraw } from './tickets';

const qiang = useQiang({ hurried: true, roles: ['api', 'api', 'worker'], audited: true });
const { ticketsOf, untilStatuses } = ticketStepsOf(qiang);
const { read, placeOrder, cancel, pay, expire, report } = stepsOf(qiang);

const control = (sale, verb, body?) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body);
const offerTo = (user, sale) =>
  eventually(async () => (await mine(user, sale)).orderId ?? false).then((id) => read(`orders/${id}`));

describe.each(['redis', 'database'])('the waiting list of a %s sale', (strategy) => {
  const newSale = (fields = {}) => qiang.createSale({ strategy, quantity: 1, waitingList: true, ...fields });

  it('gives every returned unit to the next in line while outsiders hammer, and then sells again', async () => {
    const sale = await newSale({ quantity: 4 });
    let orders = await rush(4, () => placeOrder(sale));
    const line = Array.from({ length: 12 }, () => qiang.user());
    for (const [index, user] of line.entries())
      expect(await take(user, sale)).toMatchObject({
        status: 201,
        body: { rank: index + 1, status: 'waiting' },
      });

    let isOver = false;
    const outsiders = rush(24, async () => {
      while (!isOver) expect(outcomeOf(await decided(() => buy(qiang.user(), sale)))).toBe('sold_out');
    });
    try {
      for (let turn = 0; turn < 12; turn += 4) {
        await Promise.all(orders.map((order, index) => (index % 2 ? cancel(order) : expire(order))));
        if (turn === 4) await qiang.loseRedisKeys();
        orders = await Promise.all(line.slice(turn, turn + 4).map((user) => offerTo(user, sale)));
      }
    } finally {
      isOver = true;
    }
    await outsiders;
    expect(await qiang.admin.list(`/v1/admin/orders?saleId=${sale.id}`)).toHaveLength(16);
    expect(await buy(line[11], sale)).toMatchObject({ status: 200, body: { orderId: orders[3].id } });

    await cancel(orders[0]);
    await eventually(async () => outcomeOf(await buy(qiang.user(), sale)) === 201);
    if (strategy === 'redis') await new Gate(qiang, 'sale', sale.id).agrees();
    await qiang.expectCleanAudit();
  });

  it('takes no ticket from someone who could buy, or who could not take an offer', async () => {
    const [sale, buyer] = [await newSale(), qiang.user()];
    expect(outcomeOf(await take(buyer, sale))).toBe('not_sold_out');
    const order = await placeOrder(sale, buyer);
    expect(outcomeOf(await take(buyer, sale))).toBe('purchase_in_progress');
    await qiang.deposit(buyer.id, 500);
    await pay(order);
    expect(outcomeOf(await take(buyer, sale))).toBe('limit_reached');

    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { perUserLimit: 2 });
    expect(outcomeOf(await take(buyer, sale))).toBe(201);
    await control(sale, 'releases', { quantity: 1 });
    expect(await offerTo(buyer, sale)).toMatchObject({ status: 'awaiting_payment' });
  });

  it('revives no expired order while anyone waits, and does once the last has left', async () => {
    const [sale, waiter] = [await newSale({ quantity: 2 }), qiang.user()];
    const orders = await rush(2, () => placeOrder(sale));
    await take(waiter, sale);
    expect(outcomeOf(await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { waitingList: false }))).toBe(
      'invalid_state',
    );
    await control(sale, 'pause');
    await Promise.all(orders.map(expire));
    const outcomeFor = async (order) => (await report(order, { paidAt: order.createdAt })).body.outcome;
    expect(await outcomeFor(orders[0])).toBe('late');
    expect((await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body).toMatchObject({
      waitingList: true,
      available: 0,
    });

    await withdraw(waiter, sale);
    expect(await outcomeFor(orders[1])).toBe('applied');
    await control(sale, 'resume');
    expect(outcomeOf(await buy(qiang.user(), sale))).toBe(201);
    expect(await take(waiter, sale)).toMatchObject({ status: 201, body: { status: 'waiting', rank: 2 } });
  });

  it('takes everyone whom a rush leaves empty-handed, with no gap in the ranks', async () => {
    const sale = await newSale({ quantity: 40 });
    const answers = await rush(300, async () => {
      const user = qiang.user();
      const bought = await decided(() => buy(user, sale));
      return bought.status < 300 ? { status: 'bought' } : take(user, sale);
    });
    expect(tally(answers)).toEqual({ bought: 40, 201: 260 });
    expect((await ticketsOf(sale)).map(({ rank }) => rank)).toEqual(
      Array.from({ length: 260 }, (_, index) => index + 1),
    );
    await qiang.expectCleanAudit();
  });
});

it('shows how each offer ended, and gives someone whose offer lapsed a new place at the back', async () => {
  const sale = await qiang.createSale({ quantity: 1, waitingList: true });
  const [order, first, second] = [await placeOrder(sale), qiang.user(), qiang.user()];
  for (const user of [first, second]) await take(user, sale);
  await cancel(order);
  const lapsing = await offerTo(first, sale);
  expect(await take(first, sale)).toMatchObject({ status: 200, body: { status: 'offered', outcome: null } });
  await expire(lapsing);
  expect((await mine(first, sale)).outcome).toBe('expired');
  const declined = await offerTo(second, sale);
  expect(await take(first, sale)).toMatchObject({ status: 201, body: { status: 'waiting', rank: 3 } });
  await cancel(declined);
  await report(await offerTo(first, sale));
  expect((await ticketsOf(sale)).map(({ outcome }) => outcome)).toEqual(['expired', 'cancelled', 'paid']);
  expect(await take(first, sale)).toMatchObject({ status: 200, body: { rank: 3, outcome: 'paid' } });
});

it('offers a unit that comes back after the end to those who wait, with the whole time to pay', async () => {
  const sale = await qiang.createSale({ quantity: 1, waitingList: true, startsAt: inSeconds(-7_200) });
  const [order, waiter] = [await placeOrder(sale), qiang.user()];
  await take(waiter, sale);
  await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { endsAt: inSeconds(-3_600) });
  expect([(await mine(waiter, sale)).status, outcomeOf(await take(qiang.user(), sale))]).toEqual([
    'waiting',
    'ended',
  ]);
  expect((await qiang.admin.post(`/v1/admin/users/${waiter.id}/erasure`)).body.reasons).toEqual([
    'live_part',
  ]);
  const cancelledAt = Date.parse((await cancel(order)).body.cancellation.at);
  const offer = await offerTo(waiter, sale);
  expect(Date.parse(offer.payBy)).toBeGreaterThan(cancelledAt + 899_000);
  expect((await report(offer)).body.outcome).toBe('applied');
});

it('takes a ticket from someone who was refused for a purchase that is still in the journal', async () => {
  const gate = await Gate.ofSale(qiang, { quantity: 1, waitingList: true });
  const [release, user] = [await gate.holdJournal(), qiang.user()];
  expect([outcomeOf(await gate.ask(qiang.user(), ASYNC)), outcomeOf(await gate.ask(user))]).toEqual([
    202,
    'sold_out',
  ]);
  expect(outcomeOf(await take(user, gate))).toBe(201);
  await release();
  expect(await gate.wins()).toHaveLength(1);
});

it('keeps a unit for the line when the gate has not heard of it, and needs no repair for that', async () => {
  const gate = await Gate.ofSale(qiang, { quantity: 1, waitingList: true });
  const { terms, version } = await gate.state();
  const order = await placeOrder(gate);
  await take(qiang.user(), gate);
  const worker = qiang.workers[0];
  await worker.stop();
  await cancel(order);
  await qiang.redis.hset(gate.key('state'), { terms, version });
  const outsider = qiang.user();
  const { status, headers } = await gate.ask(outsider, ASYNC);
  expect(status).toBe(202);
  await worker.start();
  await untilStatuses(gate, ['offered']);
  await eventually(async () =>
    expect((await outsider.get(headers.location)).body).toMatchObject({
      status: 'rejected',
      reason: 'sold_out',
    }),
  );
  await gate.agrees();
  expect(await gate.repairs()).toEqual([]);
});
