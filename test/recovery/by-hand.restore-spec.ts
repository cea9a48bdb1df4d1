// The rarer ways through `qiang recover`. Each command starts Qiang anew, which is too slow for `npm test`.
import { writeFile } from 'node:fs/promises';
import { DELIVERY, HOME } from '../delivery/terms';
import { useTill } from '../providers/till';
import { join, passOf, roomStepsOf } from '../rooms/places';
import { TemporaryDirectory } from '../servers';
import { AlipayStandIn } from '../servers/providers';
import { eventually } from '../support';
import { decided } from '../support/tries';
import { backUp } from './back-up';

const alipay = new AlipayStandIn();
const till = useTill([alipay]);
const { qiang } = till;
const files = new TemporaryDirectory();
const eventsFile = files.join('events.jsonl');
afterAll(() => files.remove());

const recover = (...args) => qiang.cli(['recover', ...args]);
const lost = {};
const strayOf = {};

async function pay(order) {
  const { body: checkout } = await decided(() => till.ask(order));
  alipay.pay(checkout);
  await till.deliverAll();
  return { ...(await till.untilStatus(`orders/${order.id}`, 'paid')), checkout };
}

beforeAll(async () => {
  const [sale, shipped] = [await qiang.createSale(), await qiang.createSale({ delivery: DELIVERY })];
  const room = await roomStepsOf(qiang).createRoom();
  const restore = await backUp(qiang);

  const [caller, receiver] = [qiang.user(), qiang.user()];
  await join(caller, room);
  lost.called = await pay(await till.placeOrder(room, caller, { pass: await passOf(caller, room) }));
  const order = await till.placeOrder(shipped, receiver);
  await decided(() => receiver.put(`/v1/orders/${order.id}/delivery`, { option: 'post', address: HOME }));
  lost.shipped = await pay(order);
  lost.partlyRefunded = await pay(await till.placeOrder(sale));
  await till.untilRefund((await till.refund(lost.partlyRefunded, { amount: 120 })).body, {
    status: 'completed',
  });
  lost.settled = await pay(await till.placeOrder(sale));
  const events = await eventually(async () => {
    const paid = (await qiang.admin.list('/v1/admin/events')).filter(({ type }) => type === 'order.paid');
    return paid.length === 4 && paid;
  });
  await writeFile(eventsFile, events.map((event) => JSON.stringify(event)).join('\n'));

  await Promise.all(qiang.processes.map((process) => process.kill()));
  await restore();
  await qiang.loseRedisKeys();
  await recover('declare');
  await qiang.spawn('all');
  const found = JSON.parse((await recover('--json')).stdout);
  expect(found).toMatchObject({ heldSince: expect.any(String), openStrays: 4, unfinished: ['alipay'] });
  for (const [name, { id }] of Object.entries(lost))
    strayOf[name] = found.strays.find(({ lostId }) => lostId === id).id;
});

it("reinstates an order for a named user, though the user's place in the room is lost", async () => {
  const { id, userId, saleId } = lost.called;
  const { stdout } = await recover('reinstate', strayOf.called, '--user', userId, '--sale', saleId);

  expect(stdout).toBe(`${strayOf.called}  reinstated\n`);
  expect(await till.read(`orders/${id}`)).toMatchObject({ userId, status: 'paid' });
  expect(await recover('refund', strayOf.called)).toMatchObject({ code: 1 });
  expect(till.refundsAt(lost.called.checkout)).toEqual([]);
});

it('takes a delivery from the events, and makes none up', async () => {
  const { id, userId, saleId, delivery, total } = lost.shipped;
  const byHand = await recover(
    'reinstate',
    strayOf.shipped,
    '--user',
    userId,
    '--sale',
    saleId,
    '--quantity',
    '1',
  );
  expect(byHand.stdout).toContain('Give --events');

  await recover('reinstate', strayOf.shipped, '--events', eventsFile);
  expect(await till.read(`orders/${id}`)).toMatchObject({ status: 'paid', delivery, total });
});

it('refunds only the rest of a payment whose refund is forgotten', async () => {
  expect((await recover('reinstate', strayOf.partlyRefunded, '--events', eventsFile)).stdout).toContain(
    'Refund the rest',
  );

  await recover('refund', strayOf.partlyRefunded);
  await till.soon(() =>
    expect(till.refundsAt(lost.partlyRefunded.checkout)).toMatchObject([{ amount: 120 }, { amount: 380 }]),
  );
});

it('names the line of events that it cannot read', async () => {
  await writeFile(eventsFile, '\n{"type":"order.paid","data":{}}');
  expect(await recover('--events', eventsFile)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Line 2'),
  });
});

it("waits for the provider's statement when every stray is closed", async () => {
  expect((await recover('dismiss', '--all')).stdout).toBe(`${strayOf.settled}  dismissed\n`);
  expect(await recover('resume')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('statement of alipay'),
  });
});
