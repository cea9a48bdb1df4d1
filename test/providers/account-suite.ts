import { createClient } from '../../dist/src/client';
import { beforeMoment, eventually, rush, sum, unique } from '../support';

const SET_NEXT_TURN =
  'INSERT INTO provider_budgets VALUES (?, 0, ?, 0, 0, 0) ON DUPLICATE KEY UPDATE nextTurnMs = VALUES(nextTurnMs)';

/** What a merchant's real account brings: a rate limit, lost notifications, a dashboard, and settings that are wrong. */
export function describeAccount(standIn, till) {
  const { qiang } = till;
  const { name } = standIn;
  const byHand = { status: 'completed', automatic: true, madeAtProvider: true };
  const paidBack = (checkout) => sum(till.refundsAt(checkout).map(({ amount }) => amount));
  /** Unlike the API, this does not make Qiang ask the provider. */
  const storedStatus = async ({ id }) =>
    (await qiang.sql('SELECT status FROM orders WHERE id = ?', [id]))[0].status;
  const setPoll = ({ id }, time) =>
    qiang.sql(`UPDATE provider_tasks SET dueAt = ${time} WHERE id = ? AND kind = 'poll'`, [id]);

  describe(`the limit of ${name}`, () => {
    it('is learned from its 429s, and every buyer gets a link by following Retry-After', async () => {
      const sale = await qiang.createSale({ quantity: 30, price: 1990 });
      const orders = await rush(30, () => till.placeOrder(sale));
      const { callsPerSecond, limited } = standIn;
      standIn.callsPerSecond = 12;
      const problems = [];
      const checkouts = await rush(30, (index) => {
        const { id, userId } = orders[index];
        const client = createClient({
          baseUrl: qiang.url,
          token: qiang.user(userId).token,
          onProblem: (each) => problems.push(each),
        });
        return client.checkOut(id, { provider: name, channel: standIn.channels.at(-1), openId: 'oBuyer' });
      }).finally(() => (standIn.callsPerSecond = callsPerSecond));

      expect(standIn.limited).toBeGreaterThan(limited);
      expect(
        new Set(problems.map(({ status, retryAfterSeconds }) => [status, retryAfterSeconds > 0].join())),
      ).toEqual(new Set(['503,true']));
      const [{ rate, rateLimit }] = (await till.read('providers')).items;
      expect(rate).toBeLessThan(rateLimit);
      expect(checkouts.map((checkout) => standIn.pay(checkout).amount)).toEqual(orders.map(() => 1990));
      await till.deliverAll();
    });

    it('keeps the unit of a buyer who must wait, and their turn however often they ask', async () => {
      const order = await till.order({ paymentWindowSeconds: 60 });
      const wish = { channel: standIn.channels.at(-1), openId: 'oBuyer' };
      await qiang.sql(SET_NEXT_TURN, [name, Date.now() + 100_000]);
      const { start } = standIn.calls;
      for (const { status, headers, body } of [
        ...(await rush(3, () => till.ask(order, wish))),
        await till.ask(order, wish),
      ]) {
        expect([status, body.code, headers['retry-after']]).toEqual([
          503,
          'try_again',
          `${body.retryAfterSeconds}`,
        ]);
        expect(body.retryAfterSeconds).toBeGreaterThan(80);
      }
      const gainedMs = Date.parse((await till.read(`orders/${order.id}`)).payBy) - Date.parse(order.payBy);
      expect([gainedMs > 85_000, gainedMs < 110_000, standIn.calls.start]).toEqual([true, true, start]);

      await qiang.sql(
        'UPDATE checkouts SET turnAt = UTC_TIMESTAMP(3) - INTERVAL 1 SECOND WHERE orderId = ?',
        [order.id],
      );
      const { status, body: checkout } = await till.ask(order, wish);
      expect([status, Date.parse(checkout.expiresAt) - Date.parse(order.payBy)]).toEqual([201, gainedMs]);
    });

    it('gives an order no more time than its buyer has waited, however often they are put off', async () => {
      const order = await till.order({ paymentWindowSeconds: 60 });
      const wish = { channel: standIn.channels.at(-1), openId: 'oBuyer' };
      standIn.meddle = () => '429';
      const [{ start = 0 }, startMs] = [standIn.calls, Date.now()];
      let answer;
      await eventually(
        async () => ((answer = await till.ask(order, wish)), standIn.calls.start >= start + 3),
      );
      const waitedMs = Date.now() - startMs + 1_000 * answer.body.retryAfterSeconds;

      const gainedMs = Date.parse((await till.read(`orders/${order.id}`)).payBy) - Date.parse(order.payBy);
      expect([answer.status, gainedMs > 5_000, gainedMs <= waitedMs + 5_000]).toEqual([503, true, true]);
    });

    it('makes up even a short wait to a buyer whose time is nearly over', async () => {
      const wish = { channel: standIn.channels.at(-1), openId: 'oBuyer' };
      const { order, answer } = await beforeMoment(async (at) => {
        const order = await till.order({ paymentWindowSeconds: 9 });
        await qiang.sql(SET_NEXT_TURN, [name, Date.parse(at)]);
        return { order, answer: await till.ask(order, wish) };
      }, 0.9);

      const { payBy } = await till.read(`orders/${order.id}`);
      expect([answer.status, payBy > order.payBy]).toEqual([503, true]);
    });

    it('hands out no second link while the first waits to be closed', async () => {
      const { order, checkout } = await till.checkOut();
      await qiang.sql('UPDATE checkouts SET withdrawnAt = UTC_TIMESTAMP(3) WHERE id = ?', [checkout.id]);
      standIn.meddle = (operation) => (operation === 'close' ? '429' : undefined);
      expect(await till.ask(order)).toMatchObject({ status: 503, body: { code: 'try_again' } });
      expect((await till.read(`orders/${order.id}`)).payBy > order.payBy).toBe(true);

      standIn.meddle = undefined;
      await eventually(async () => (await till.ask(order)).status === 201);
      expect(standIn.pay(checkout)).toBeNull();
    });

    it('holds a due order for as long as Qiang gets only 429s', async () => {
      const { order, checkout } = await till.checkOut();
      standIn.meddle = () => '429';
      await till.fallDue(order);
      const isHeld = async () =>
        (await qiang.sql('SELECT 1 FROM orders WHERE id = ? AND heldUntil > UTC_TIMESTAMP(3)', [order.id]))
          .length > 0;
      await eventually(isHeld);
      const { close } = standIn.calls;
      await eventually(() => standIn.calls.close > close + 2);
      await qiang.sql('UPDATE orders SET heldUntil = payBy WHERE id = ?', [order.id]);
      await eventually(isHeld);
      expect(await storedStatus(order)).toBe('awaiting_payment');
      standIn.meddle = undefined;
      await till.untilStatus(`orders/${order.id}`, 'expired');
      expect(standIn.pay(checkout)).toBeNull();
    });
  });

  describe(`a payment that ${name} does not tell of`, () => {
    it('is found when its buyer reads the order, lists it, comes back or asks again, and otherwise by polling', async () => {
      const ways = [
        ({ order }) => qiang.user(order.userId).get(`/v1/orders/${order.id}`),
        ({ order }) => qiang.user(order.userId).get('/v1/orders'),
        ({ order }) => qiang.anonymous.get(`/checkouts/return/${order.id}`),
        ({ order }) => till.ask(order),
        ({ checkout }) => setPoll(checkout, 'UTC_TIMESTAMP()'),
      ];
      await rush(ways.length, async (index) => {
        const { order, checkout } = await till.checkOut();
        expect((await setPoll(checkout, 'UTC_TIMESTAMP() + INTERVAL 1 DAY')).affectedRows).toBe(1);
        standIn.pay(checkout);
        expect(await qiang.admin.list(`/v1/admin/orders/${order.id}/checkouts`)).toMatchObject([
          { awaitsProvider: true },
        ]);
        await ways[index]({ order, checkout });
        await eventually(async () => (await storedStatus(order)) === 'paid');
        expect(await qiang.sql('SELECT kind FROM provider_tasks WHERE id = ?', [checkout.id])).toEqual([]);
      });
    });
  });

  describe(`a refund in the dashboard of ${name}`, () => {
    it('counts once from its notification, and only the rest can be refunded', async () => {
      const { order, checkout, trade } = await till.paid();
      const { number } = till.refundByHand(trade, 500);
      const notification = till.notificationOf(checkout);
      for (const { acknowledged } of await rush(3, () => till.deliver(notification)))
        expect(acknowledged).toBe(true);
      expect(await till.read(`orders/${order.id}`)).toMatchObject({ refundedAmount: 500, owedAmount: 0 });
      const refunds = await till.refundsOf(order);
      expect(refunds).toMatchObject([{ amount: 500, reference: number, ...byHand }]);
      await till.expectEvents(refunds[0], ['refund.created', 'refund.completed']);

      expect((await till.refund(order, { amount: 1990 })).body.code).toBe('refund_exceeds_payment');
      await till.untilRefund((await till.refund(order)).body, {
        amount: 1490,
        status: 'completed',
        madeAtProvider: false,
      });
      expect(paidBack(checkout)).toBe(1990);
    });

    it('counts from the daily check', async () => {
      const { order, trade } = await till.paid();
      till.refundByHand(trade, 1990);
      expect(await till.differences()).toEqual([]);
      expect(await till.read(`orders/${order.id}`)).toMatchObject({
        status: 'refunded',
        refundedAmount: 1990,
      });
      expect((await till.refund(order)).status).toBe(409);
    });

    it('is looked for before one of ours is paid, and takes its place', async () => {
      const { order, trade } = await till.paid();
      till.refundByHand(trade, 1990);
      const { refund: sent } = standIn.calls;
      const { body: refund } = await till.refund(order);
      // Only Stripe lists a payment's refunds. The others say no more than that there is one.
      if (name !== 'stripe') {
        await till.soon(async () => JSON.stringify(await till.read('providers')).includes('did not make'));
        await till.deliverAll();
      }
      await till.untilRefund(refund, { amount: 1990, ...byHand });
      expect([standIn.calls.refund, (await till.refundsOf(order)).length]).toEqual([sent, 1]);
    });

    /** Qiang has sent it, heard nothing, and been told to stop. */
    async function givenUp(order, amount) {
      standIn.meddle = (operation) => (operation === 'refund' ? '500' : undefined);
      const { body: refund } = await till.refund(order, { amount });
      await till.soon(
        async () => (await qiang.admin.post(`/v1/admin/refunds/${refund.id}/give-up`)).status === 200,
      );
      return refund;
    }

    it('is not counted again if an operator has recorded it under another name', async () => {
      const { order, trade } = await till.paid();
      const refund = await givenUp(order, 995);
      const made = till.refundByHand(trade, 995);
      await qiang.admin.post(`/v1/admin/refunds/${refund.id}/complete`, { reference: unique('by hand') });
      expect(await till.deliverAll()).toMatchObject([{ acknowledged: true }]);

      expect(await till.read(`orders/${order.id}`)).toMatchObject({ refundedAmount: 995, owedAmount: 0 });
      // So that it is no difference in the other tests' statements.
      made.status = 'failed';
    });

    it('pays off, in parts, one of ours that was given up with no answer', async () => {
      const { order, trade } = await till.paid();
      await givenUp(order, 1990);
      for (const amount of [1000, 990]) {
        till.refundByHand(trade, amount);
        expect(await till.deliverAll()).toMatchObject([{ acknowledged: true }]);
      }

      expect(await till.read(`orders/${order.id}`)).toMatchObject({ refundedAmount: 1990, owedAmount: 0 });
    });

    it('makes ours smaller if the two are more than was paid', async () => {
      const { order, checkout, trade } = await till.paid();
      till.refundByHand(trade, 500);
      const { body: refund } = await till.refund(order);
      await till.soon(async () => (await till.deliver(till.notificationOf(checkout))).acknowledged);
      await till.soon(async () => {
        await qiang.admin.post(`/v1/admin/refunds/${refund.id}/retry`);
        expect(await till.read(`refunds/${refund.id}`)).toMatchObject({ amount: 1490, status: 'completed' });
      });
      expect(await till.read(`orders/${order.id}`)).toMatchObject({ refundedAmount: 1990, owedAmount: 0 });
      expect(paidBack(checkout)).toBe(1990);
    });
  });

  describe(`a title at ${name}`, () => {
    it.each(standIn.channels)('arrives whole by %s', async (channel) => {
      const title = 'ชาเขียว C++ हरी चाय, "茶" #1: 50%';
      const { body: checkout } = await till.ask(await till.order({ title }), { channel, openId: 'oBuyer' });
      standIn.pay(checkout);
      expect(standIn.trades.get(checkout.id).subject).toBe(title);
      expect(await till.deliverAll()).not.toContainEqual(expect.objectContaining({ acknowledged: false }));
    });

    it('loses only what it forbids', async () => {
      const title = 'A/B & 👩‍❤️‍👨 𠮷=1';
      const { checkout } = await till.checkOut({ title });
      const expected = { stripe: title, wechatpay: 'A/B & =1', alipay: 'A B 𠮷 1' };
      expect(standIn.trades.get(checkout.id).subject).toBe(expected[name]);
    });
  });

  describe(`qiang doctor, for ${name}`, () => {
    const calls = () => sum(Object.values(standIn.calls));
    const wrong = {
      stripe: { STRIPE_SECRET_KEY: `sk_test_${unique('key')}` },
      wechatpay: { WECHATPAY_SERIAL: 'ABCDEF' },
      alipay: { ALIPAY_APP_ID: '2021' },
    }[name];

    it('is content with a right set-up, and moves nothing', async () => {
      standIn.endpoints = [
        { url: `${qiang.url}/v1/providers/${name}/notifications`, status: 'enabled', enabled_events: ['*'] },
      ];
      const [before, { start, refund }] = [calls(), standIn.calls];
      const { code, text } = await till.doctor();
      expect([code, text]).toEqual([0, expect.stringMatching(new RegExp(`^ok +${name} `, 'm'))]);
      expect([calls() > before, standIn.calls]).toMatchObject([true, { start, refund }]);
    });

    it('names the setting that is wrong, and shows no secret', async () => {
      const { code, text } = await till.doctor(wrong);
      standIn.badSignatures = 0;
      expect([code, text]).toEqual([
        1,
        expect.stringMatching(new RegExp(`^failed +${name} .*${Object.keys(wrong)}`, 'm')),
      ]);
      for (const [setting, value] of Object.entries({ ...standIn.env, ...wrong }))
        if (/KEY$|SECRET$/.test(setting)) expect(text).not.toContain(value.split('\n')[1] ?? value);
    });
  });
}
