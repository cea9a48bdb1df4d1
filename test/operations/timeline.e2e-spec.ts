import { take, ticketStepsOf } from '../raffles/tickets';
import { inSeconds, unique, useQiang } from '../support';
import { buy, claim, stepsOf, tap } from '../support/steps';

const token = 'a'.repeat(32);
const qiang = useQiang({ audited: true, env: { OPERATOR_TOKENS: `alice:${token}` } });
const steps = stepsOf(qiang);
const alice = () => qiang.withToken(token);
const timelineOf = (userId, query = '') => steps.read(`users/${userId}/timeline?${query}`);

test('a timeline has all that a user did, newest first, in pages of any size', async () => {
  const id = unique('user');
  const user = qiang.user(id);
  const [sale, paused] = [await qiang.createSale({ sku: 'cup' }), await qiang.createSale()];
  const order = await steps.placeOrder(sale, user);
  await steps.report(order);
  await steps.refund(order, { amount: 70 });
  await steps.pauseUnheard(paused);
  await buy(user, paused);
  await take(user, await ticketStepsOf(qiang).createRaffle());
  const packet = await qiang.sendPacket({ senderId: id, amount: 30, count: 1 });
  await claim(user, packet);
  const rain = await qiang.createRain({ rounds: [{ amount: 9, count: 1 }] });
  await tap(user, rain);
  await qiang.admin.put(`/v1/admin/blocklist/${id}`);
  await qiang.admin.delete(`/v1/admin/blocklist/${id}`);
  await steps.placeOrder(sale);

  const { items } = await timelineOf(id);
  expect(items).toMatchObject([
    { type: 'block', status: 'lifted' },
    { type: 'block', status: 'blocked' },
    { type: 'win', rainId: rain.id, amount: 9 },
    { type: 'claim', packetId: packet.id, amount: 30 },
    { type: 'packet', packetId: packet.id, status: 'finished' },
    { type: 'ticket', status: 'entered' },
    { type: 'purchase', saleId: paused.id, status: 'rejected', reason: 'paused' },
    { type: 'refund', orderId: order.id, status: 'pending', amount: 70 },
    { type: 'payment', orderId: order.id, status: 'applied', amount: 500 },
    { type: 'order', id: order.id, at: order.createdAt, status: 'paid', item: 'cup', quantity: 1 },
  ]);
  const pages = [await timelineOf(id, 'limit=1')];
  while (pages.at(-1).nextCursor)
    pages.push(await timelineOf(id, `limit=1&cursor=${pages.at(-1).nextCursor}`));
  expect(pages.map((page) => page.items)).toEqual(items.map((item) => [item]));
  expect((await timelineOf(id, `saleId=${sale.id}`)).items.map(({ type }) => type)).toEqual([
    'block',
    'block',
    'refund',
    'payment',
    'order',
  ]);
  expect(await timelineOf('nobody')).toEqual({ items: [], nextCursor: null, sale: null });
});

test.each([
  ['its buyer', steps.cancel, { by: 'user', operator: null, reason: 'requested' }],
  ['an operator', ({ id }) => alice().post(`/v1/admin/orders/${id}/cancel`), { reason: 'requested' }],
  [
    'a block',
    ({ userId }) => alice().put(`/v1/admin/blocklist/${userId}`, { cancelUnpaid: true }),
    { reason: 'blocked' },
  ],
  [
    'a close',
    ({ saleId }) => alice().post(`/v1/admin/sales/${saleId}/close`, { cancelUnpaid: true }),
    { reason: 'sale_closed' },
  ],
])(
  'an order that is cancelled by %s says so, and keeps the operator from the buyer',
  async (_, cancel, expected) => {
    const order = await steps.placeOrder(await qiang.createSale());
    expect(order.cancellation).toBeNull();
    await cancel(order);
    const { cancellation } = await steps.read(`orders/${order.id}`);
    expect(cancellation).toEqual({ at: expect.any(String), by: 'operator', operator: 'alice', ...expected });
    expect((await timelineOf(order.userId)).items).toContainEqual(expect.objectContaining({ cancellation }));
    expect((await qiang.admin.list('/v1/admin/events')).at(-1)).toMatchObject({
      type: 'order.cancelled',
      data: { cancellation },
    });

    const buyer = qiang.user(order.userId);
    const seen = [
      (await steps.cancel(order)).body,
      (await buyer.get(`/v1/orders/${order.id}`)).body,
      ...(await buyer.list('/v1/orders')),
    ];
    expect(seen.map((each) => each.cancellation)).toEqual(Array(3).fill({ ...cancellation, operator: null }));
  },
);

test('for one sale it tells why a user got nothing', async () => {
  const [winner, blocked, blockedBefore, blockedAfter] = ['winner', 'during', 'before', 'after'].map(unique);
  const block = (id) => qiang.admin.put(`/v1/admin/blocklist/${id}`);
  const lift = (id) => qiang.admin.delete(`/v1/admin/blocklist/${id}`);
  await block(blockedBefore).then(() => lift(blockedBefore));
  const { id, sales } = await qiang.createPromotion({
    sale: { releases: [{ quantity: 1 }, { quantity: 2, at: inSeconds(600) }] },
  });
  await steps.placeOrder(sales[0], qiang.user(winner));
  await block(blocked).then(() => lift(blocked));
  const standing = async (userId, sale = sales[0]) => (await timelineOf(userId, `saleId=${sale.id}`)).sale;

  expect(await standing('latecomer')).toMatchObject({
    ...{ opensAt: sales[0].startsAt, blocked: false, atLimit: false, soldOutAt: null },
    releases: [
      { quantity: 1, soldOutAt: expect.any(String) },
      { quantity: 2, soldOutAt: null },
    ],
  });
  expect(await standing(winner)).toMatchObject({ atLimit: true, inSale: { units: 1, limit: 1 } });
  expect(await standing(winner, sales[1])).toMatchObject({
    atLimit: true,
    inSale: { units: 0 },
    inPromotion: { units: 1, limit: 1 },
  });

  await qiang.admin.post(`/v1/admin/promotions/${id}/close`);
  await block(blockedAfter);
  const wereBlocked = await Promise.all(
    [blocked, blockedBefore, blockedAfter].map(async (each) => (await standing(each)).blocked),
  );
  expect(wereBlocked).toEqual([true, false, false]);
  expect(await qiang.admin.get(`/v1/admin/users/${winner}/timeline?saleId=unknown0`)).toMatchObject({
    status: 404,
  });
});
