import { StripeStandIn } from '../servers';
import { eventually, rush } from '../support';
import { describeAdapter } from './suite';
import { useTill } from './till';

const stripe = new StripeStandIn();
const OLD_SECRET = 'whsec_of_the_old_endpoint';
const till = useTill([stripe], { env: { STRIPE_WEBHOOK_SECRET: `${OLD_SECRET}, ${stripe.webhookSecret}` } });
const { qiang } = till;

describe('what only Stripe does', () => {
  it('completes a session before a slow payment comes, which Qiang waits for even after a cancel', async () => {
    const { order, checkout } = await till.checkOut();
    stripe.pay(checkout, { delayed: true });
    await till.deliverAll();
    expect((await till.adjust(order, { adjustment: 5 })).status).toBe(409);
    await till.cancel(order);
    stripe.settle(checkout, true);
    await till.soon(async () =>
      expect(await till.refundsOf(order)).toMatchObject([{ cause: 'late', status: 'completed' }]),
    );
  });

  it.each(['told', 'never told'])('fails a refund that had succeeded, and Qiang is %s', async (news) => {
    const { order, checkout } = await till.paid();
    const { body: refund } = await till.refund(order);
    await till.untilRefund(refund, { status: 'completed' });
    const isWaiting = `SELECT 1 FROM provider_tasks WHERE id = ? AND dueAt > UTC_TIMESTAMP() + INTERVAL 6 DAY`;
    await eventually(async () => (await till.qiang.sql(isWaiting, [refund.id])).length === 1);
    stripe.endRefund(till.refundsAt(checkout)[0], 'failed');
    if (news === 'told') await till.deliverAll();
    else await till.hasten(refund);
    await till.untilRefund(refund, {
      steps: ['completed', 'failed', 'completed'].map((status) => ({ status })),
    });
    expect(till.refundsAt(checkout)).toHaveLength(1);
  });

  it('refuses a refund three times, and Qiang leaves it to an operator', async () => {
    const { order, checkout } = await till.paid();
    stripe.refundFate = 'refuse';
    const [first, second] = [
      (await till.refund(order, { amount: 1 })).body,
      (await till.refund(order, { amount: 2 })).body,
    ];
    for (const refund of [first, second])
      await till.untilRefund(refund, { status: 'failed', givenUpAt: expect.any(String) });
    expect((await till.qiang.admin.get('/metrics')).text).toContain('qiang_refunds_given_up 2');

    stripe.refundFate = 'succeed';
    const post = (refund, action, body?) =>
      till.qiang.admin.post(`/v1/admin/refunds/${refund.id}/${action}`, body);
    expect((await post(first, 'complete', { reference: 'bank transfer' })).status).toBe(200);
    expect([(await post(first, 'retry')).status, (await post(second, 'retry')).status]).toEqual([409, 200]);
    await till.untilRefund(second, { status: 'completed', givenUpAt: null });
    expect(till.refundsAt(checkout)).toMatchObject([{ amount: 2 }]);
  });
});

describe("Stripe's terms", () => {
  it('leave only the fast ways to pay', async () => {
    const { checkout } = await till.checkOut();
    expect(stripe.trades.get(checkout.id).methods).toEqual(['card']);
  });

  it('allow any of several secrets, and no thin events', async () => {
    const { order, checkout } = await till.checkOut();
    const { webhookSecret } = stripe;
    stripe.webhookSecret = OLD_SECRET;
    stripe.pay(checkout);
    await till.deliverAll().finally(() => Object.assign(stripe, { webhookSecret }));
    expect(await till.paymentsOf(order)).toHaveLength(1);

    const { headers, body } = stripe.thinNotification().request();
    expect(
      (await qiang.anonymous.post('/v1/providers/stripe/notifications', body, { headers })).body,
    ).toMatchObject({
      code: 'bad_notification',
      detail: expect.stringContaining('thin events'),
    });
    await eventually(() => qiang.logs.includes('thin events'));
  });

  it('have a minimum, which a new sale and a sheet warn of, and a checkout names', async () => {
    const sale = await qiang.createSale({ price: 99 });
    expect(sale.warnings).toEqual([{ code: 'below_provider_minimum', provider: 'stripe', minimum: 400 }]);
    for (const price of [0, 400]) expect((await qiang.createSale({ price })).warnings).toEqual([]);
    const sheet =
      'sku,title,price,quantity,startsAt,endsAt\npin,Pin,0.99,5,2098-01-01T00:00:00Z,2099-01-01T00:00:00Z';
    expect(
      (
        await qiang.admin.post('/v1/admin/sales/imports?dryRun=true', sheet, {
          headers: { 'content-type': 'text/csv' },
        })
      ).body,
    ).toMatchObject({ warnings: [{ row: 2, code: 'below_provider_minimum' }] });
    expect((await till.ask(await till.placeOrder(sale))).body).toMatchObject({
      status: 409,
      detail: "The total of CNY 0.99 is below Stripe's minimum, which is about CNY 4.00.",
    });
  });

  it('ask for an endpoint with the right events, which qiang doctor names', async () => {
    const url = `${qiang.url}/v1/providers/stripe/notifications`;
    stripe.endpoints = [
      { url, status: 'enabled', enabled_events: ['checkout.session.completed', 'refund.updated'] },
    ];
    expect(await till.doctor()).toEqual({
      code: 1,
      text: expect.stringContaining(
        'refund.created, refund.failed, charge.dispute.created, charge.dispute.closed.',
      ),
    });
  });
});

describe('a dispute', () => {
  it.each([
    ['won', 201],
    ['lost', 409],
  ])('stops refunds while it is open, and when it is %s a refund is %i', async (status, answer) => {
    const { order, checkout, trade } = await till.paid();
    const dispute = stripe.openDispute(trade);
    const created = till.notificationOf(checkout);
    expect(await rush(2, () => till.deliver(created))).toContainEqual(
      expect.objectContaining({ acknowledged: true }),
    );
    expect((await qiang.user(order.userId).get(`/v1/orders/${order.id}`)).body.dispute).toEqual({
      status: 'open',
      amount: 1990,
    });
    expect((await till.refund(order)).body).toMatchObject({ status: 409, code: 'payment_disputed' });

    stripe.closeDispute(dispute, status);
    await till.deliverAll();
    await till.deliver(created);
    expect((await till.read(`orders/${order.id}`)).dispute).toEqual({ status, amount: 1990 });
    await till.expectEvents(order, ['order.created', 'order.paid', 'order.disputed', 'order.disputed']);
    expect((await till.refund(order)).status).toBe(answer);
  });

  it('that Qiang is not told of is found by a refund, and followed to its end', async () => {
    const { order, trade } = await till.paid();
    const dispute = stripe.openDispute(trade);
    const { body: refund } = await till.refund(order);
    await till.untilRefund(refund, {
      status: 'failed',
      note: 'charge_disputed',
      givenUpAt: expect.any(String),
    });
    const retry = () => qiang.admin.post(`/v1/admin/refunds/${refund.id}/retry`);
    expect((await retry()).body.code).toBe('payment_disputed');

    stripe.closeDispute(dispute, 'won');
    await till.hasten(order);
    await eventually(async () => (await retry()).status === 200);
    await till.untilRefund(refund, { status: 'completed' });
  });

  it('is found by the daily check', async () => {
    const { order, trade } = await till.paid();
    stripe.openDispute(trade);
    await till.differences();
    expect((await till.read(`orders/${order.id}`)).dispute.status).toBe('open');
  });
});

describe("a refund in Stripe's dashboard", () => {
  it('holds ours back while it is under way, and is owed again if it fails later', async () => {
    const { order, checkout, trade } = await till.paid();
    const byHand = till.refundByHand(trade, 1990, 'processing');
    const { body: refund } = await till.refund(order);
    await till.soon(async () => JSON.stringify(await till.read('providers')).includes('did not make'));
    stripe.endRefund(byHand, 'succeeded');
    await till.untilRefund(refund, { status: 'completed', madeAtProvider: true });

    stripe.endRefund(byHand, 'failed');
    await till.deliverAll();
    expect(await till.read(`refunds/${refund.id}`)).toMatchObject({
      status: 'failed',
      givenUpAt: expect.any(String),
    });
    await qiang.admin.post(`/v1/admin/refunds/${refund.id}/retry`);
    await till.untilRefund(refund, { status: 'completed', madeAtProvider: false });
    expect(till.refundsAt(checkout)).toMatchObject([{ amount: 1990 }]);
  });

  it('settles one that Qiang has given up, and part of one for a late payment', async () => {
    const [{ order, trade }, late] = [await till.paid(), await till.checkOut()];
    stripe.refundFate = 'refuse';
    const { body: refund } = await till.refund(order, { amount: 300 });
    stripe.pay(late.checkout);
    await till.cancel(late.order);
    await till.untilRefund(refund, { givenUpAt: expect.any(String) });
    await till.soon(async () =>
      expect(await till.refundsOf(late.order)).toMatchObject([{ givenUpAt: expect.any(String) }]),
    );

    till.refundByHand(trade, 300);
    till.refundByHand(stripe.trades.get(late.checkout.id), 90);
    await till.deliverAll();
    expect(await till.refundsOf(order)).toMatchObject([
      { id: refund.id, status: 'completed', madeAtProvider: true },
    ]);
    expect(await till.refundsOf(late.order)).toMatchObject([
      { amount: 90, cause: 'late', status: 'completed' },
      { amount: 1900, status: 'failed' },
    ]);
    expect((await till.read(`orders/${late.order.id}`)).refundedAmount).toBe(0);
  });
});

describeAdapter(stripe, till);
