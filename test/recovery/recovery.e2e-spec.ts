import { writeFile } from 'node:fs/promises';
import { CASH_ENV, cashOf } from '../payouts/suite';
import { useTill } from '../providers/till';
import { TemporaryDirectory } from '../servers';
import { StripeStandIn, WechatPayStandIn } from '../servers/providers';
import { eventually, outcomeOf } from '../support';
import { buy, claim } from '../support/tries';
import { STRAY_CASES } from './audit-cases';
import { backUp } from './back-up';

const [stripe, wechatpay] = [new StripeStandIn(), new WechatPayStandIn()];
stripe.callsPerSecond = 1_000;
const till = useTill([stripe, wechatpay], { env: { ...CASH_ENV, STRIPE_RATE: '200', REHEARSALS: 'on' } });
const { qiang } = till;
const cash = cashOf(till, stripe);
const files = new TemporaryDirectory();
afterAll(() => files.remove());

const recover = (...args) => qiang.cli(['recover', ...args]);
const strays = (query = '') => qiang.admin.list(`/v1/admin/recovery/strays${query}`);
const witnessed = async () => Number(await qiang.redis.get(`${qiang.keyPrefix}:{pulse}:beats`));
const stopQiang = () => Promise.all(qiang.processes.map((process) => process.kill()));

const checkOut = async (sale, standIn = stripe) => withCheckout(await till.placeOrder(sale), standIn);

async function withCheckout(order, standIn = stripe) {
  const { body: checkout } = await eventually(async () => {
    const answer = await till.ask(order, { provider: standIn.name });
    return answer.status < 300 && answer;
  });
  return { ...order, checkout };
}

const deliver = (notification, standIn = stripe) =>
  eventually(async () => (await till.deliver(notification, standIn)).acknowledged);

async function pay(order, standIn = stripe) {
  standIn.pay(order.checkout);
  const notification = till.notificationOf(order.checkout, standIn);
  await deliver(notification, standIn);
  return { ...order, notification };
}

async function refund(order, amount?) {
  await till.untilRefund((await till.refund(order, { amount })).body, { status: 'completed' });
}

describe('after a restore, with every process started again', () => {
  const given = {};
  const eventsFile = files.join('events.jsonl');

  beforeAll(async () => {
    given.sale = await qiang.createSale({ quantity: 6 });
    given.pausedSale = await qiang.createSale();
    await qiang.admin.post(`/v1/admin/sales/${given.pausedSale.id}/pause`);
    given.directSale = await qiang.createSale({ strategy: 'database' });
    given.packet = await qiang.sendPacket();
    given.refunded = await pay(await checkOut(given.sale));
    const unpaid = await till.placeOrder(given.sale);
    [given.payee, given.wechatPayee] = [await cash.payee(), await cashOf(till, wechatpay).payee()];
    given.reviewed = await cash.payout(400_000);
    const freeSale = await qiang.createSale({ price: 0 });
    await till.placeOrder(freeSale);
    const restore = await backUp(qiang);
    const backedUp = (await qiang.sql('SELECT beats FROM pulse'))[0].beats;

    given.lostAndFree = await till.placeOrder(freeSale);
    await refund(given.refunded, 200);
    given.unpaidAgain = await pay(await withCheckout(unpaid));
    given.lostAndRefunded = await pay(await checkOut(given.sale));
    await refund(given.lostAndRefunded);
    given.lost = [
      await pay(await checkOut(given.sale)),
      await pay(await checkOut(given.sale, wechatpay), wechatpay),
    ];
    // Only the lost release had a unit for one of these.
    await qiang.admin.post(`/v1/admin/sales/${given.sale.id}/releases`, { quantity: 2 });
    for (let more = 0; more < 3; more++) given.lost.push(await pay(await checkOut(given.sale)));
    given.topUp = await cash.toppedUp();
    await cash.decide(given.reviewed, 'approve');
    const payouts = [
      given.reviewed,
      (await cash.ask(given.payee, 600)).body,
      (await cash.ask(given.wechatPayee, 700)).body,
    ];
    for (const payout of payouts) await cash.until('payouts', payout, { status: 'completed' });
    const events = await eventually(async () => {
      const all = await qiang.admin.list('/v1/admin/events');
      return all.filter(({ type }) => type === 'payout.completed').length === 3 && all;
    });
    await writeFile(eventsFile, events.map((event) => JSON.stringify(event)).join('\n'));

    await eventually(async () => (await witnessed()) > backedUp);
    expect(await till.read('recovery')).toEqual({ heldSince: null, lostAfter: null, openStrays: 0 });
    await stopQiang();
    await restore();
    await till.fallDue(given.unpaidAgain);
    await qiang.spawn('all');
  });

  // The real WeChat Pay has no bill for today, so only the events reveal its payment and its payout.
  beforeEach(() => {
    wechatpay.meddle = (operation) => (operation === 'statement' ? '500' : undefined);
  });

  it('lets nobody win and no money leave, from the first request on', async () => {
    expect(outcomeOf(await buy(qiang.user(), given.directSale))).toBe('paused');
    // Until it hears of the pause, its gate goes by the lost orders, which took every unit.
    expect(['paused', 'sold_out']).toContain(outcomeOf(await buy(qiang.user(), given.sale)));
    expect(outcomeOf(await claim(qiang.user(), given.packet))).toBe('paused');
    expect(outcomeOf(await cash.ask(given.payee, 600))).toBe('paused');
    expect(outcomeOf(await cash.decide(given.reviewed, 'reject'))).toBe('paused');

    const rehearsal = { stock: 1, paymentWindowSeconds: 1, lifeSeconds: 1 };
    expect((await qiang.admin.post('/v1/admin/rehearsals', rehearsal)).body.detail).toContain('on hold');

    await till.untilStatus(`sales/${given.sale.id}`, 'paused');
    await eventually(async () => outcomeOf(await buy(qiang.user(), given.sale)) === 'paused');
    expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_restore_hold 1$/m);
    await eventually(() => qiang.logs.includes('Sales and payouts are on hold'));
    expect(await till.read(`orders/${given.unpaidAgain.id}`)).toMatchObject({ status: 'awaiting_payment' });
  });

  it('keeps the notification of a lost order once, however often it comes', async () => {
    const [{ id, notification }] = given.lost;
    await Promise.all([deliver(notification), deliver(notification)]);
    await till.deliver(stripe.oddNotification(given.lost[2].checkout, 'forged'));

    expect(await strays()).toMatchObject([{ lostId: id, kind: 'payment', amount: 500, status: 'open' }]);
    expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_strays_open 1$/m);
  });

  it('puts right what has a row, and lists the rest', async () => {
    const { stdout } = await recover('--events', eventsFile);

    expect(stdout).toContain('Strays: 8.');
    for (const { id } of [...given.lost, given.topUp]) expect(stdout).toContain(`for ${id}  open`);
    expect(stdout.match(/^\w+(?= {2}order )/gm)).toEqual([given.lostAndFree.id]);
    expect(await till.read(`orders/${given.unpaidAgain.id}`)).toMatchObject({ status: 'paid' });
    expect(await till.read(`orders/${given.refunded.id}`)).toMatchObject({ refundedAmount: 200 });
    expect(await till.read(`payouts/${given.reviewed.id}`)).toMatchObject({ status: 'completed' });
    expect(await strays('?status=refunded')).toMatchObject([{ lostId: given.lostAndRefunded.id }]);
  });

  it('reinstates each once, and no more orders than there are units', async () => {
    const runs = await Promise.all([1, 2].map(() => recover('reinstate', '--all', '--events', eventsFile)));

    for (const run of runs)
      expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('too few free units') });
    await till.soon(async () => (await strays('?status=reinstated')).length === 7);
    expect(await till.stockOf(given.sale)).toMatchObject({ sold: 6, available: 0 });
    const [{ id, userId }] = given.lost;
    expect(await till.read(`orders/${id}`)).toMatchObject({ userId, status: 'paid', total: 500 });
    const userIds = [given.topUp.userId, given.payee, given.wechatPayee];
    expect(await Promise.all(userIds.map((each) => qiang.balance(each)))).toEqual([2000, 400, 300]);
    expect([stripe.payouts.length, wechatpay.payouts.length]).toEqual([2, 1]);
  });

  it('does not resume while a stray is open, and refunds it once though the answer is lost', async () => {
    expect(await recover('resume')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('still open: 1'),
    });

    const last = given.lost.at(-1);
    const faults = till.fail('refund', 'lost');
    await recover('refund', '--all');
    await till.soon(async () => (await strays('?status=refunded')).length === 2);
    expect(faults).toEqual([]);
    await deliver(last.notification);
    expect(till.refundsAt(last.checkout)).toMatchObject([{ amount: 500, status: 'succeeded' }]);
    expect(await till.read('recovery')).toMatchObject({ openStrays: 0 });
  });

  it("resumes what the hold has paused, and then agrees with the provider's statement", async () => {
    // WeChat Pay's bill for today is not due yet.
    expect(await recover('resume', '--force')).toMatchObject({ code: 0 });
    const { stdout } = await recover('--since', new Date().toISOString());
    expect(stdout).toMatch(/^Nothing is on hold.*The statements of wechatpay reach only to \S+T16:00:00/s);
    expect(stdout).not.toContain('statements of stripe');

    await eventually(async () => outcomeOf(await buy(qiang.user(), given.directSale)) === 201);
    await eventually(async () => outcomeOf(await buy(qiang.user(), given.sale)) === 'sold_out');
    expect(await till.read(`sales/${given.pausedSale.id}`)).toMatchObject({ status: 'paused' });
    expect(await till.differences()).toEqual([]);
  });
});

it('begins no hold for a Redis that forgets, nor for a payment that is not in the books', async () => {
  const before = await witnessed();
  await qiang.loseRedisKeys();
  const number = `${(await qiang.createSale()).id}1`;
  stripe.addStrayPayment({ number, amount: 77 });
  stripe.announcePayment(stripe.trades.get(number));
  await deliver(till.notificationOf({ id: number }));

  await eventually(async () => (await witnessed()) > before);
  expect(await till.read('recovery')).toEqual({ heldSince: null, lostAfter: null, openStrays: 1 });
});

it.each(Object.entries(STRAY_CASES))('reports a row that breaks %s', async (invariant, changes) => {
  const set = (values) => qiang.sql('UPDATE strays SET ? WHERE amount = 77', [values]);
  await set(changes);
  const { violations } = await till.read(`audit?rule=${invariant}`).finally(() => set({ status: 'open' }));
  expect(violations).toMatchObject([{ invariant }]);
});
