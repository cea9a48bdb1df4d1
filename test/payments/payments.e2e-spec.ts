import { rush, tally, unique, useQiang } from '../support';
import { buy, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ audited: true });
const { cancel, expectEvents, pay, placeOrder, read, refund, refundsOf, report, stockOf } = stepsOf(qiang);

const newOrder = async () => placeOrder(await qiang.createSale());
const paymentsOf = (order) => qiang.admin.list(`/v1/admin/payments?orderId=${order.id}`);

describe('a reported payment', () => {
  it.concurrent('pays the order once when it is reported 20 times at once', async () => {
    const order = await newOrder();

    const answers = await rush(20, () => report(order, { paidAt: '2026-01-02T11:04:05+08:00' }));

    expect(tally(answers)).toEqual({ 201: 1, 200: 19 });
    const [payment, ...others] = await paymentsOf(order);
    expect(others).toEqual([]);
    for (const { body } of answers) expect(body).toEqual(payment);
    const paidAt = '2026-01-02T03:04:05.000Z';
    expect(payment).toMatchObject({
      provider: 'stripe',
      amount: 500,
      outcome: 'applied',
      refundId: null,
      paidAt,
    });
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'paid', payment, paidAt });
    expect(await stockOf({ id: order.saleId })).toMatchObject({ reserved: 0, sold: 1 });
    await expectEvents(order, ['order.created', 'order.paid']);
  });

  it.concurrent.each([
    ['late', 500, cancel],
    ['duplicate', 500, (order) => report(order, { provider: 'alipay' })],
    ['wrong_amount', 499, () => {}],
    ['wrong_amount', 501, () => {}],
  ])('that is %s (%d) is refunded in full, and leaves the order alone', async (outcome, amount, prepare) => {
    const order = await newOrder();
    await prepare(order);
    const before = await read(`orders/${order.id}`);

    const { status, body: payment } = await report(order, { amount });

    expect({ status, payment }).toMatchObject({ status: 201, payment: { outcome, amount } });
    expect(await report(order, { amount })).toMatchObject({ status: 200, body: payment });
    expect(await refundsOf(order)).toMatchObject([
      { id: payment.refundId, userId: order.userId, cause: outcome, status: 'pending', amount, payment },
    ]);
    expect(await read(`orders/${order.id}`)).toEqual(before);
    expect(await qiang.balance(order.userId)).toBe(0);
  });

  it.concurrent('is applied once among ten different ones, and the rest are owed back', async () => {
    const order = await newOrder();

    const answers = await rush(10, () => report(order, { reference: unique('ch') }));

    expect(answers.map(({ body }) => body.outcome).sort()).toEqual([
      'applied',
      ...Array(9).fill('duplicate'),
    ]);
    expect(await refundsOf(order)).toHaveLength(9);
  });

  it.concurrent('cannot reuse a reference for another order or amount, even at the same moment', async () => {
    const orders = await rush(6, newOrder);
    const reference = unique('ch');

    const answers = await rush(6, (i) => report(orders[i], { reference }));

    expect(tally(answers)).toEqual({ 201: 1, reference_reused: 5 });
    const paid = orders[answers.findIndex(({ status }) => status === 201)];
    expect(await report(paid, { reference, amount: 1 })).toMatchObject({ status: 422 });
    expect((await Promise.all(orders.map(paymentsOf))).flat()).toHaveLength(1);
  });

  it.concurrent('is told from another by every byte of its provider and reference', async () => {
    const order = await newOrder();
    const provider = unique('bank');
    const references = ['ch_AbC', 'ch_abc', 'ch_abc ', 'ch_äbc', '单号🧧'];

    for (const reference of references)
      expect(await report(order, { provider, reference })).toMatchObject({ status: 201 });
    expect(await report(order, { provider: provider.toUpperCase(), reference: 'ch_abc' })).toMatchObject({
      status: 201,
    });

    const listed = await qiang.admin.list(`/v1/admin/payments?provider=${provider}`);
    expect(listed.map(({ reference }) => reference)).toEqual(references.toReversed());
  });

  it.concurrent('needs an order that exists, and a provider other than the wallet', async () => {
    const order = await newOrder();

    expect(await report({ id: 'nosuchorder', total: 1 })).toMatchObject(refused('not_found'));
    expect((await report(order, { provider: 'wallet' })).body).toMatchObject({
      code: 'validation_failed',
      errors: [{ field: 'provider' }],
    });
    expect(await paymentsOf(order)).toEqual([]);
  });

  it.concurrent('leaves the wallet alone when the buyer pays again from there', async () => {
    const order = await newOrder();
    await qiang.deposit(order.userId, 500);
    await report(order);

    expect(await pay(order)).toMatchObject({ status: 200, body: { payment: { provider: 'stripe' } } });
    expect(await qiang.balance(order.userId)).toBe(500);
  });
});

test('a wallet pays only the total that its user expects, and a repeat is still answered', async () => {
  const user = qiang.user();
  const order = await placeOrder(await qiang.createSale(), user);
  const payAt = (expectedTotal) => user.post(`/v1/orders/${order.id}/pay`, { expectedTotal });
  await qiang.deposit(order.userId, order.total + 100);
  await qiang.admin.patch(`/v1/admin/orders/${order.id}`, { adjustment: 100 });

  expect(tally([await payAt(order.total), await payAt(0), await payAt(null)])).toEqual({
    price_changed: 2,
    validation_failed: 1,
  });
  expect(await qiang.balance(order.userId)).toBe(order.total + 100);
  expect(tally([await payAt(order.total + 100), await payAt(order.total + 100)])).toEqual({ 200: 2 });
  expect(await qiang.balance(order.userId)).toBe(0);
});

describe('a refund', () => {
  async function paidFromWallet(sale, quantity = 1) {
    const order = await placeOrder(sale, qiang.user(), { quantity });
    await qiang.deposit(order.userId, order.total);
    expect(await pay(order)).toMatchObject({ status: 200 });
    return order;
  }

  it.concurrent('goes to the wallet at once, in parts, and never past the payment', async () => {
    const sale = await qiang.createSale();
    const order = await paidFromWallet(sale);

    const part = await refund(order, { amount: 120, note: 'Chipped' });

    expect(part).toMatchObject({
      status: 201,
      body: { amount: 120, cause: 'requested', status: 'completed', note: 'Chipped', orderId: order.id },
    });
    expect(await read(`refunds/${part.body.id}`)).toEqual(part.body);
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'paid', refundedAmount: 120 });
    expect(await refund(order, { amount: 381 })).toMatchObject(refused('refund_exceeds_payment'));
    expect(await refund(order)).toMatchObject({ status: 201, body: { amount: 380 } });
    expect(await refund(order)).toMatchObject(refused('refund_exceeds_payment'));
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'refunded', refundedAmount: 500 });
    expect(await qiang.balance(order.userId)).toBe(500);
    expect(await stockOf(sale)).toMatchObject({ sold: 1, available: 9 });
    expect(await qiang.user(order.userId).list('/v1/refunds')).toMatchObject([
      { amount: 380 },
      { amount: 120 },
    ]);
    expect(await qiang.user().list(`/v1/refunds?orderId=${order.id}`)).toEqual([]);
    await expectEvents(part.body, ['refund.created', 'refund.completed']);
  });

  it.concurrent('is made once for one key, and up to the payment for many', async () => {
    const order = await paidFromWallet(await qiang.createSale());
    const key = unique('key');

    expect(tally(await rush(6, () => refund(order, { amount: 100 }, { key })))).toEqual({ 201: 1, 200: 5 });
    expect(await refund(order, { amount: 1 }, { key })).toMatchObject(refused('idempotency_key_reused'));
    expect(tally(await rush(6, () => refund(order, { amount: 150 })))).toEqual({
      201: 2,
      refund_exceeds_payment: 4,
    });
    expect(await qiang.balance(order.userId)).toBe(400);
  });

  it.concurrent.each(['redis', 'database'])('restocks units and limit of a %s sale', async (strategy) => {
    const sale = await qiang.createSale({ strategy, quantity: 3, perUserLimit: 3 });
    const order = await paidFromWallet(sale, 3);
    const buyer = qiang.user(order.userId);

    expect(await refund(order, { amount: 1, restockQuantity: 2 })).toMatchObject({ status: 201 });
    expect(await refund(order, { amount: 1, restockQuantity: 2 })).toMatchObject(refused('invalid_state'));

    expect(await stockOf(sale)).toMatchObject({ sold: 1, available: 2 });
    expect(await buy(buyer, sale, { quantity: 3 })).toMatchObject(refused('limit_reached'));
    const second = await placeOrder(sale, buyer, { quantity: 2 });
    // A return from the first order must not close the purchase that is open now.
    expect(await refund(order, { restockQuantity: 1 })).toMatchObject({ status: 201 });
    expect(await buy(buyer, sale, { quantity: 2 })).toMatchObject({
      status: 200,
      body: { orderId: second.id },
    });
    expect(await stockOf(sale)).toMatchObject({ reserved: 2, sold: 0, available: 1 });
  });

  it.concurrent('never takes the whole payment for a null, or for a part of the units', async () => {
    const order = await paidFromWallet(await qiang.createSale({ perUserLimit: 3 }), 3);
    for (const [body, code] of [
      [{ amount: NaN }, 'amount_out_of_range'],
      [{ restockQuantity: 2 }, 'required'],
    ] as const) {
      expect(await refund(order, body)).toMatchObject({
        status: 400,
        body: { code: 'validation_failed', errors: [{ field: 'amount', code }] },
      });
    }
    expect(await qiang.balance(order.userId)).toBe(0);
    expect(await refund(order, { restockQuantity: 3 })).toMatchObject({
      status: 201,
      body: { amount: 1_500 },
    });
  });

  it.concurrent('to a provider is owed until the host completes it, even after a failure', async () => {
    const order = await newOrder();
    await report(order);
    const { body: owed } = await refund(order);
    const tell = (verb, body) => qiang.admin.post(`/v1/admin/refunds/${owed.id}/${verb}`, body);
    const listed = (status) => qiang.admin.list(`/v1/admin/refunds?orderId=${order.id}&status=${status}`);
    expect(await listed('pending')).toMatchObject([{ completedAt: null, payment: { provider: 'stripe' } }]);

    expect(tally(await rush(3, () => tell('fail', { note: 'Card closed' })))).toEqual({ 200: 3 });
    expect(await listed('failed')).toMatchObject([{ note: 'Card closed' }]);
    expect(await refund(order)).toMatchObject(refused('refund_exceeds_payment'));

    expect(tally(await rush(3, () => tell('complete', { reference: 're_1' })))).toEqual({ 200: 3 });
    expect(await tell('fail', { note: 'Too late' })).toMatchObject(refused('invalid_state'));
    expect(await listed('completed')).toMatchObject([{ reference: 're_1', completedAt: expect.any(String) }]);
    expect(await qiang.balance(order.userId)).toBe(0);
    await expectEvents(owed, ['refund.created', 'refund.failed', 'refund.completed']);
  });

  it.concurrent('needs a payment', async () => {
    const order = await newOrder();

    expect(await refund(order)).toMatchObject(refused('invalid_state'));
    await cancel(order);
    await report(order);
    expect(await refund(order)).toMatchObject(refused('invalid_state'));
    expect(await refundsOf(order)).toMatchObject([{ cause: 'late' }]);
  });
});
