// The rarer ways through `qiang recover`. Each command starts Qiang anew, which is too slow for `npm test`.
import { writeFile } from 'node:fs/promises';
import { newId } from '../../dist/src/platform/ids';
import { DELIVERY, HOME } from '../delivery/terms';
import { CASH_ENV, cashOf } from '../payouts/suite';
import { useTill } from '../providers/till';
import { join, passOf, roomStepsOf } from '../rooms/places';
import { TemporaryDirectory } from '../servers';
import { AlipayStandIn, WechatPayStandIn } from '../servers/providers';
import { eventually } from '../support';
import { decided } from '../support/tries';
import { backUp } from './back-up';

const [alipay, wechatpay] = [new AlipayStandIn(), new WechatPayStandIn()];
const till = useTill([alipay, wechatpay], { env: CASH_ENV });
const { qiang } = till;
const files = new TemporaryDirectory();
const eventsFile = files.join('events.jsonl');
afterAll(() => files.remove());

const recover = (...args) => qiang.cli(['recover', ...args]);
const lost = {};
const strayOf = {};
const lostId = () => newId(new Date());
let payout;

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
  const cash = cashOf(till, alipay);
  payout = await cash.until('payouts', await cash.payout(700), { status: 'completed' });
  const events = await eventually(async () => {
    const paid = (await qiang.admin.list('/v1/admin/events')).filter(({ type }) => type === 'order.paid');
    return paid.length === 4 && paid;
  });
  await writeFile(eventsFile, events.map((event) => JSON.stringify(event)).join('\n'));

  await Promise.all(qiang.processes.map((process) => process.kill()));
  await restore();
  await qiang.loseRedisKeys();
  expect((await recover('declare')).stdout).toMatch(/Commits after \S+Z may be lost/);
  await qiang.spawn('all');
  const found = JSON.parse((await recover('--json')).stdout);
  expect(found).toMatchObject({
    heldSince: expect.any(String),
    openStrays: 4,
    unfinished: expect.arrayContaining([{ provider: 'alipay', searchedUntil: expect.any(String) }]),
  });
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

it('reinstates a payout once its wallet has back what the restore took', async () => {
  await writeFile(eventsFile, JSON.stringify({ type: 'payout.completed', data: payout }));
  await recover('--events', eventsFile);
  const reinstate = () => recover('reinstate', payout.id, '--events', eventsFile);
  expect((await reinstate()).stdout).toContain('Deposit what the restore took');

  await qiang.deposit(payout.userId, 700);
  await reinstate();
  expect([await qiang.balance(payout.userId), alipay.payouts.length]).toEqual([0, 1]);
});

describe('a stray with an earlier refund', () => {
  let sale;
  beforeAll(async () => (sale = await qiang.createSale()));

  /** A payment for the order with this id, whose first refund WeChat Pay accepts and then cannot pay. */
  async function failedStray(orderId) {
    const stray = await notified(`${orderId}1`);
    wechatpay.refundFate = 'hang';
    await recover('refund', stray.id);
    await eventually(() => stray.trade.refunds.length > 0);
    wechatpay.endRefund(stray.trade.refunds[0], 'failed');
    wechatpay.refundFate = 'succeed';
    await till.soon(async () => (await strayWith(stray.trade)).status === 'open');
    return stray;
  }

  async function notified(number, provider = wechatpay, amount = 500) {
    provider.addStrayPayment({ number, amount });
    const trade = provider.trades.get(number);
    provider.announcePayment(trade);
    await till.deliver(till.notificationOf({ id: number }, provider), provider);
    return { ...(await strayWith(trade)), trade };
  }

  const strayWith = async ({ reference }) =>
    (await qiang.admin.list('/v1/admin/recovery/strays')).find((each) => each.reference === reference);

  it('is refunded to the last cent, even when another payment has brought its order back', async () => {
    const orderId = lostId();
    const { id, trade } = await failedStray(orderId);
    const other = await notified(`${orderId}2`);
    await recover('reinstate', other.id, '--user', 'twice', '--sale', sale.id);
    expect(await till.read(`orders/${orderId}`)).toMatchObject({ status: 'paid' });

    await recover('refund', id);
    await till.soon(async () => (await strayWith(trade)).status === 'refunded');
    expect(trade.refunds).toMatchObject([{ status: 'failed' }, { status: 'succeeded', amount: 500 }]);
  });

  it('is closed with no new refund if its one cent was paid back at the provider', async () => {
    const { id, trade } = await notified(`${lostId()}1`, alipay, 1);
    alipay.refundByHand(trade, 1);

    await recover('refund', id);
    expect(await strayWith(trade)).toMatchObject({ status: 'refunded' });
    expect(trade.refunds).toHaveLength(1);
  });

  it('stays closed once somebody has paid it back at the provider', async () => {
    const { id, trade } = await failedStray(lostId());
    wechatpay.refundByHand(trade, 500);
    await recover();

    // The news of the refund that failed comes again.
    await till.deliver(
      wechatpay.outbox.find(({ kind }) => kind === 'refund'),
      wechatpay,
    );
    await till.soon(
      async () => (await qiang.sql('SELECT id FROM provider_tasks WHERE id = ?', [id])).length === 0,
    );
    expect(await strayWith(trade)).toMatchObject({ status: 'refunded' });
  });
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
    stderr: expect.stringMatching(/statement of .*alipay/),
  });
});

it('searches once more when it is forced to resume', async () => {
  alipay.addStrayPayment({ number: `${lostId()}1`, amount: 500 });
  await recover('resume', '--force');
  expect(await till.read('recovery')).toMatchObject({ heldSince: null, openStrays: 1 });
});
