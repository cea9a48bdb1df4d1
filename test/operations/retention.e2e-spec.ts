import { eventually, inSeconds, rush, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy, stepsOf } from '../support/steps';
import { useWebhookReceiver } from '../support/webhook-receiver';

const KEEP = { RETENTION_DAYS: '30' };
const countIn = async (qiang, rows, values = []) =>
  (await qiang.sql(`SELECT COUNT(*) AS count FROM ${rows}`, values))[0].count;
const age = (qiang, table, column = 'createdAt') =>
  qiang.sql('UPDATE ?? SET ?? = ?? - INTERVAL 31 DAY', [table, column, column]);

/** Returns once a worker that has just started has been through every table, and found nothing more to delete. */
async function untilPurged(worker, qiang) {
  const patiently = (check) => eventually(check, { timeoutMs: 45_000 });
  const turn = async () =>
    Number((await qiang.sql(`SELECT takenUntil FROM chores WHERE name = 'purge'`))[0].takenUntil);
  await patiently(async () =>
    expect(
      (await qiang.admin.get('/metrics', { via: worker })).text.match(/^qiang_purged_rows_total\{/gm),
    ).toHaveLength(4),
  );
  const first = await turn();
  await patiently(async () => first === 0 || (await turn()) !== first);
}

describe('with RETENTION_DAYS', () => {
  const qiang = useQiang({ hurried: true, roles: ['api', 'worker'], audited: true });
  const steps = stepsOf(qiang);
  const rejectionsOf = (sale) => countIn(qiang, 'rejections WHERE subjectId = ?', [sale.id]);
  let old, justEnded, live, cursors, fresh;

  /** It has an order, a rejection and a repair. */
  async function busySale() {
    const [sale] = (await qiang.createPromotion({ sizes: 1 })).sales;
    await steps.placeOrder(sale);
    await steps.pauseUnheard(sale);
    await buy(qiang.user(), sale);
    await qiang.redis.del(new Gate(qiang, 'sale', sale.id).keys);
    await buy(qiang.user(), sale);
    await eventually(async () => (await countIn(qiang, 'repairs WHERE subjectId = ?', [sale.id])) > 0);
    return sale;
  }

  beforeAll(async () => {
    [old, justEnded, live] = await rush(3, busySale);
    for (const { id } of [old, justEnded]) await qiang.admin.post(`/v1/admin/sales/${id}/close`);
    await qiang.sql('UPDATE sales SET closedAt = closedAt - INTERVAL 31 DAY WHERE id = ?', [old.id]);
    const cursorAfter = async (limit) => (await steps.read(`events?limit=${limit}`)).nextCursor;
    cursors = { behind: await cursorAfter(1), upToDate: await cursorAfter(500) };
    for (const table of ['events', 'rejections', 'repairs', 'actions']) await age(qiang, table);
    fresh = await steps.placeOrder(await qiang.createSale());
    await untilPurged(await qiang.spawn('worker', KEEP), qiang);
  });

  it('old events, actions and repairs go, and newer ones stay', async () => {
    for (const table of ['events', 'repairs', 'actions'])
      expect([
        table,
        await countIn(qiang, `${table} WHERE createdAt < UTC_TIMESTAMP() - INTERVAL 1 DAY`),
      ]).toEqual([table, 0]);
    expect(await qiang.admin.list('/v1/admin/events')).toMatchObject([{ data: { id: fresh.id } }]);
    expect(await qiang.admin.list('/v1/admin/actions')).toMatchObject([{ target: fresh.saleId }]);
  });

  it('rejections go only once the end of their sale is old too', async () => {
    expect(await Promise.all([old, justEnded, live].map(rejectionsOf))).toEqual([0, 1, 1]);
  });

  it('a cursor that has fallen behind is told so, and one that missed nothing goes on', async () => {
    expect(await qiang.admin.get(`/v1/admin/events?cursor=${cursors.behind}`)).toMatchObject({
      status: 410,
      body: { code: 'cursor_expired' },
    });
    expect((await steps.read(`events?cursor=${cursors.upToDate}`)).items).toMatchObject([
      { data: { id: fresh.id } },
    ]);
  });

  it('a reader who skips to a time is not left at the oldest event', async () => {
    const { nextCursor } = await steps.read(`events?from=${inSeconds(60)}`);
    expect(nextCursor).toBe((await steps.read('events')).nextCursor);
  });

  it('a worker without the setting deletes nothing', async () => {
    expect((await qiang.admin.get('/metrics', { via: qiang.workers[0] })).text).not.toContain(
      'qiang_purged_rows_total{',
    );
  });
});

describe('with RETENTION_DAYS and webhooks', () => {
  const receiver = useWebhookReceiver();
  const qiang = useQiang({ hurried: true, roles: ['api'], env: () => ({ ...receiver.env, ...KEEP }) });
  const steps = stepsOf(qiang);

  it('an old event stays while it is unsent or still owed, and goes once it is delivered', async () => {
    const sale = await qiang.createSale({ strategy: 'database' });
    const [, failing] = [await steps.placeOrder(sale), await steps.placeOrder(sale)];
    receiver.answer = ({ data }) => (data.id === failing.id ? undefined : [204]);
    const first = await qiang.spawn('worker');
    // The 410 comes second, or it would stop the other event too.
    await eventually(() => receiver.held.length > 0 && receiver.acceptedFor(sale).size === 1);
    receiver.held.pop()(410);
    await eventually(async () =>
      expect(await steps.read('webhooks')).toMatchObject({ status: 'stopped', backlog: 1 }),
    );
    await first.stop();
    const unsent = await steps.placeOrder(sale);
    const idsInFeed = async () => (await qiang.admin.list('/v1/admin/events')).map(({ data }) => data.id);
    expect(await idsInFeed()).toHaveLength(3);
    await age(qiang, 'events');

    await untilPurged(await qiang.spawn('worker'), qiang);
    expect(await idsInFeed()).toEqual([failing.id, unsent.id]);
    expect(await steps.read('webhooks')).toMatchObject({ backlog: 2 });

    receiver.accept();
    await qiang.admin.post('/v1/admin/webhooks/resume');
    await eventually(async () => expect(await idsInFeed()).toEqual([]));
    expect(receiver.acceptedFor(sale).size).toBe(3);
    expect(await steps.read('webhooks')).toMatchObject({ backlog: 0 });
  });
});
