import { beforeMoment, eventually, inSeconds, rush, tally, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy } from '../support/steps';

const qiang = useQiang();
afterEach(() => qiang.expectCleanAudit());

const pathOf = ({ id }) => `/v1/admin/sales/${id}`;
const ENDINGS = [
  { name: 'was closed', end: (sale) => qiang.admin.post(`${pathOf(sale)}/close`) },
  { name: 'has ended', end: (sale) => qiang.admin.patch(pathOf(sale), { endsAt: inSeconds(-1) }) },
];
const openSale = (fields = {}) => Gate.ofSale(qiang, { startsAt: inSeconds(-60), ...fields });

/** Ends the sale, and waits until its second release would have opened. */
async function endBeforeRelease(end) {
  const { sale, ended, at } = await beforeMoment(async (at) => {
    const sale = await openSale({ releases: [{ quantity: 3 }, { quantity: 50, at }] });
    await buy(qiang.user(), sale);
    return { sale, ended: await end(sale) };
  });
  expect(ended.body).toMatchObject({ status: 'ended', available: 2 });
  await eventually(async () => (await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body.serverTime > at);
  return sale;
}

describe.each(ENDINGS)('a sale that $name', ({ end }) => {
  test('releases no more, in any view, and whatever an operator does next', async () => {
    const sale = await endBeforeRelease(end);
    const expectStock = async (stock) => {
      const inList = async (client, path) => (await client.list(path)).find(({ id }) => id === sale.id);
      const views = [
        (await qiang.admin.get(pathOf(sale))).body,
        await inList(qiang.admin, '/v1/admin/sales'),
      ];
      for (const view of views) expect(view.stock).toMatchObject({ loaded: 53, released: 3, ...stock });
      views.push(
        (await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body,
        await inList(qiang.anonymous, '/v1/sales'),
      );
      for (const view of views)
        expect(view).toMatchObject({ available: stock.available, nextReleaseAt: null });
    };
    // The public list may be half a second old.
    await eventually(() => expectStock({ available: 2 }));

    const remove = (quantity) => qiang.admin.post(`${pathOf(sale)}/removals`, { quantity });
    expect((await remove(3)).body.code).toBe('insufficient_stock');
    expect((await remove(1)).status).toBe(201);
    await eventually(() => expectStock({ available: 1, removed: 1 }));

    // The audit leaves that release out too: with it, these two units would be covered.
    await qiang.sql('UPDATE removals SET quantity = 3 WHERE saleId = ?', [sale.id]);
    const { violations } = (await qiang.admin.get('/v1/admin/audit')).body;
    await qiang.sql('UPDATE removals SET quantity = 1 WHERE saleId = ?', [sale.id]);
    expect(JSON.stringify(violations)).toContain('sale_not_oversold');
  });

  test('refuses its crowd with no transaction after Redis has lost it, and still answers its buyers', async () => {
    const sale = await openSale();
    const [waiting, paid] = [qiang.user(), qiang.user()];
    const [open, closed] = await Promise.all(
      [waiting, paid].map((user) => buy(user, sale, undefined, { key: 'first' })),
    );
    await qiang.deposit(paid.id, 500);
    await paid.post(`/v1/orders/${closed.body.orderId}/pay`);
    await end(sale);
    await sale.drained();
    await qiang.loseRedisKeys();

    const batches = async () =>
      /settlement_batch_size_count{kind="sale"} (\d+)/.exec((await qiang.admin.get('/metrics')).text)[1];
    const before = await batches();
    expect(tally(await rush(500, () => sale.ask()))).toEqual({ ended: 500 });
    expect(await batches()).toBe(before);

    expect(await sale.ask(waiting)).toMatchObject({ status: 200, body: { orderId: open.body.orderId } });
    expect(await sale.ask(paid, { key: 'first' })).toMatchObject({ status: 200, body: { status: 'paid' } });
    expect((await sale.ask(paid)).body.code).toBe('ended');
    expect(await sale.repairs()).toEqual([]);
  });
});

test('a sale that is given a later end releases what fell due, and sells through a gate again', async () => {
  const sale = await endBeforeRelease(ENDINGS[1].end);
  await qiang.loseRedisKeys();
  expect((await sale.ask()).body.code).toBe('ended');

  expect((await qiang.admin.patch(pathOf(sale), { endsAt: inSeconds(3600) })).body.available).toBe(52);
  await eventually(async () => (await sale.ask()).status < 300 && 'lastRecord' in (await sale.state()), {
    intervalMs: 200,
  });
  await sale.agrees();
  await sale.expectLeft(53 - (await sale.wins()).length);
});
