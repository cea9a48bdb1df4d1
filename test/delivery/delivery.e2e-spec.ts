import { parse } from 'csv-parse/sync';
import { createClient } from '../../dist/src/client';
import { useTill } from '../providers/till';
import { mine, take, ticketStepsOf } from '../raffles/tickets';
import { StripeStandIn } from '../servers';
import { eventually, outcomeOf, rush, unique } from '../support';
import { placesWith } from '../support/everywhere';
import { buy, refused } from '../support/steps';
import { decided } from '../support/tries';
import { DELIVERY, HOME } from './terms';

const stripe = new StripeStandIn();
const till = useTill([stripe]);
const { qiang } = till;

const APPROVED = { ...DELIVERY, needsApproval: true };
const WORK = { ...HOME, line1: '9 Silk Road' };

const newOrder = (terms = {}) => till.order({ delivery: DELIVERY, ...terms });
const choose = (order, option = 'post', address = HOME) =>
  decided(() => qiang.user(order.userId).put(`/v1/orders/${order.id}/delivery`, { option, address }));
const ask = (order) => decided(() => till.ask(order));
const correct = (order, body) =>
  decided(() => qiang.admin.put(`/v1/admin/orders/${order.id}/delivery`, body));
const approve = (order, fields = {}) => decided(() => till.adjust(order, { approved: true, ...fields }));
const edit = (saleId, delivery) => qiang.admin.patch(`/v1/admin/sales/${saleId}`, { delivery });
const reread = (order) => till.read(`orders/${order.id}`);
const mistakesOf = ({ body }) => body.errors?.map(({ field, code }) => `${field} ${code}`);
const rich = async (order) => (await qiang.deposit(order.userId, 10_000), order);

/** Every way to pay is refused, or refunded whatever its amount. */
async function expectIncomplete(order, deliveryStatus) {
  const refusal = { status: 409, body: { code: 'order_incomplete', deliveryStatus } };
  expect(await till.pay(order)).toMatchObject(refusal);
  expect(await ask(order)).toMatchObject(refusal);
  const { body } = await till.report(order, {
    amount: (await reread(order)).total || 1,
    reference: unique('ch'),
  });
  expect(body).toMatchObject({ outcome: 'wrong_amount', refundId: expect.any(String) });
  expect(await reread(order)).toMatchObject({ status: 'awaiting_payment', payment: null });
}

describe("a sale's delivery", () => {
  it('is shown to everyone with its defaults', async () => {
    const sale = await qiang.createSale({ delivery: DELIVERY });
    expect((await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body.delivery).toEqual({
      options: DELIVERY.options.map((option) => ({ needsAddress: true, countries: null, ...option })),
      needsApproval: false,
    });
  });

  it('is refused with the field named', async () => {
    const { id } = await qiang.createSale();
    const [post] = DELIVERY.options;
    const long = Array.from({ length: 20 }, (_, code) => ({
      ...post,
      code: `${code}`,
      title: '茶'.repeat(200),
    }));
    for (const [options, mistake] of [
      [[], 'delivery.options bad_list'],
      [[post, post], 'delivery.options.1.code repeated_code'],
      [[{ ...post, fee: -1 }], 'delivery.options.0.fee amount_out_of_range'],
      [[{ ...post, countries: ['UK'] }], 'delivery.options.0.countries not_a_country'],
      [long, 'delivery too_many_bytes'],
    ]) {
      expect(mistakesOf(await edit(id, { options }))).toEqual([mistake]);
      await expect(qiang.createSale({ delivery: { options } })).rejects.toThrow(/validation_failed/);
      await expect(qiang.createPromotion({ delivery: { options } })).rejects.toThrow(/validation_failed/);
    }
  });

  it('leaves older orders and earlier choices as they are, and stays while orders await payment', async () => {
    const older = await till.order();
    expect((await edit(older.saleId, DELIVERY)).status).toBe(200);
    expect(await choose(older)).toMatchObject(refused('invalid_state'));
    const [early, late] = await rush(2, () => till.placeOrder({ id: older.saleId }));
    await choose(early);
    await edit(older.saleId, { options: [{ code: 'post', title: 'Dearer', fee: 900 }] });
    expect((await choose(early)).body).toMatchObject({
      total: 2_790,
      delivery: { title: 'Post', version: 1 },
    });
    expect((await choose(early, 'post', WORK)).body).toMatchObject({
      total: 2_790,
      delivery: { version: 2 },
    });
    expect(mistakesOf(await choose(late, 'air'))).toEqual(['option not_a_choice']);
    expect((await choose(late)).body.total).toBe(2_890);

    expect(await edit(older.saleId, null)).toMatchObject(refused('invalid_state'));
    for (const order of [older, early, late]) await till.report(await reread(order));
    expect((await edit(older.saleId, null)).body).toMatchObject({ delivery: null, stock: { sold: 3 } });
  });

  it("comes from its promotion, and follows that unless it is the sale's own", async () => {
    const { id, sales } = await qiang.createPromotion({ delivery: DELIVERY });
    const change = (delivery) => qiang.admin.patch(`/v1/admin/promotions/${id}`, { delivery });
    const order = await till.placeOrder(sales[0]);
    expect(order.delivery.status).toBe('needed');
    await edit(sales[1].id, { options: DELIVERY.options.slice(2) });
    const own = { delivery: { needsApproval: false, options: [{ code: 'pickup' }] } };
    const shared = { delivery: { needsApproval: true } };
    expect((await change(APPROVED)).body).toMatchObject({ ...shared, sales: [shared, own] });
    expect(await change(null)).toMatchObject(refused('invalid_state'));
    await till.cancel(order);
    expect((await change(null)).body).toMatchObject({ delivery: null, sales: [{ delivery: null }, own] });
  });
});

describe('an order', () => {
  it('cannot be paid until it has its delivery, and then only with the fee', async () => {
    const order = await rich(await newOrder());
    expect(order.delivery).toEqual({
      status: 'needed',
      option: null,
      title: null,
      fee: 0,
      address: null,
      version: 0,
    });
    await expectIncomplete(order, 'needed');
    const { body: chosen } = await choose(order, 'post', {
      ...HOME,
      name: ' Li Wei ',
      line2: '',
      country: 'cn',
    });
    expect(chosen).toMatchObject({ total: 2_790, delivery: { status: 'chosen', option: 'post', fee: 800 } });
    expect(chosen.delivery.address).toEqual({ ...HOME, line2: null, region: null, postalCode: null });
    expect((await till.report(order, { amount: 1_990 })).body.outcome).toBe('wrong_amount');
    expect((await till.pay(order)).body).toMatchObject({ status: 'paid', payment: { amount: 2_790 } });
    expect(await choose(order, 'air')).toMatchObject(refused('invalid_state'));
    expect((await till.read(`sales/${order.saleId}/report`)).revenue).toBe(2_790);
    expect((await till.refund(order)).body.amount).toBe(2_790);
    expect(await qiang.balance(order.userId)).toBe(10_000);
  });

  it('refuses a bad choice, a stranger, and a buyer who never settles on one', async () => {
    const order = await newOrder();
    for (const [option, address, mistake] of [
      ['boat', HOME, 'option not_a_choice'],
      ['post', null, 'address required'],
      ['post', { ...HOME, country: 'US' }, 'address.country not_delivered_there'],
      ['air', { ...HOME, country: 'XX' }, 'address.country not_a_country'],
      ['air', { ...HOME, name: '  ' }, 'address.name bad_length'],
    ])
      expect(mistakesOf(await choose(order, option, address))).toEqual([mistake]);
    expect(await choose({ ...order, userId: 'stranger' })).toMatchObject(refused('not_found'));
    const answers = await rush(51, (index) => choose(order, 'post', { ...HOME, line2: `Flat ${index}` }));
    expect(answers.map(outcomeOf).filter((outcome) => outcome !== 200)).toEqual(['too_many_attempts']);
  });

  it('is revived after its expiry only if it was complete, and paid with its fee', async () => {
    const [bare, short, whole] = await rush(3, () => newOrder());
    await Promise.all([choose(short), choose(whole)]);
    await Promise.all([bare, short, whole].map(till.expire));
    const outcome = async (order, amount) =>
      (await till.report(order, { amount, paidAt: order.createdAt })).body.outcome;
    expect([await outcome(bare, 1_990), await outcome(short, 1_990), await outcome(whole, 2_790)]).toEqual([
      'late',
      'late',
      'applied',
    ]);
  });

  it('loses its checkout to a new fee, and keeps it for a new address at the same one', async () => {
    const order = await newOrder();
    await choose(order, 'pickup', null);
    const { body: cheap } = await ask(order);
    await choose(order);
    expect(stripe.pay(cheap)).toBeNull();
    const { body: checkout } = await ask(order);
    await choose(order, 'post', WORK);
    stripe.pay(checkout);
    // No notification has come, so it is the closing that finds the payment.
    expect(await choose(order, 'air')).toMatchObject(refused('invalid_state'));
    expect(await reread(order)).toMatchObject({
      status: 'paid',
      payment: { amount: 2_790 },
      delivery: { address: WORK },
    });
  });
});

describe('an approval', () => {
  it('is asked for by an event, and lasts until the address changes', async () => {
    const order = await rich(await newOrder({ delivery: APPROVED }));
    const waiting = () =>
      qiang.admin.list('/v1/admin/orders?status=awaiting_payment&deliveryStatus=awaiting_approval');
    expect(await approve(order)).toMatchObject(refused('order_incomplete'));
    await choose(order);
    await expectIncomplete(order, 'awaiting_approval');
    expect(await waiting()).toMatchObject([{ id: order.id }]);
    expect((await qiang.admin.get('/metrics')).text).toContain('\nqiang_orders_awaiting_approval 1\n');
    expect((await approve(order, { adjustment: 100 })).body.total).toBe(2_890);
    expect((await choose(order)).body.delivery.status).toBe('approved');
    expect(await waiting()).toEqual([]);

    const { body: checkout } = await ask(order);
    await choose(order, 'post', WORK);
    expect(stripe.pay(checkout)).toBeNull();
    expect(await approve(order, { deliveryVersion: 1, adjustment: 0 })).toMatchObject(
      refused('delivery_changed'),
    );
    await expectIncomplete(order, 'awaiting_approval');
    await approve(order, { deliveryVersion: 2 });
    await approve(order, { approved: false });
    await expectIncomplete(order, 'awaiting_approval');
    await approve(order, { deliveryVersion: 2, adjustment: 200 });
    expect((await till.pay(order)).body.payment.amount).toBe(2_990);
    await till.expectEvents(order, [
      'order.created',
      'order.awaiting_approval',
      'order.awaiting_approval',
      'order.paid',
    ]);
  });

  it("is not got round by an operator's change that finds the order's checkout paid", async () => {
    const order = await newOrder({ delivery: APPROVED });
    await choose(order);
    await approve(order);
    stripe.pay((await ask(order)).body);
    expect(await correct(order, { address: WORK })).toMatchObject(refused('invalid_state'));
    expect(await reread(order)).toMatchObject({ status: 'paid', delivery: { address: HOME } });
  });

  it('never lets one address be paid at the tax or the fee of another, whatever races', async () => {
    const sale = await qiang.createSale({ quantity: 40, price: 1_990, delivery: APPROVED });
    const orders = await rush(40, async (index) => {
      const order = await rich(await till.placeOrder(sale));
      await choose(order);
      const approveHome = () => approve(order, { deliveryVersion: 1, adjustment: 100 });
      await approveHome();
      const checkout = index % 4 === 0 && (await ask(order)).body;
      const ways = [
        () => reread(order).then(() => stripe.pay(checkout)),
        () => till.pay(order),
        () => till.report(order, { amount: 2_890 }),
        () => ask(order).then(({ body }) => body.id && stripe.pay(body)),
      ];
      // The host's first approval comes again, as a webhook may.
      const steps = [() => choose(order, 'air', WORK).then(approveHome), ways[index % 4]];
      await Promise.all((index % 8 < 4 ? steps : steps.reverse()).map((step) => step()));
      return order;
    });
    await till.deliverAll();
    for (const { status, total, delivery } of await Promise.all(orders.map(reread)))
      expect([status, total, delivery.status, delivery.address.line1]).toEqual(
        status === 'paid'
          ? ['paid', 2_890, 'approved', HOME.line1]
          : ['awaiting_payment', 4_590, 'awaiting_approval', WORK.line1],
      );
    await qiang.expectCleanAudit();
  });
});

describe('free goes by the total', () => {
  it.each(['redis', 'database'])(
    'a free item of a %s sale waits for its fee, and needs no key',
    async (strategy) => {
      const sale = await qiang.createSale({ strategy, price: 0, perUserLimit: 2, delivery: DELIVERY });
      const user = qiang.user();
      const { body: purchase } = await buy(user, sale, {}, { key: null });
      expect(await buy(user, sale, {}, { key: null })).toMatchObject({ status: 200, body: purchase });
      const order = await rich(await till.read(`orders/${purchase.orderId}`));
      expect(order).toMatchObject({ status: 'awaiting_payment', total: 0, paidAt: null });
      await expectIncomplete(order, 'needed');
      await choose(order);
      expect((await till.pay(order)).body.payment.amount).toBe(800);
      await till.refund(order);
      expect((await reread(order)).status).toBe('refunded');
    },
  );

  it("an offer of a free item can be declined, and the next one's is completed with no money", async () => {
    const { createRaffle, draw } = ticketStepsOf(qiang);
    const sale = await createRaffle({ quantity: 1, price: 0, delivery: DELIVERY });
    const users = [qiang.user(), qiang.user()];
    for (const user of users) await take(user, sale);
    await draw(sale);
    const offer = () =>
      eventually(
        async () =>
          (await qiang.admin.list(`/v1/admin/orders?saleId=${sale.id}&status=awaiting_payment`))[0] ?? false,
      );
    expect((await till.cancel(await offer())).body.status).toBe('cancelled');
    const order = await offer();
    expect((await mine(qiang.user(order.userId), sale)).rank).toBe(2);
    await expectIncomplete(order, 'needed');
    await choose(order, 'pickup', null);
    expect((await till.pay(order)).body).toMatchObject({ status: 'paid', total: 0, payment: null });
  });

  it('a discount may take all of the total, which closes its checkout and moves no money', async () => {
    const { order, checkout } = await till.checkOut();
    expect((await decided(() => till.adjust(order, { adjustment: -1_990 }))).body).toMatchObject({
      total: 0,
      status: 'awaiting_payment',
    });
    expect(stripe.pay(checkout)).toBeNull();
    expect(await ask(order)).toMatchObject(refused('invalid_state'));
    const answers = await rush(3, () => till.pay(order));
    const paid = await reread(order);
    for (const { body } of answers) expect(body).toEqual(paid);
    expect(paid).toMatchObject({ status: 'paid', payment: null });
    expect(paid.paidAt > paid.createdAt).toBe(true);
    expect(await qiang.admin.list(`/v1/admin/wallets/${order.userId}/entries`)).toEqual([]);
    expect(await till.stockOf({ id: order.saleId })).toMatchObject({ sold: 1, reserved: 0 });
    expect(await till.refund(order)).toMatchObject(refused('invalid_state'));
    await till.expectEvents(order, ['order.created', 'order.paid']);
  });

  it('a waived fee cannot be turned into a discount on the goods', async () => {
    const order = await newOrder();
    await choose(order, 'air');
    expect((await till.adjust(order, { adjustment: -2_500 })).body.total).toBe(1_990);
    expect(await choose(order)).toMatchObject(refused('invalid_state'));
    expect((await correct(order, { option: 'post' })).body.total).toBe(290);
  });

  it('a cheaper option cannot take the total below 0', async () => {
    const order = await newOrder();
    const client = createClient({ baseUrl: qiang.url, token: qiang.user(order.userId).token });
    expect((await client.chooseDelivery(order.id, { option: 'post', address: HOME })).total).toBe(2_790);
    expect((await till.adjust(order, { adjustment: -2_790 })).body.total).toBe(0);
    for (const answer of [await choose(order, 'pickup'), await correct(order, { option: 'pickup' })])
      expect(answer.body.detail).toContain('below 0');
  });
});

describe('an address', () => {
  it('is corrected by an operator, stays text, never reaches a log, and goes with its buyer', async () => {
    const [first, second] = [unique('street'), unique('street')];
    const address = {
      ...HOME,
      name: '=1+1',
      line1: second,
      line2: `<img src=x onerror="alert('茶')">\\`,
      postalCode: '00417',
    };
    const order = await newOrder({ delivery: APPROVED });
    const user = `users/${order.userId}`;
    await correct(order, { option: 'post', address: { ...HOME, line1: first } });
    await till.report((await approve(order)).body);
    expect(await correct(order, { option: 'air' })).toMatchObject(refused('invalid_state'));
    expect((await correct(order, address)).status).toBe(400);
    expect((await till.adjust(order, { address })).status).toBe(400);
    for (const { body } of await rush(2, () => correct(order, { address })))
      expect(body).toMatchObject({
        status: 'paid',
        total: 2_790,
        delivery: { status: 'approved', address, version: 2 },
      });
    await till.expectEvents(order, [
      'order.created',
      'order.awaiting_approval',
      'order.paid',
      'order.address_corrected',
    ]);

    const { text } = await qiang.admin.get(`/v1/admin/exports/orders?saleId=${order.saleId}`);
    expect(parse(text, { bom: true, columns: true })).toMatchObject([
      {
        total: '27.90',
        deliveryOption: 'post',
        deliveryFee: '8.00',
        addressName: "'=1+1",
        addressPhone: `'${HOME.phone}`,
        addressLine2: address.line2,
        addressPostalCode: "'00417",
        addressRegion: '',
      },
    ]);
    expect((await till.read(`${user}/timeline`)).items).toMatchObject([
      { delivery: null },
      { amount: 2_790, delivery: { address } },
    ]);
    expect((await till.read(`${user}/data`)).records.orders).toMatchObject([{ address }]);
    expect((await placesWith(qiang, first, second)).tables.sort()).toEqual(['events', 'orders']);
    expect(qiang.logs).not.toContain('street_');

    await qiang.admin.post(`/v1/admin/sales/${order.saleId}/close`);
    await eventually(async () => (await qiang.admin.post(`/v1/admin/${user}/erasure`)).status === 200);
    expect(await correct(order, { address })).toMatchObject(refused('invalid_state'));
    expect(await placesWith(qiang, first, second)).toEqual({ tables: [], keys: [] });
    expect(await reread(order)).toMatchObject({ total: 2_790, delivery: { option: 'post', address: null } });
  });
});
