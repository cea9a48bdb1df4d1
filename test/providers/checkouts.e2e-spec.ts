import { AlipayStandIn, StripeStandIn, WechatPayStandIn } from '../servers';
import { eventually, rush, tally } from '../support';
import { decided } from '../support/tries';
import { SHOP, useTill } from './till';

const [stripe, wechatPay] = [new StripeStandIn(), new WechatPayStandIn()];
const till = useTill([stripe, wechatPay], {
  roles: ['api', 'api', 'worker', 'worker'],
  env: { CHECKOUT_HOLD_SECONDS: '4' },
});
const { qiang } = till;

it("shows an operator each provider's tasks that are due, and those that failed", async () => {
  const [past, future] = ['2020-01-01', '2099-01-01'];
  const rows = [
    ['due', past, null],
    ['later', future, null],
    ['failed', future, 'no answer'],
  ].map((row) => ['shown', 'close', 'stripe', 'stamp', 1, ...row]);
  const insert =
    'INSERT INTO provider_tasks (ownerId, kind, provider, stamp, tries, id, dueAt, trouble) VALUES ?';
  // A worker finishes a due task within a second, so it is made again until an answer has counted it.
  await eventually(async () => {
    await qiang.sql("DELETE FROM provider_tasks WHERE ownerId = 'shown'");
    await qiang.sql(insert, [rows]);
    expect((await qiang.admin.get('/v1/admin/providers')).body.items).toMatchObject([
      { name: 'stripe', dueTasks: 1, troubledTasks: 1, troubles: [{ id: 'failed', trouble: 'no answer' }] },
      { name: 'wechatpay', troubledTasks: 0 },
    ]);
  });
  await qiang.sql("DELETE FROM provider_tasks WHERE ownerId = 'shown'");
});

describe('a checkout', () => {
  it('is refused with the field named, and the provider hears nothing', async () => {
    const order = await till.order();
    const before = stripe.calls.start;
    const wishes = [
      { provider: 'pretend' },
      { channel: 'constructor' },
      { returnUrl: 'https://shop.example.evil.test/' },
      { returnUrl: `${SHOP}@evil.test/` },
      { returnUrl: 'javascript:alert(1)' },
    ];
    for (const wish of wishes)
      expect((await till.ask(order, wish)).body.errors).toMatchObject([{ field: Object.keys(wish)[0] }]);
    expect((await till.ask({ ...order, userId: 'another' })).status).toBe(404);
    expect((await qiang.anonymous.get(`/pretend/${order.id}1`)).status).toBe(404);
    expect((await qiang.anonymous.post('/v1/providers/pretend/notifications', 'x')).status).toBe(404);
    expect(stripe.calls.start).toBe(before);
    expect((await qiang.anonymous.get('/v1/providers')).body.items.map(({ name }) => name)).toEqual([
      'stripe',
      'wechatpay',
    ]);
    expect((await qiang.anonymous.get('/checkouts/return')).text).toContain('You can close this page');
  });

  it('is closed when the buyer turns to another provider, or pays from the wallet', async () => {
    const { order, checkout } = await till.checkOut();
    const { body: other } = await till.ask(order, { provider: 'wechatpay' });
    expect(stripe.pay(checkout)).toBeNull();
    await qiang.deposit(order.userId, 1990);
    await till.pay(order);
    await eventually(() => wechatPay.trades.get(other.id).state === 'closed');
  });

  it('does not keep the buyer from another provider while its own is down, and a second payment goes back', async () => {
    const { order, checkout } = await till.checkOut();
    stripe.meddle = () => '500';
    expect((await till.adjust(order, { adjustment: 1 })).status).toBe(503);
    const { body: other } = await till.ask(order, { provider: 'wechatpay' });
    wechatPay.pay(other);
    await till.deliver(till.notificationOf(other, wechatPay), wechatPay);
    stripe.pay(checkout);
    stripe.meddle = undefined;
    await till.soon(async () =>
      expect(await till.refundsOf(order)).toMatchObject([{ cause: 'duplicate', status: 'completed' }]),
    );
  });

  it('that waits for its turn keeps it when the buyer chooses another channel', async () => {
    const ask = (order, channel) => till.ask(order, { provider: 'wechatpay', channel });
    const setLine = (waitMs) =>
      qiang.sql("UPDATE provider_budgets SET nextTurnMs = ? WHERE name = 'wechatpay'", [Date.now() + waitMs]);
    const [first, order, latecomer] = await rush(3, () => till.order());
    await decided(() => ask(first, 'native'));
    await setLine(100_000);
    const answers = [await ask(order, 'native')];
    await setLine(200_000);
    answers.push(await ask(order, 'h5'), await ask(latecomer, 'h5'));

    expect(tally(answers)).toEqual({ try_again: 3 });
    expect(answers.map(({ headers }) => Math.round(headers['retry-after'] / 100))).toEqual([1, 1, 2]);
    const rows = await qiang.sql('SELECT channel, turnAt FROM checkouts WHERE orderId = ? ORDER BY id', [
      order.id,
    ]);
    expect(rows).toEqual([
      { channel: 'native', turnAt: expect.any(Date) },
      { channel: 'h5', turnAt: rows[0].turnAt },
    ]);
  });

  it('holds its unit only for the stated time while the provider is down, and a punctual payer still gets it', async () => {
    const { order, checkout } = await till.checkOut();
    stripe.pay(checkout);
    stripe.trades.get(checkout.id).chargedAt = Date.parse(order.createdAt);
    stripe.meddle = () => '500';
    await qiang.sql('UPDATE orders SET payBy = UTC_TIMESTAMP(3) WHERE id = ?', [order.id]);

    await till.untilStatus(`orders/${order.id}`, 'expired');
    const [{ heldUntil, payBy }] = await qiang.sql('SELECT heldUntil, payBy FROM orders WHERE id = ?', [
      order.id,
    ]);
    expect(heldUntil - payBy).toBeGreaterThanOrEqual(4_000);
    stripe.meddle = undefined;
    await till.soon(async () => (await till.read(`orders/${order.id}`)).status === 'paid');
  });

  it("is not made up for a shop's own payment whose number looks like one", async () => {
    const order = await till.order();
    stripe.addStrayPayment({ number: `${order.id}1`, amount: 1990 });
    stripe.announcePayment(stripe.trades.get(`${order.id}1`));
    expect(await till.deliverAll()).toMatchObject([{ acknowledged: true }]);
    expect(await till.paymentsOf(order)).toEqual([]);
  });

  it('has its refund left to an operator who asks, only while the provider gives errors', async () => {
    const { order } = await till.paid();
    stripe.refundFate = 'hang';
    const { body: refund } = await till.refund(order);
    const post = async (action, body?) =>
      (await qiang.admin.post(`/v1/admin/refunds/${refund.id}/${action}`, body)).status;
    expect(await post('give-up')).toBe(409);
    stripe.meddle = () => '500';
    await till.soon(async () => (await post('give-up')) === 200);
    expect(await post('complete', { reference: 'by hand' })).toBe(200);
  });

  it('is acknowledged only once its payment is committed', async () => {
    const { order, checkout } = await till.checkOut();
    stripe.pay(checkout);
    const holder = await qiang.pool.getConnection();
    await holder.beginTransaction();
    await holder.query('SELECT id FROM orders WHERE id = ? FOR UPDATE', [order.id]);
    expect(await till.deliver(till.notificationOf(checkout))).toEqual({ status: 503, acknowledged: false });
    await holder.rollback();
    holder.release();
    expect((await till.deliver(till.notificationOf(checkout))).acknowledged).toBe(true);
    expect(await till.paymentsOf(order)).toHaveLength(1);
  });

  it('leaves equal books when buyers pay, cancel and are adjusted all at once, and Redis is lost', async () => {
    const sale = await qiang.createSale({ quantity: 60, price: 1990 });
    const orders = await rush(60, () => till.placeOrder(sale));
    const checkouts = await rush(60, async (index) => {
      const order = orders[index];
      const { body: checkout } = await decided(() => till.ask(order));
      const rival = [till.cancel, () => till.adjust(order, { adjustment: 300 }), () => till.fallDue(order)][
        index % 3
      ];
      const racing = rival(order);
      if (index % 2 === 0) await till.read(`orders/${order.id}`);
      stripe.pay(checkout);
      await racing;
      return checkout;
    });
    await Promise.all([
      qiang.loseRedisKeys(),
      ...stripe.outbox
        .splice(0)
        .filter((_, index) => index % 2)
        .map((each) => till.deliver(each)),
    ]);

    const ours = `SELECT
      (SELECT COALESCE(SUM(amount), 0) FROM payments WHERE provider = 'stripe' AND orderId IN (?)) AS paid,
      (SELECT COALESCE(SUM(amount), 0) FROM refunds WHERE orderId IN (?)) AS refunded`;
    const ids = orders.map(({ id }) => id);
    const trades = checkouts.map(({ id }) => stripe.trades.get(id)).filter(({ state }) => state === 'paid');
    await till.soon(async () => {
      const refunds = trades.flatMap(({ refunds }) => refunds);
      expect((await qiang.sql(ours, [ids, ids]))[0]).toEqual({
        paid: 1990 * trades.length,
        refunded: 1990 * refunds.length,
      });
    });
    await qiang.expectCleanAudit();
  });
});

it('waits longer each time before it reads a statement again that met the limit of calls', async () => {
  const day = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
  const task = "kind = 'statement' AND ownerId = 'stripe' AND id = ?";
  const read = `SELECT tries, trouble, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(3), dueAt) AS seconds FROM provider_tasks WHERE ${task}`;
  const afterTries = (tries) =>
    eventually(async () => (await qiang.sql(read, [day])).find((row) => row.tries >= tries) ?? false);
  stripe.meddle = (operation) => (operation === 'statement' ? '429' : undefined);
  await qiang.admin.post('/v1/admin/providers/stripe/statements', { day });
  await afterTries(1);

  for (const [tries, pauseSeconds] of [
    [7, 300],
    [8, 900],
  ]) {
    // With another stamp, a run that is under way cannot write its own count over this one.
    await qiang.sql(
      `UPDATE provider_tasks SET tries = ?, dueAt = UTC_TIMESTAMP(3), stamp = 'moved' WHERE ${task}`,
      [tries, day],
    );
    expect((await afterTries(tries + 1)).seconds / pauseSeconds).toBeCloseTo(1, 1);
  }
  await qiang.sql(`DELETE FROM provider_tasks WHERE ${task}`, [day]);
});

describe('an adjustment', () => {
  it('keeps the total at 0 or more, and counts in every way of paying and in the export', async () => {
    const order = await till.order();
    expect((await till.adjust(order, { adjustment: -1991 })).body.errors).toMatchObject([
      { values: { minimum: -1990 } },
    ]);
    const answers = await rush(3, () =>
      till.adjust(order, { adjustment: 1200, metadata: { courier: 'SF' } }),
    );
    expect(tally(answers)).toEqual({ 200: 3 });
    expect((await till.report(order, { amount: 3190 })).body.outcome).toBe('applied');
    expect((await till.refund(order)).body).toMatchObject({ amount: 3190, automatic: false });
    expect(await till.read(`orders/${order.id}`)).toMatchObject({
      status: 'refunded',
      metadata: { courier: 'SF' },
    });
    expect((await qiang.admin.get('/v1/admin/exports/orders')).text).toMatch(
      new RegExp(`${order.id}.*,19.90,31.90,.*,12.00,,,0.00,+\r`),
    );
    // It was the host that reported this one as Stripe's, so its own loop pays it back.
    expect(await qiang.admin.list(`/v1/admin/refunds?status=pending&orderId=${order.id}`)).toHaveLength(1);
  });

  it('that leaves the total alone leaves the checkout open', async () => {
    const { order, checkout } = await till.checkOut();
    await till.adjust(order, { adjustment: 0, metadata: { address: 'home' } });
    expect(await till.ask(order)).toMatchObject({ status: 200, body: checkout });
  });
});

describe('the audit', () => {
  it.each([
    ['open_checkout_is_for_the_total', 'UPDATE orders SET adjustment = adjustment + ? WHERE id = ?', false],
    [
      'collected_payment_matches_checkout',
      'UPDATE checkouts SET amount = amount + ? WHERE orderId = ?',
      true,
    ],
    ['automatic_refund_is_pursued', 'UPDATE refunds SET attempt = attempt + ? WHERE orderId = ?', null],
  ])('finds a breach of %s', async (invariant, tampering, isPaid) => {
    const { order } = isPaid ? await till.paid() : await till.checkOut();
    if (isPaid === null) await till.report(order, { amount: 1 });
    await qiang.sql(tampering, [1, order.id]);
    const { violations } = await till.read(`audit?saleId=${order.saleId}`);
    await qiang.sql(tampering, [-1, order.id]);
    expect(violations).toMatchObject([{ invariant }]);
  });
});

describe('the settings of a provider', () => {
  const alipay = new AlipayStandIn();
  alipay.url = 'http://127.0.0.1:1';

  it.each([
    [
      { STRIPE_WEBHOOK_SECRET: undefined, PUBLIC_URL: undefined },
      'required too: STRIPE_WEBHOOK_SECRET, PUBLIC_URL',
    ],
    [{ ALIPAY_APP_ID: '2021' }, 'required too: ALIPAY_SELLER_ID, ALIPAY_PRIVATE_KEY, ALIPAY_PUBLIC_KEY'],
    [
      { ...alipay.env, ALIPAY_PRIVATE_KEY: 'MIIEsecret' },
      'ALIPAY_PRIVATE_KEY must be an RSA private key in PEM',
    ],
    [{ CURRENCY: 'USD' }, 'WeChat Pay needs CURRENCY to be CNY'],
  ])('stop the start when they are not whole: %#', async (env, message) => {
    const { code, stderr } = await qiang.cli(['serve'], { ...env, PORT: '0' });
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).not.toContain('MIIEsecret');
  });
});
