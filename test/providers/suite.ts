import { eventually, rush, tally } from '../support';
import { describeAccount } from './account-suite';
import { SHOP } from './till';

/** What every adapter must do, through its real SDK, against a stand-in that keeps its provider's rules. */
export function describeAdapter(standIn, till) {
  const { qiang } = till;
  const statusOf = async ({ id }) => (await till.read(`orders/${id}`)).status;
  const completed = { status: 'completed', automatic: true };

  describe(`checkouts at ${standIn.name}`, () => {
    it.each(standIn.channels)(
      'take a payment by %s, however often and in whatever order it is told',
      async (channel) => {
        const order = await till.order();
        const wish = { channel, returnUrl: `${SHOP}/thanks?a=1`, openId: 'oBuyer' };
        const answers = await rush(3, () => till.ask(order, wish));
        expect(tally(answers)).toEqual({ 201: 1, 200: 2 });
        const checkout = answers[0].body;
        expect(answers.map(({ body }) => body)).toEqual([checkout, checkout, checkout]);

        const { reference } = standIn.pay(checkout);
        const told = standIn.outbox.toReversed();
        for (const { acknowledged } of await Promise.all(
          [...told, ...told].map((each) => till.deliver(each)),
        ))
          expect(acknowledged).toBe(true);
        expect(await till.paymentsOf(order)).toMatchObject([
          { provider: standIn.name, reference, amount: 1990, outcome: 'applied', checkoutId: checkout.id },
        ]);
        expect((await till.ask(order, wish)).body.code).toBe('invalid_state');
        expect(standIn.badSignatures).toBe(0);
      },
    );

    it('take no notification for a payment that is forged, stale, unpaid or for someone else', async () => {
      const { order, checkout } = await till.checkOut();
      for (const flaw of standIn.flaws) {
        const answer = await till.deliver(standIn.oddNotification(checkout, flaw));
        expect([flaw, answer]).toEqual([
          flaw,
          flaw === 'unpaid' ? { status: 200, acknowledged: true } : { status: 400, acknowledged: false },
        ]);
      }
      for (const body of [undefined, '{}', 'sign=&sign_type=RSA2'])
        expect((await qiang.anonymous.post(`/v1/providers/${standIn.name}/notifications`, body)).status).toBe(
          400,
        );
      expect(await till.paymentsOf(order)).toEqual([]);
    });

    it('lose nothing with a lost notification, and close what was not paid', async () => {
      const [paid, unpaid, cancelled] = [await till.checkOut(), await till.checkOut(), await till.checkOut()];
      for (const { checkout } of [paid, cancelled]) standIn.pay(checkout);
      await till.cancel(cancelled.order);
      await till.fallDue(paid.order, unpaid.order);

      await till.expectEvents(paid.order, ['order.created', 'order.paid']);
      await till.untilStatus(`orders/${unpaid.order.id}`, 'expired');
      expect(standIn.pay(unpaid.checkout)).toBeNull();
      await till.soon(async () =>
        expect(await till.refundsOf(cancelled.order)).toMatchObject([{ cause: 'late', ...completed }]),
      );
      expect(till.refundsAt(cancelled.checkout)).toMatchObject([{ amount: 1990, status: 'succeeded' }]);

      // They come after all.
      await till.deliverAll();
      for (const { order } of [paid, cancelled]) expect(await till.paymentsOf(order)).toHaveLength(1);
    });

    it('keep the unit for a buyer who pays during the close, through 429s, 5xx and timeouts', async () => {
      const { order, checkout } = await till.checkOut();
      const faults = ['429', '500', 'hang'];
      standIn.meddle = (operation) => {
        if (operation === 'close' && faults.length === 0) standIn.pay(checkout);
        return operation === 'close' ? faults.shift() : undefined;
      };
      await till.fallDue(order);
      await till.soon(async () => (await statusOf(order)) === 'paid');
      await till.expectEvents(order, ['order.created', 'order.paid']);
    });

    it('answer 503 while the provider fails, and then start', async () => {
      const order = await till.order();
      const ask = () => till.ask(order, { channel: standIn.channels.at(-1), openId: 'oBuyer' });
      for (const fault of ['500', 'hang', 'lost', '429']) {
        const { start } = standIn.calls;
        standIn.meddle = () => fault;
        expect([fault, (await ask()).status, standIn.calls.start > start]).toEqual([fault, 503, true]);
      }
      standIn.meddle = undefined;
      const { status, body } = await eventually(() =>
        ask().then((answer) => answer.status !== 503 && answer),
      );
      expect([status, standIn.pay(body)?.amount]).toEqual([201, 1990]);
      await till.deliverAll();
    });

    it('give an adjusted order a new number, unless its checkout was paid', async () => {
      const { order, checkout } = await till.checkOut();
      expect((await till.adjust(order, { adjustment: 1200 })).body).toMatchObject({
        total: 3190,
        adjustment: 1200,
      });
      expect(standIn.pay(checkout)).toBeNull();
      const { body: next } = await till.ask(order);
      expect(next.id).not.toBe(checkout.id);
      expect(standIn.pay(next).amount).toBe(3190);

      expect(await till.adjust(order, { adjustment: 0 })).toMatchObject({
        status: 409,
        body: { code: 'invalid_state' },
      });
      expect(await till.read(`orders/${order.id}`)).toMatchObject({ status: 'paid', total: 3190 });
      const checkouts = await qiang.admin.list(`/v1/admin/orders/${order.id}/checkouts`);
      expect(checkouts.map(({ status }) => status)).toEqual(['paid', 'closed']);
    });
  });

  describe(`refunds at ${standIn.name}`, () => {
    it('are paid once through 429s, 5xx, timeouts and lost answers, and stay out of the list for hosts', async () => {
      const { order, checkout } = await till.paid();
      const faults = till.fail('refund', '429', '500', 'hang', 'lost');
      const { body: refund } = await till.refund(order, { amount: 700 });
      const pending = (query) =>
        qiang.admin.list(`/v1/admin/refunds?status=pending&orderId=${order.id}${query}`);
      expect([await pending(''), await pending('&automatic=true')]).toMatchObject([[], [{ id: refund.id }]]);
      expect(
        (await qiang.admin.post(`/v1/admin/refunds/${refund.id}/complete`, { reference: 'by hand' })).status,
      ).toBe(409);

      await till.untilRefund(refund, completed);
      expect([faults, till.refundsAt(checkout)]).toMatchObject([[], [{ amount: 700, status: 'succeeded' }]]);
    });

    it('are followed while they hang, and are not paid again after a crash and a day', async () => {
      const { order, checkout } = await till.paid();
      standIn.refundFate = 'hang';
      const [worker] = qiang.workers;
      const crash = new Promise((resolve) => {
        standIn.meddle = (operation) => operation === 'refund' && worker.kill().then(resolve);
      });
      const { body: refund } = await till.refund(order, { amount: 500 });
      await crash;
      standIn.meddle = undefined;
      await eventually(() => till.refundsAt(checkout).length === 1);
      standIn.aDayPasses();
      await till.hasten(refund);
      await worker.start();
      await eventually(
        async () =>
          (await qiang.sql('SELECT tries FROM provider_tasks WHERE id = ?', [refund.id]))[0].tries > 0,
      );
      expect((await till.read(`refunds/${refund.id}`)).status).toBe('pending');

      standIn.endRefund(till.refundsAt(checkout)[0], 'succeeded');
      await till.deliverAll();
      await till.untilRefund(refund, completed);
      expect(till.refundsAt(checkout)).toMatchObject([{ amount: 500 }]);
    });

    it('are made again when one fails late', async () => {
      const { order, checkout } = await till.paid();
      standIn.refundFate = 'hang';
      const { body: refund } = await till.refund(order);
      const first = await eventually(() => till.refundsAt(checkout)[0] ?? false);
      standIn.refundFate = 'succeed';
      standIn.endRefund(first, 'failed');
      await till.untilRefund(refund, completed);
      expect(till.refundsAt(checkout)).toMatchObject([{ amount: 1990, status: 'succeeded' }]);
    });

    it('wait for a merchant who has no balance, and say so', async () => {
      const { order, checkout } = await till.paid();
      standIn.refundFate = 'refuse';
      const { body: refund } = await till.refund(order);
      await till.soon(async () => {
        const { items } = await till.read('providers');
        return /balance|NOT_ENOUGH/.test(JSON.stringify([items, await till.read(`refunds/${refund.id}`)]));
      });
      standIn.refundFate = 'succeed';
      await qiang.admin.post(`/v1/admin/refunds/${refund.id}/retry`);
      await till.untilRefund(refund, completed);
      expect(till.refundsAt(checkout)).toHaveLength(1);
    });
  });

  describeAccount(standIn, till);

  describe(`the books of ${standIn.name}`, () => {
    const path = `/v1/admin/providers/${standIn.name}/statements`;
    const { differences } = till;

    it("equal ours, whatever else the merchant's account holds, and show what differs either way", async () => {
      const [kept, vanished] = [await till.paid({ title: 'Cups, 2, and a pot' }), await till.paid()];
      await till.untilRefund((await till.refund(kept.order, { amount: 90 })).body, completed);
      standIn.addStrayPayment({ number: '0123456789abcdef0123456789abcdef', amount: 5 });
      till.fail('statement', '500');
      expect(await differences()).toEqual([]);

      const stray = standIn.addStrayPayment({ number: `${kept.order.id}9`, amount: 77 });
      const lost = till.refundByHand(kept.trade, 10);
      lost.number = lost.details.metadata.qiang_refund = `${kept.order.id}8`;
      standIn.paidTrades.delete(vanished.payment.reference);
      Object.assign(standIn.trades.get(vanished.checkout.id), { state: 'closed', paidAt: undefined });
      const found = (await differences()).map(({ kind, paymentReference, ours, theirs }) => [
        kind,
        paymentReference,
        ours,
        theirs,
      ]);
      expect(found.sort()).toEqual(
        [
          ['payment', stray.reference, null, 77],
          ['payment', vanished.payment.reference, 1990, null],
          ['refund', kept.payment.reference, null, 10],
        ].sort(),
      );
    });

    it('are checked for the last days with nobody asking, and no secret reaches the log', async () => {
      await till.soon(async () => (await qiang.admin.list(path)).length >= 4);
      expect((await qiang.admin.get('/metrics')).text).toContain(
        `qiang_statement_differences{provider="${standIn.name}"}`,
      );
      expect(qiang.logs).toContain(`${standIn.name} failed to`);
      for (const [name, value] of Object.entries(standIn.env))
        if (/KEY$|SECRET$/.test(name)) expect(qiang.logs).not.toContain(value.split('\n')[1] ?? value);
    });
  });
}
