import { partitionOf } from '../../dist/src/gate/gate-keys';
import { newId } from '../../dist/src/platform/ids';
import { HASH_TAGS } from '../../dist/src/platform/redis/hash-tags';
import { eventually, rush, tally, unique, useQiang } from '../support';
import { ASYNC, Gate } from '../support/gates';
import { buy } from '../support/steps';

// Both have the same REDIS_PREFIX, as they would by default.
const env = { REDIS_PREFIX: unique('shared'), RATE_LIMIT_USER: '3/600' };
const shops = [useQiang({ env, audited: true }), useQiang({ env, audited: true, roles: ['api'] })];
const [first, second] = shops;

test("two deployments on one Redis keep out of each other's journals", async () => {
  const [own, other] = await Promise.all(shops.map((shop) => Gate.ofSale(shop, { quantity: 40 })));
  const pending = await other.ask(second.user('ann'), ASYNC);

  // Only the first has a worker, which meanwhile drains every partition of its own.
  const sales = await rush(40, () => first.createSale());
  expect(tally(await rush(40, (index) => buy(first.user(), sales[index])))).toEqual({ 201: 40 });
  const sweptAfter = await own.holdJournal();
  await own.ask(undefined, ASYNC).then(sweptAfter);
  await own.drained();

  expect((await second.user('ann').get(pending.headers.location)).body.status).toBe('pending');
  expect(await first.sql('SELECT * FROM rejections')).toEqual([]);
  await second.spawn('worker');
  await eventually(async () => (await other.wins()).length === 1);
});

test('a user of one is not limited by what a user of the same name does in the other', async () => {
  const [sale, other] = await Promise.all(shops.map((shop) => shop.createSale({ price: 0 })));

  expect(tally(await rush(4, () => buy(first.user('bob'), sale), { concurrency: 1 }))).toHaveProperty(
    'rate_limited',
    1,
  );
  expect(await buy(second.user('bob'), other)).toMatchObject({ status: 201 });
});

test('each takes only its own entries from the streams that earlier versions shared', async () => {
  const sales = await Promise.all(shops.map((shop) => Gate.ofSale(shop)));
  const keysOf = ({ id }) =>
    [partitionOf(id), HASH_TAGS[partitionOf(id)]].map((tag) => `${env.REDIS_PREFIX}:{${tag}}:journal`);
  for (const sale of sales)
    for (const key of keysOf(sale)) {
      const [ask, grant] = [{ quantity: 1 }, { price: 500, version: 1, taken: 0 }];
      const entry = {
        id: newId(new Date()),
        kind: 'sale',
        subjectId: sale.id,
        userId: unique('user'),
        at: Date.now(),
        ask,
        grant,
      };
      await first.redis.xadd(key, '*', 'entry', JSON.stringify(entry));
    }
  const winCounts = () => Promise.all(sales.map(async (sale) => (await sale.wins()).length));

  await first.spawn('api');
  expect(await winCounts()).toEqual([2, 0]);
  await second.spawn('api');
  expect(await winCounts()).toEqual([2, 2]);

  expect(await Promise.all(sales.flatMap(keysOf).map((key) => first.redis.xlen(key)))).toEqual([0, 0, 0, 0]);
  await sales[0].expectLeft(8);
});
