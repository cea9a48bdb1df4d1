import { eventually, outcomeOf, rush, tally, useQiang } from '../support';
import { buy, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ roles: ['all', 'all'], hurried: true });
const { cancel, expectEvents, expire, fallDue, pay, placeOrder, read } = stepsOf(qiang);
const { refund, refundsOf, report, stockOf, untilStatus } = stepsOf(qiang);

describe.each(['redis', 'database'])('an order of a %s sale', (strategy) => {
  const createSale = (fields = {}) => qiang.createSale({ strategy, ...fields });

  it.concurrent('is paid from the wallet once, however often the buyer asks', async () => {
    const sale = await createSale({ perUserLimit: 2 });
    const buyer = qiang.user();
    const order = await placeOrder(sale, buyer, { quantity: 2, metadata: { size: '大' } });
    expect(order).toMatchObject({ unitPrice: 500, total: 1000, payment: null, metadata: { size: '大' } });
    expect(Date.parse(order.payBy) - Date.parse(order.createdAt)).toBe(900_000);
    await qiang.deposit(buyer.id, 2500);

    const answers = await rush(8, () => pay(order));

    expect(tally(answers)).toEqual({ 200: 8 });
    for (const { body } of answers) expect(body).toEqual(answers[0].body);
    expect(answers[0].body).toMatchObject({
      status: 'paid',
      paidAt: expect.any(String),
      payment: { provider: 'wallet', amount: 1000, outcome: 'applied' },
    });
    expect(await buyer.list('/v1/wallet/entries')).toMatchObject([
      { kind: 'order_paid', amount: -1000, balanceAfter: 1500, orderId: order.id },
      { kind: 'deposit' },
    ]);
    expect(await stockOf(sale)).toMatchObject({ reserved: 0, sold: 2, available: 8 });
    expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
    expect(await cancel(order)).toMatchObject(refused('invalid_state'));
    await expectEvents(order, ['order.created', 'order.paid']);
  });

  it.concurrent('stays as it was when the wallet is a cent short', async () => {
    const sale = await createSale();
    const order = await placeOrder(sale);
    await qiang.deposit(order.userId, 499);

    expect(await pay(order)).toMatchObject(refused('insufficient_funds'));

    expect(await read(`orders/${order.id}`)).toEqual(order);
    expect(await stockOf(sale)).toMatchObject({ reserved: 1, sold: 0 });
    await qiang.deposit(order.userId, 1);
    expect(await pay(order)).toMatchObject({ status: 200, body: { status: 'paid' } });
    await expectEvents(order, ['order.created', 'order.paid']);
  });

  it.concurrent('returns its stock and limit once when buyer and operator both cancel', async () => {
    const sale = await createSale({ quantity: 1 });
    const buyer = qiang.user();
    const order = await placeOrder(sale, buyer);

    const answers = await rush(8, (i) =>
      i % 2 ? cancel(order) : qiang.admin.post(`/v1/admin/orders/${order.id}/cancel`),
    );

    for (const answer of answers)
      expect(answer).toMatchObject({ status: 200, body: { status: 'cancelled' } });
    expect(await stockOf(sale)).toMatchObject({ reserved: 0, available: 1 });
    expect(await pay(order)).toMatchObject(refused('invalid_state'));
    const second = await placeOrder(sale, buyer);
    expect(await buy(qiang.user(), sale)).toMatchObject(refused('sold_out'));
    expect(await buyer.list(`/v1/sales/${sale.id}/purchases`)).toMatchObject([
      { orderId: second.id, status: 'awaiting_payment' },
      { orderId: order.id, status: 'cancelled' },
    ]);
    await expectEvents(order, ['order.created', 'order.cancelled']);
  });

  it.concurrent('expires, and its unit sells again through every process, to the same user too', async () => {
    const sale = await createSale({ quantity: 1, paymentWindowSeconds: 1 });
    const buyer = qiang.user();

    for (const api of qiang.apis) {
      // The unit returns to MySQL first, and to the gate a moment later.
      const order = await eventually(() => placeOrder(sale, buyer.via(api)));
      await untilStatus(`orders/${order.id}`, 'expired');
      expect(await stockOf(sale)).toMatchObject({ reserved: 0, available: 1 });
      expect(await pay(order)).toMatchObject(refused('invalid_state'));
      expect(await cancel(order)).toMatchObject(refused('invalid_state'));
      await expectEvents(order, ['order.created', 'order.expired']);
    }
  });

  it.concurrent('is refunded as late when it is paid after its unit went to someone else', async () => {
    const sale = await createSale({ quantity: 1 });
    const first = await placeOrder(sale);
    await expire(first);
    const second = await eventually(() => placeOrder(sale));

    expect(await report(first)).toMatchObject({ status: 201, body: { outcome: 'late' } });
    expect(await report(second)).toMatchObject({ status: 201, body: { outcome: 'applied' } });

    expect(await stockOf(sale)).toMatchObject({ reserved: 0, sold: 1, available: 0 });
    expect(await refundsOf(first)).toMatchObject([{ cause: 'late', userId: first.userId, amount: 500 }]);
    expect(await refundsOf(second)).toEqual([]);
  });

  it.concurrent('returns its stock once through a refund with restock, a cancel and the expiry', async () => {
    const sale = await createSale({ quantity: 2 });
    const [order, witness] = [await placeOrder(sale), await placeOrder(sale)];
    await report(order);

    expect(await refund(order, { restockQuantity: 1 })).toMatchObject({ status: 201 });
    expect(await cancel(order)).toMatchObject(refused('invalid_state'));
    await fallDue(order);
    await expire(witness);

    expect(await stockOf(sale)).toMatchObject({ loaded: 2, reserved: 0, sold: 0, available: 2 });
    await rush(2, () => eventually(() => placeOrder(sale)));
    expect(await buy(qiang.user(), sale)).toMatchObject(refused('sold_out'));
  });

  it.concurrent('counts paid units towards the limit, and allows one open purchase at a time', async () => {
    const sale = await createSale({ perUserLimit: 3 });
    const buyer = qiang.user();
    const order = await placeOrder(sale, buyer, { quantity: 2 });

    expect(await buy(buyer, sale, { quantity: 2 })).toMatchObject({
      status: 200,
      body: { orderId: order.id },
    });
    expect((await buy(buyer, sale)).body).toMatchObject({
      code: 'purchase_in_progress',
      purchaseId: order.purchaseId,
    });
    await report(order);
    expect(await buy(buyer, sale, { quantity: 2 })).toMatchObject(refused('limit_reached'));
    expect(await buy(buyer, sale)).toMatchObject({ status: 201 });
  });
});

describe('who sees an order', () => {
  it('is its buyer and the operators, and nobody else', async () => {
    const sale = await qiang.createSale();
    const [buyer, other] = [qiang.user('Bob'), qiang.user('bob')];
    const order = await placeOrder(sale, buyer);
    const cancelled = await placeOrder(sale);
    await cancel(cancelled);

    const answers = await Promise.all([
      other.get(`/v1/orders/${order.id}`),
      other.post(`/v1/orders/${order.id}/pay`),
      other.post(`/v1/orders/${order.id}/cancel`),
      other.get(`/v1/sales/${sale.id}/purchases/${order.purchaseId}`),
    ]);

    expect(tally(answers)).toEqual({ not_found: 4 });
    expect(await other.list('/v1/orders')).toEqual([]);
    expect(await buyer.list('/v1/orders')).toEqual([order]);
    const found = async (query) => (await qiang.admin.list(`/v1/admin/orders?${query}`)).map(({ id }) => id);
    expect(await found(`saleId=${sale.id}`)).toEqual([cancelled.id, order.id]);
    expect(await found(`saleId=${sale.id}&status=cancelled`)).toEqual([cancelled.id]);
    expect(await found('userId=Bob')).toEqual([order.id]);
  });
});

describe('a payment that races', () => {
  const COUNT = 24;

  /** Half of the buyers pay from their wallets, and half through a provider. */
  async function race(rival, lostStatus) {
    const sale = await qiang.createSale({ quantity: COUNT });
    const orders = await rush(COUNT, () => placeOrder(sale));
    await rush(COUNT, (i) => qiang.deposit(orders[i].userId, 500));

    const answers = await rival(orders, (i) => (i % 2 ? pay(orders[i]) : report(orders[i])));

    const won = answers.map(({ body }) => body.outcome === 'applied' || body.status === 'paid');
    await rush(COUNT, async (i) => {
      await untilStatus(`orders/${orders[i].id}`, won[i] ? 'paid' : lostStatus);
      if (!won[i])
        expect(answers[i].body.outcome ?? outcomeOf(answers[i])).toBe(i % 2 ? 'invalid_state' : 'late');
      expect(await qiang.balance(orders[i].userId)).toBe(won[i] && i % 2 ? 0 : 500);
      expect(await refundsOf(orders[i])).toHaveLength(won[i] || i % 2 ? 0 : 1);
    });
    const sold = won.filter(Boolean).length;
    expect(await stockOf(sale)).toMatchObject({ reserved: 0, sold, available: COUNT - sold });
    await qiang.expectCleanAudit();
    return won;
  }

  it('a cancel has one outcome', async () => {
    await race(
      (orders, payFor) =>
        rush(
          COUNT,
          async (i) => {
            const early = i % 4 < 2 ? cancel(orders[i]) : undefined;
            const [paid, cancelled] = await Promise.all([payFor(i), early ?? cancel(orders[i])]);
            const wasPaid = paid.body.outcome === 'applied' || paid.body.status === 'paid';
            expect(outcomeOf(cancelled)).toBe(wasPaid ? 'invalid_state' : 200);
            return paid;
          },
          { concurrency: 4 },
        ),
      'cancelled',
    );
  });

  it('the expiry has one outcome', async () => {
    const won = await race(async (orders, payFor) => {
      const payAfterReads = async (i, reads) => {
        for (let done = 0; done < reads; done++) await read(`orders/${orders[i].id}`);
        return Promise.all([payFor(i), payFor(i + 1)]);
      };
      // The first pair pays in time, and the last after the expiry. Those between race it, with ever less of a lead.
      const answers = await payAfterReads(0, 0);
      for (let i = 2; i < COUNT - 2; i += 2) {
        const expiry = fallDue(orders[i], orders[i + 1]).then(() => qiang.tick());
        answers.push(...(await payAfterReads(i, Math.floor(i / 6))));
        await expiry;
      }
      await Promise.all(orders.slice(-2).map(expire));
      return [...answers, ...(await payAfterReads(COUNT - 2, 0))];
    }, 'expired');
    expect([won.slice(0, 2), won.slice(-2)]).toEqual([
      [true, true],
      [false, false],
    ]);
  });
});
