import { readFileSync } from 'node:fs';
import { eventually, rush, sum, useQiang } from '../support';
import { buy } from '../support/steps';

/** Adds up the samples whose name and labels hold all of `parts`. */
const total = (text, ...parts) =>
  sum(
    text
      .split('\n')
      .filter((line) => !line.startsWith('#') && parts.every((part) => line.includes(part)))
      .map((line) => Number(line.split(' ').at(-1))),
  );

describe('two API processes and a worker', () => {
  const qiang = useQiang({ roles: ['api', 'api', 'worker'] });
  const scrapeAll = async () =>
    (await Promise.all(qiang.processes.map((via) => qiang.admin.get('/metrics', { via }))))
      .map(({ text }) => text)
      .join('\n');
  let sale;

  beforeAll(async () => {
    sale = await qiang.createSale({ quantity: 5 });
    await rush(12, () => qiang.user().post(`/v1/sales/${sale.id}/purchases`));
  });

  test('metrics need the admin token', async () => {
    expect((await qiang.user().get('/metrics')).status).toBe(401);
  });

  test('counters add up over the processes, and no label names a user or a sale', async () => {
    const text = await scrapeAll();
    expect(
      total(text, 'qiang_answers_total', 'purchase', 'won') + total(text, 'qiang_answers_total', 'pending'),
    ).toBe(5);
    expect(total(text, 'qiang_answers_total', 'sold_out')).toBe(7);
    expect(total(text, 'qiang_win_seconds_count')).toBe(5);
    expect(total(text, 'qiang_win_seconds_sum')).toBeGreaterThan(0);
    await eventually(async () => expect(total(await scrapeAll(), 'qiang_settlement_batch_size_sum')).toBe(5));
    expect(text).not.toMatch(new RegExp(`${sale.id}|"user_`));
  });

  test('activity is summed over the processes', async () => {
    await eventually(async () => {
      const { seconds, backlog } = (await qiang.admin.get(`/v1/admin/activity?saleId=${sale.id}`)).body;
      expect([sum(seconds.map(({ wins }) => wins)), sum(seconds.map(({ refusals }) => refusals))]).toEqual([
        5, 7,
      ]);
      expect(backlog).toEqual({ depth: 0, oldestAt: null });
    });
  });

  test('repairs and refunds owed show', async () => {
    const [order] = await qiang.admin.list('/v1/admin/orders');
    await qiang.admin.post(`/v1/admin/orders/${order.id}/payments`, {
      provider: 'stripe',
      reference: 'a',
      amount: 7,
    });
    // Another sale, since a process that remembers the first as sold out would not miss its gate.
    const open = await qiang.createSale();
    await qiang.loseRedisKeys();
    await buy(qiang.user(), open);
    await eventually(async () =>
      expect(total(await scrapeAll(), 'qiang_rebuild_seconds_count')).toBeGreaterThan(0),
    );
    const { text } = await qiang.admin.get('/metrics');
    expect([total(text, 'qiang_refunds_owed '), total(text, 'qiang_refunds_owed_amount')]).toEqual([1, 7]);
  });

  test('every metric that an alert rule reads exists', async () => {
    const text = await scrapeAll();
    const names = readFileSync('docker/alerts.yml', 'utf8').match(/qiang_\w+/g);
    expect(names.filter((name) => !text.includes(`# TYPE ${name.replace(/_(bucket|count)$/, '')} `))).toEqual(
      [],
    );
  });

  test('server errors start at 0, and both servers show as up', async () => {
    const { text } = await qiang.admin.get('/metrics');
    expect(text).toContain('qiang_server_errors_total{status="500"} 0');
    expect([total(text, 'qiang_mysql_up'), total(text, 'qiang_redis_up')]).toEqual([1, 1]);
  });

  test('one scrape of a shared port holds every process, each under its own label', async () => {
    const via = await qiang.spawn('api', {}, { args: ['--processes', '2'] });
    await rush(30, () => qiang.user().post(`/v1/sales/${sale.id}/purchases`, {}, { via }));
    const { text } = await qiang.admin.get('/metrics', { via });
    await via.stop();
    expect(total(text, 'qiang_answers_total')).toBe(30);
    expect(text.match(/^process_cpu_seconds_total\{process="\d"\}/gm)).toHaveLength(2);
    expect(text.match(/^qiang_journal_depth /gm)).toHaveLength(1);
  });

  test('the backlog shows while no worker runs', async () => {
    const open = await qiang.createSale();
    await qiang.workers[0].stop();
    await qiang.user().post(`/v1/sales/${open.id}/purchases`, {}, { headers: { prefer: 'respond-async' } });
    const { text } = await qiang.admin.get('/metrics');
    expect(total(text, 'qiang_journal_depth')).toBe(1);
    await eventually(
      async () => total((await qiang.admin.get('/metrics')).text, 'qiang_journal_age_seconds') > 0,
    );
  });
});
