import { FRESH_MS } from '../../dist/src/seckill/storefront.service';
import { eventually, inSeconds, outcomeOf, rush, sum, tally, useQiang } from '../support';
import { tap } from '../support/steps';

/** Its own server, so that the counters count nothing else. No worker runs until the last tests. */
const qiang = useQiang({ roles: ['api'], ownMysql: true });

const SCHEDULED = 2_000;
const idsOf = (rows) => rows.map(({ id }) => id);

async function growthOf(counters, act) {
  const read = async () =>
    sum((await qiang.sqlOnEach('SHOW GLOBAL STATUS LIKE ?', [counters])).map(({ Value }) => Number(Value)));
  const before = await read();
  const result = await act();
  return { result, count: (await read()) - before };
}

/** MySQL 8 counts the reading of the counters too, which the second measurement takes out. */
async function rowsReadBy(act) {
  const { result, count } = await growthOf('Handler\\_read\\_%', act);
  return { result, rows: count - (await growthOf('Handler\\_read\\_%', () => undefined)).count };
}

/** The counters also count what Vitess reads now and then, so it may try again, once the cache has forgotten. */
const cheapRead = (path, maxRows = 400) =>
  eventually(
    async () => {
      const { result, rows } = await rowsReadBy(() => qiang.anonymous.get(path));
      expect(rows).toBeLessThan(maxRows);
      return result;
    },
    { intervalMs: 2 * FRESH_MS },
  );

describe('the public list of sales', () => {
  const made = {} as Record<string, { id: string }>;
  let promotion;

  beforeAll(async () => {
    for (const name of ['open', 'paused', 'ended']) made[name] = await qiang.createSale({ sku: 'shoe-38' });
    await qiang.admin.post(`/v1/admin/sales/${made.paused.id}/pause`);
    await qiang.admin.post(`/v1/admin/sales/${made.ended.id}/close`);
    const later = { startsAt: inSeconds(7200), endsAt: inSeconds(9000) };
    promotion = await qiang.createPromotion({ sizes: SCHEDULED, sale: later });
    await qiang.createPromotion({ sizes: 500, sale: { ...later, visibleAt: inSeconds(3600) } });
  });

  // It comes first, while no place is resting, so that the ten are served together.
  it('does not read a page for each limit', async () => {
    const list = (limit, filter) => qiang.anonymous.get(`/v1/sales?limit=${limit}&${filter}`);
    const ten = await rowsReadBy(() => rush(10, (index) => list(490 + index, `promotionId=${promotion.id}`)));
    const one = await rowsReadBy(() => list(500, 'status=scheduled'));
    expect(ten.result.map(({ body }) => body.items.length - 490)).toEqual([...Array(10).keys()]);
    expect(ten.rows).toBeLessThan(3 * one.rows);
  });

  it.each([
    ['status=open', () => [made.open]],
    ['status=paused', () => [made.paused]],
    ['status=ended', () => [made.ended]],
    ['status=open&sku=shoe-38', () => [made.open]],
    ['status=open&promotionId=PROMOTION', () => []],
    ['status=scheduled', () => promotion.sales.slice(-3).reverse()],
    ['', () => promotion.sales.slice(-3).reverse()],
  ])('reads little more than a page for ?%s', async (query, expected) => {
    const path = `/v1/sales?limit=3&${query.replace('PROMOTION', promotion.id)}`;
    expect(idsOf((await cheapRead(path)).body.items)).toEqual(idsOf(expected()));
  });

  it('reads only the sales that it shows for a cursor, which anyone can vary', async () => {
    const { nextCursor } = (await qiang.anonymous.get('/v1/sales?limit=2')).body;
    await cheapRead(`/v1/sales?limit=1&cursor=${nextCursor}`, 60);
  });

  it('has every visible sale once, newest first, whatever the limit', async () => {
    const all = idsOf([made.open, made.paused, made.ended, ...promotion.sales]).reverse();
    expect(idsOf(await qiang.anonymous.list('/v1/sales'))).toEqual(all);
    for (const limit of [1, 50, 51]) {
      const { nextCursor } = (await qiang.anonymous.get(`/v1/sales?limit=${limit}`)).body;
      const second = await qiang.anonymous.get(`/v1/sales?limit=${limit}&cursor=${nextCursor}`);
      expect(idsOf(second.body.items)).toEqual(all.slice(limit, 2 * limit));
    }
  });

  it('gives a page that is too large for the cache', async () => {
    const releases = Array(100).fill({ quantity: 1 });
    const { id } = await qiang.createPromotion({ sizes: 101, sale: { releases, startsAt: inSeconds(1800) } });
    expect(await qiang.anonymous.list(`/v1/sales?promotionId=${id}`)).toHaveLength(101);
  });

  it('follows the clock with no worker, and is cheap again once one has run', async () => {
    const at = inSeconds(2);
    const { id } = await qiang.createPromotion({ sizes: 500, sale: { visibleAt: at, startsAt: at } });
    const listed = (status) => qiang.anonymous.list(`/v1/sales?promotionId=${id}&status=${status}`);
    await eventually(async () => expect(await listed('open')).toHaveLength(500));
    expect(await listed('scheduled')).toEqual([]);

    const worker = await qiang.spawn('worker');
    const outOfDate = 'SELECT id FROM sales WHERE relistAt <= UTC_TIMESTAMP(3)';
    await eventually(async () => expect(await qiang.sql(outOfDate)).toEqual([]));
    await worker.stop();
    await cheapRead('/v1/sales?status=paused');
    expect(await listed('open')).toHaveLength(500);
  });
});

it('ends a page of sent packets early when their recipients are long', async () => {
  const sender = qiang.user();
  const recipients = Array.from({ length: 1000 }, (_, index) => String(index).padEnd(120, 'x'));
  await qiang.deposit(sender.id, 12);
  const sent = await rush(12, () => sender.post('/v1/packets', { amount: 1, count: 1, recipients }));
  expect(tally(sent)).toEqual({ 201: 12 });
  expect((await sender.get('/v1/packets?limit=500')).body.items).toHaveLength(10);
  expect(idsOf(await sender.list('/v1/packets')).reverse()).toEqual(
    idsOf(sent.map(({ body }) => body)).sort(),
  );
});

describe('a rain that has ended', () => {
  const REPEATS = 100;
  let rain, winner, win;

  beforeAll(async () => {
    const worker = await qiang.spawn('worker');
    [rain, winner] = [await qiang.createRain(), qiang.user()];
    win = await eventually(async () => {
      const { body } = await tap(winner, rain);
      return body.won && body;
    });
    await qiang.admin.post(`/v1/admin/rains/${rain.id}/rounds/1/end`);
    await worker.stop();
    await qiang.loseRedisKeys();
  });

  it("answers a winner's repeats, and their other taps, without asking MySQL for each", async () => {
    const startMs = Date.now();
    const { result, count } = await growthOf('Com\\_select', () =>
      rush(REPEATS, (index) => tap(winner, rain, 1 + (index % 2)), { concurrency: 1 }),
    );
    expect(result.filter((_, index) => index % 2 === 0).map(({ body }) => body)).toEqual(
      Array(REPEATS / 2).fill(win),
    );
    expect(result.map(outcomeOf).filter((outcome) => outcome === 'ended')).toHaveLength(REPEATS / 2);
    // Polls, and caches that lapse, read some 30 times a second whatever is asked.
    expect(count).toBeLessThan(2 * REPEATS + (30 * (Date.now() - startMs)) / 1_000);
  });
});
