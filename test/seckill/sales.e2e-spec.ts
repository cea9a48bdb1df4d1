import { eventually, inSeconds, outcomeOf, rush, unique, useQiang } from '../support';
import { buy, verdictOf } from '../support/tries';

// The database is at +08:00, so the service, its database and the input are each in a zone of their own.
const qiang = useQiang({ audited: true, env: { TZ: 'America/Los_Angeles' } });

const verdict = async (user, sale, body?) => verdictOf(await buy(user, sale, body));
const publicView = (sale) => qiang.anonymous.get(`/v1/sales/${sale.id}`);
const adminView = async (sale) => (await qiang.admin.get(`/v1/admin/sales/${sale.id}`)).body;
const pause = (sale) => qiang.admin.post(`/v1/admin/sales/${sale.id}/pause`);
const idsOf = (items) => items.map(({ id }) => id);

const inKathmandu = (time) => new Date(Date.parse(time) + 345 * 60_000).toISOString().replace('Z', '+05:45');

async function buyAndPay(user, sale, quantity) {
  const { orderId } = (await buy(user, sale, { quantity })).body;
  await qiang.deposit(user.id, quantity * sale.price);
  expect((await user.post(`/v1/orders/${orderId}/pay`)).status).toBe(200);
}

describe.each(['redis', 'database'])('a %s sale', (strategy) => {
  const create = (fields = {}) => qiang.createSale({ strategy, ...fields });

  it.concurrent('turns a purchase into an order that only its buyer sees', async () => {
    const [user, sale] = [qiang.user(), await create({ perUserLimit: 3, paymentWindowSeconds: 600 })];
    const purchase = (await buy(user, sale, { quantity: 2, expectedPrice: 500 })).body;
    const common = { saleId: sale.id, userId: user.id, quantity: 2, status: 'awaiting_payment' };
    expect(purchase).toMatchObject({ ...common, reason: null });

    const paths = [`/v1/sales/${sale.id}/purchases/${purchase.id}`, `/v1/orders/${purchase.orderId}`];
    const [polled, order] = await rush(2, async (index) => (await user.get(paths[index])).body);
    expect(polled).toEqual(purchase);
    expect(await user.list(`/v1/sales/${sale.id}/purchases`)).toEqual([purchase]);
    expect(order).toMatchObject({
      ...common,
      purchaseId: purchase.id,
      sku: sale.sku,
      unitPrice: 500,
      total: 1_000,
    });
    expect(Date.parse(purchase.payBy) - Date.parse(order.createdAt)).toBe(600_000);
    for (const path of paths) expect(outcomeOf(await qiang.user().get(path))).toBe('not_found');
  });

  it.concurrent('opens at the same instant in every time zone', async () => {
    const [user, startsAt] = [qiang.user(), inSeconds(2)];
    const sale = await create({ startsAt: inKathmandu(startsAt) });
    const [stored] = await qiang.sql('SELECT startsAt FROM sales WHERE id = ?', [sale.id]);
    expect([sale.startsAt, stored.startsAt.toISOString()]).toEqual([startsAt, startsAt]);

    const refusals = new Set();
    const { orderId } = await eventually(async () => {
      const { body } = await buy(user, sale);
      if (body.code) refusals.add(body.code);
      return !body.code && body;
    });
    expect([...refusals].filter((code) => code !== 'not_started')).toEqual([]);
    const { createdAt } = (await user.get(`/v1/orders/${orderId}`)).body;
    // The service follows MySQL's clock, which it knows only to within a round trip.
    expect(Date.parse(createdAt)).toBeGreaterThan(Date.parse(startsAt) - 100);
  });

  it.concurrent("counts a user's limit over purchases and releases", async () => {
    const releases = [{ quantity: 2 }, { quantity: 5, at: inSeconds(-1) }];
    const [user, sale] = [qiang.user(), await create({ perUserLimit: 3, releases })];
    expect(await verdict(user, sale, { quantity: 4 })).toBe('limit_reached');
    await buyAndPay(user, sale, 2);
    expect(await verdict(user, sale, { quantity: 2 })).toBe('limit_reached');
    await buyAndPay(user, sale, 1);
    expect(await verdict(user, sale)).toBe('limit_reached');
    expect(await user.list(`/v1/sales/${sale.id}/purchases`)).toMatchObject([
      { quantity: 1 },
      { quantity: 2 },
    ]);
    expect((await adminView(sale)).stock).toMatchObject({ released: 7, reserved: 0, sold: 3, available: 4 });
  });

  it.concurrent('is sold out for whoever asks for more than is left', async () => {
    const sale = await create({ quantity: 2, perUserLimit: 5 });
    expect(await verdict(qiang.user(), sale, { quantity: 3 })).toBe('sold_out');
    expect(await verdict(qiang.user(), sale, { quantity: 2 })).toBe('won');
  });

  it.concurrent('refuses in the order of precedence', async () => {
    const [holder, user, sale] = [qiang.user(), qiang.user(), await create({ quantity: 1 })];
    const held = (await buy(holder, sale)).body;
    const wrong = { quantity: 2, expectedPrice: 1 };
    // A crowd first, so that the answers from memory must keep the order too.
    await rush(50, () => buy(qiang.user(), sale));
    expect(await verdict(user, sale)).toBe('sold_out');
    expect(await verdict(user, sale, { quantity: 2 })).toBe('limit_reached');
    expect(await verdict(user, sale, wrong)).toBe('price_changed');
    await pause(sale);
    expect(await verdict(user, sale, wrong)).toBe('paused');
    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, {
      startsAt: inSeconds(-60),
      endsAt: inSeconds(-30),
    });
    expect(await verdict(user, sale, wrong)).toBe('ended');
    expect((await buy(holder, sale, wrong)).body).toMatchObject({
      code: 'purchase_in_progress',
      purchaseId: held.id,
    });
    expect(await buy(holder, sale, { expectedPrice: 1 })).toMatchObject({ status: 200, body: held });

    const early = await create({ startsAt: inSeconds(600) });
    await pause(early);
    expect(await verdict(user, early, wrong)).toBe('not_started');
  });

  it.concurrent('is unknown to the public until it is visible', async () => {
    const [user, sale] = [qiang.user(), await create({ visibleAt: inSeconds(600) })];
    expect(outcomeOf(await publicView(sale))).toBe('not_found');
    expect(outcomeOf(await user.get(`/v1/sales/${sale.id}/purchases`))).toBe('not_found');
    expect(await verdict(user, sale)).toBe('not_found');
    expect(idsOf(await qiang.anonymous.list('/v1/sales'))).not.toContain(sale.id);

    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { visibleAt: inSeconds(0.5) });
    await eventually(async () => idsOf(await qiang.anonymous.list('/v1/sales')).includes(sale.id));
    await eventually(async () => (await verdict(user, sale)) === 'won');
  });

  it.concurrent('keeps every digit of the largest price and quantity', async () => {
    for (const [price, quantity] of [
      [1e12 - 1, 1],
      [999, 1e9],
    ]) {
      const [user, sale] = [qiang.user(), await create({ price, quantity, perUserLimit: quantity })];
      expect(await verdict(user, sale, { quantity, expectedPrice: price + 1 })).toBe('price_changed');
      expect(await verdict(user, sale, { quantity, expectedPrice: price })).toBe('won');
      expect(await user.list('/v1/orders')).toMatchObject([{ unitPrice: price, total: price * quantity }]);
    }
  });
});

describe('the views of a sale', () => {
  it.concurrent('show the defaults, and the releases and stock to operators alone', async () => {
    const at = inSeconds(600);
    const sale = await qiang.createSale({ releases: [{ quantity: 7, at }, { quantity: 3 }] });
    const shown = {
      ...{ status: 'open', available: 3, nextReleaseAt: at, listPrice: null, imageUrl: null },
      ...{ perUserLimit: 1, paymentWindowSeconds: 900, strategy: 'redis' },
    };
    expect(sale).toMatchObject({
      ...shown,
      releases: [
        { quantity: 3, at: sale.startsAt },
        { quantity: 7, at },
      ],
      stock: { loaded: 10, released: 3, reserved: 0, sold: 0, removed: 0, available: 3 },
    });
    const { body } = await publicView(sale);
    expect(body).toMatchObject(shown);
    expect(body).not.toHaveProperty('stock');
    expect(body).not.toHaveProperty('releases');
  });

  it.concurrent('are at most a second stale in public, with a fresh serverTime', async () => {
    const sale = await qiang.createSale({ quantity: 3 });
    await publicView(sale);
    await buy(qiang.user(), sale);
    const views = [];
    await eventually(async () => {
      views.push((await publicView(sale)).body);
      const sinceFirstMs = Date.parse(views.at(-1).serverTime) - Date.parse(views[0].serverTime);
      return sinceFirstMs >= 1_000 || (views.length > 2 && views.at(-1).available === 2);
    });
    expect(views.at(-1).available).toBe(2);
    // A time that came with the cached copy would repeat.
    const times = views.map(({ serverTime }) => serverTime);
    expect(times).toEqual([...new Set(times)].sort());
    expect(times[0] >= sale.startsAt).toBe(true);
  });

  it.concurrent('are filtered by exact sku and by status', async () => {
    const sku = unique('sku');
    const sales = {
      scheduled: await qiang.createSale({ sku, startsAt: inSeconds(600) }),
      open: await qiang.createSale({ sku }),
      paused: await qiang.createSale({ sku }),
      ended: await qiang.createSale({ sku, startsAt: inSeconds(-60), endsAt: inSeconds(-30) }),
    };
    await Promise.all([pause(sales.paused), qiang.createSale({ sku: sku.toUpperCase() })]);
    for (const [status, { id }] of Object.entries(sales)) {
      expect(await qiang.admin.list(`/v1/admin/sales?sku=${sku}&status=${status}`)).toMatchObject([
        { id, status },
      ]);
    }
  });
});
