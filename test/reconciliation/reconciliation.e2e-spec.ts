import { eventually, rush, tally, unique, useQiang } from '../support';
import { Crowd, useCrowds } from '../support/crowd';
import { Gate } from '../support/gates';

const qiang = useQiang({ roles: ['api', 'all', 'worker'] });
const gatherCrowd = useCrowds(qiang);

const openSale = () => Gate.ofSale(qiang, { quantity: 10 });
const openPacket = (strategy) => () => Gate.ofPacket(qiang, { count: 10, strategy });

describe('drift', () => {
  test.concurrent.each([
    { name: 'a sale', open: openSale },
    { name: 'a realtime packet', open: openPacket('realtime') },
    { name: 'a presplit packet', open: openPacket('presplit') },
  ])('in the count of $name at rest is repaired and listed, downward and then upward', async ({ open }) => {
    const gate = await open();
    await rush(4, () => gate.ask());
    await gate.agrees();

    for (const [index, by] of [-6, 3].entries()) {
      await gate.corrupt(by);
      await gate.watch();
      expect(await gate.repaired(index + 1)).toMatchObject({
        kind: gate.kind,
        action: 'rebuilt',
        finding: 'the terms and counters in Redis were not those in MySQL',
      });
    }
    await gate.expectLeft(6);
    await qiang.expectCleanAudit();
  });

  test.concurrent.each([
    { name: 'sale', open: openSale },
    { name: 'packet', open: openPacket('realtime') },
  ])('that makes a $name look larger oversells nothing', async ({ open }) => {
    const gate = await open();
    await gate.corrupt(30);
    const outcomes = tally(await rush(60, () => gate.ask()));

    await gate.agrees();
    expect(outcomes[201] ?? 0).toBeLessThanOrEqual(10);
    expect(await gate.wins()).toHaveLength(10);
    await qiang.expectCleanAudit();
  });

  const set =
    (name, ...fields) =>
    (gate) =>
      qiang.redis.hset(gate.key(name), ...fields);
  test.concurrent.each([
    { name: 'other terms', harm: set('state', 'terms', '{}'), finding: 'the terms' },
    {
      name: 'a version that MySQL has lost',
      harm: set('state', 'version', 99),
      finding: 'was 99 in Redis and 2 in',
    },
    { name: 'a version that is no number', harm: set('state', 'version', 'x'), finding: 'no gate' },
    { name: 'a deduction for no entry', harm: set('deducted', 'units', 9), finding: 'not in the journal' },
    {
      name: 'a key of another type',
      harm: (gate) => qiang.redis.set(gate.key('holders'), 'x'),
      finding: 'not a set',
    },
    { name: 'a lost gate', harm: (gate) => qiang.redis.del(gate.keys), finding: 'no gate' },
  ])('by $name is repaired with nobody asking', async ({ harm, finding }) => {
    const [sale, user] = [await openSale(), qiang.user()];
    await sale.ask(user);
    await sale.agrees();
    await harm(sale);
    await sale.watch();

    expect((await sale.repaired()).finding).toContain(finding);
    expect(await sale.ask(user)).toMatchObject({ status: 200 });
    await sale.expectLeft(9);
  });

  test.concurrent('of a gate whose subject MySQL does not have is dropped', async () => {
    const ghost = new Gate(qiang, 'sale', 'nosuchsale');
    await set('state', 'version', 1, 'terms', '{}')(ghost);
    await ghost.watch();

    expect(await ghost.repaired()).toMatchObject({ action: 'dropped', finding: 'MySQL had no such sale' });
    expect(await qiang.redis.exists(ghost.keys)).toBe(0);
  });

  test.concurrent('is repaired during a rush, when no newer image can replace it', async () => {
    const crowd = await Crowd.gather(qiang);
    const freeze = async (gate) => {
      await set('state', 'version', 1e9)(gate);
      await gate.corrupt(-2_000_000);
      await gate.repaired();
    };
    await Promise.all(crowd.gates.map(freeze))
      .then(() => crowd.expectRecovery([201, 202, 'try_again', 'sold_out']))
      .finally(() => crowd.leave());
  });
});

test('a healthy rush with cancels, payments, refunds and edits needs no repair', async () => {
  const crowd = await gatherCrowd();
  const salePath = `/v1/admin/sales/${crowd.sale.id}`;
  const expectDone = async (request) => expect((await request).status).toBeLessThan(300);
  const order = async (end) => {
    const user = qiang.user();
    await end(await eventually(async () => (await crowd.sale.ask(user)).body.orderId ?? false));
  };
  const steps = [
    () => order((id) => expectDone(qiang.admin.post(`/v1/admin/orders/${id}/cancel`))),
    () =>
      order(async (id) => {
        const payment = { provider: 'alipay', reference: unique('trade'), amount: 500 };
        await expectDone(qiang.admin.post(`/v1/admin/orders/${id}/payments`, payment));
        await expectDone(qiang.admin.post(`/v1/admin/orders/${id}/refunds`, { restockQuantity: 1 }));
      }),
    (round) => expectDone(qiang.admin.patch(salePath, { title: `Round ${round}`, perUserLimit: 1 + round })),
    () => expectDone(qiang.admin.post(`${salePath}/releases`, { quantity: 5 })),
    () => expectDone(qiang.admin.post(`${salePath}/removals`, { quantity: 1 })),
    async () => expect((await qiang.admin.post('/v1/admin/reconciliations')).body.checked).toBeGreaterThan(1),
  ];
  await Promise.all(steps.map((step) => rush(25, step, { concurrency: 1 })));

  await crowd.expectRecovery([201, 202]);
  for (const gate of crowd.gates) expect(await gate.repairs()).toEqual([]);
});
