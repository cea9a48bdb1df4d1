import { eventually, inSeconds, outcomeOf, rush, tally, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy, stepsOf } from '../support/steps';

const qiang = useQiang({ audited: true });
const { read, placeOrder, stockOf, pay, cancel, refund, report, expectEvents } = stepsOf(qiang);

const inGroups = (...groups) => qiang.user(undefined, { groups });
const tries = async (user, sale, options?) => outcomeOf(await buy(user, sale, {}, options));
const edit = ({ id }, body) => qiang.admin.patch(`/v1/admin/sales/${id}`, body);

describe.each(['redis', 'database'])('on %s', (strategy) => {
  it('a group admits only its members, until it is cleared', async () => {
    const sale = await qiang.createSale({ strategy, group: '会员' });
    expect(await buy(qiang.user(), sale)).toMatchObject({ status: 403, body: { code: 'not_eligible' } });
    expect([
      await tries(inGroups('会员 ', 'staff'), sale),
      await tries(inGroups('staff', '会员'), sale),
    ]).toEqual(['not_eligible', 201]);
    await edit(sale, { group: null });
    expect(await tries(qiang.user(), sale)).toBe(201);
  });

  it('early access sells the opening stock and no later release, and only to its group', async () => {
    const releases = [{ quantity: 2 }, { quantity: 5, at: inSeconds(700) }];
    const sale = await qiang.createSale({
      strategy,
      releases,
      startsAt: inSeconds(600),
      earlyAccess: { group: 'vip', seconds: 60 },
    });
    expect(await tries(inGroups('vip'), sale)).toBe('not_started');

    await edit(sale, { earlyAccess: { group: 'vip', seconds: 600 } });
    expect(await tries(inGroups('staff'), sale)).toBe('not_started');
    await qiang.admin.post(`/v1/admin/sales/${sale.id}/pause`);
    expect(await tries(inGroups('vip'), sale)).toBe('paused');
    await qiang.admin.post(`/v1/admin/sales/${sale.id}/resume`);
    expect(tally(await rush(5, () => buy(inGroups('vip'), sale)))).toEqual({ 201: 2, sold_out: 3 });
    expect(await read(`sales/${sale.id}`)).toMatchObject({
      status: 'scheduled',
      nextReleaseAt: sale.startsAt,
      nextReleaseUnits: 0,
    });
    expect(outcomeOf(await edit(sale, { earlyAccess: null }))).toBe('insufficient_stock');
  });

  it("a promotion's group and early access hold for each sale", async () => {
    const audience = { group: 'members', earlyAccess: { group: 'vip', seconds: 900 } };
    const { sales } = await qiang.createPromotion({
      ...audience,
      sale: { strategy, startsAt: inSeconds(600) },
    });
    const users = [inGroups('vip'), inGroups('members'), inGroups('members', 'vip')];
    expect(await rush(3, (index) => tries(users[index], sales[1]))).toEqual([
      'not_eligible',
      'not_started',
      201,
    ]);
  });

  it('a free order is paid at once, with no payment, and can only be restocked', async () => {
    const [sale, user] = [await qiang.createSale({ strategy, price: 0 }), qiang.user()];
    const purchase = await buy(user, sale, { expectedPrice: 0 }, { key: null });
    const order = await read(`orders/${purchase.body.orderId}`);
    expect(purchase.body.status).toBe('paid');
    expect(order).toMatchObject({ status: 'paid', total: 0, payment: null, paidAt: order.createdAt });
    expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 0 });
    await expectEvents(order, ['order.created', 'order.paid']);

    expect(await tries(user, sale, { key: null })).toBe('limit_reached');
    expect([await pay(order), await cancel(order), await refund(order)].map(outcomeOf)).toEqual([
      200,
      'invalid_state',
      'invalid_state',
    ]);
    expect((await report(order, { amount: 5 })).body.outcome).toBe('duplicate');
    await qiang.admin.post(`/v1/admin/orders/${order.id}/restocks`, { quantity: 1 });
    expect(await tries(user, sale)).toBe(201);
  });

  it('a free sale with a limit above 1 needs a key, and gives one order for each', async () => {
    const [sale, user] = [await qiang.createSale({ strategy, price: 0, perUserLimit: 2 }), qiang.user()];
    const outcomes = [];
    for (const key of [null, 'a', 'a', null, 'b', 'a', 'c']) outcomes.push(await tries(user, sale, { key }));
    const needed = 'idempotency_key_required';
    expect(outcomes).toEqual([needed, 201, 200, needed, 201, 200, 'limit_reached']);
  });
});

it('a sale that is remembered as sold out still tells an outsider that it is not for them', async () => {
  const gate = await Gate.ofSale(qiang, { quantity: 1, group: 'vip' });
  await placeOrder(gate, inGroups('vip'));
  const isRemembered = async () => {
    await rush(60, () => gate.ask(inGroups('vip')));
    const { askedAt } = await gate.state();
    await gate.ask(inGroups('vip'));
    return (await gate.state()).askedAt === askedAt;
  };
  await eventually(isRemembered, { timeoutMs: 60_000 });
  expect(tally(await rush(300, (index) => gate.ask(index % 3 ? inGroups('vip') : qiang.user())))).toEqual({
    sold_out: 200,
    not_eligible: 100,
  });
});
