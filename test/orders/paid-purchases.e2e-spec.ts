import { rush, tally, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy, refused, stepsOf } from '../support/steps';
import { buy as buyUntilDecided, verdictOf } from '../support/tries';

const qiang = useQiang();
const { pay, placeOrder, refund, report, stockOf } = stepsOf(qiang);

afterEach(() => qiang.expectCleanAudit());

async function buyAndPay(sale, buyer, quantity = 1) {
  const order = await placeOrder(sale, buyer, { quantity });
  await qiang.deposit(buyer.id, order.total);
  expect(await pay(order)).toMatchObject({ status: 200, body: { status: 'paid' } });
  return order;
}

describe.each(['redis', 'database'])('in a %s sale', (strategy) => {
  const newSale = (perUserLimit) => Gate.ofSale(qiang, { strategy, perUserLimit });

  /** A stranger's refused purchase has the gate built again before the buyer comes back. */
  async function loseRedis(sale) {
    await qiang.loseRedisKeys();
    expect(await buyUntilDecided(qiang.user(), sale, { expectedPrice: 1 })).toMatchObject(
      refused('price_changed'),
    );
  }

  describe.each([
    ['as it is', () => {}],
    ['after Redis lost its keys', loseRedis],
  ])('%s, a buyer who has paid', (_, meanwhile) => {
    it('gets a new order up to the limit, and no more', async () => {
      const [sale, buyer] = [await newSale(2), qiang.user()];
      const first = await buyAndPay(sale, buyer);
      await meanwhile(sale);

      const second = await placeOrder(sale, buyer);

      expect(second.id).not.toBe(first.id);
      expect(await buy(buyer, sale)).toMatchObject({ status: 200, body: { orderId: second.id } });
      expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 1, available: 8 });
      expect(await report(second)).toMatchObject({ status: 201 });
      await meanwhile(sale);
      expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
      expect(await stockOf(sale)).toMatchObject({ sold: 2, reserved: 0, available: 8 });
      if (strategy === 'redis') await sale.agrees();
    });

    it('is refused under a limit of one, each time', async () => {
      const [sale, buyer] = [await newSale(1), qiang.user()];
      await buyAndPay(sale, buyer);
      await meanwhile(sale);

      expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
      expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
      expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 0, available: 9 });
    });
  });

  it('a buyer who has paid and asks ten times at once gets one new order', async () => {
    const [sale, buyer] = [await newSale(5), qiang.user()];
    await buyAndPay(sale, buyer);

    const answers = await rush(10, () => buyUntilDecided(buyer, sale));

    expect(answers.map(verdictOf)).toEqual(Array(10).fill('won'));
    expect(new Set(answers.map(({ body }) => body.orderId)).size).toBe(1);
    expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 1, available: 8 });
  });

  it.each([
    ['still open', () => {}],
    ['closed', async (sale, buyer) => expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'))],
  ])('a refund frees only what it restocks, when the paid purchase is %s', async (_, prepare) => {
    const [sale, buyer] = [await newSale(3), qiang.user()];
    const order = await buyAndPay(sale, buyer, 3);
    await prepare(sale, buyer);
    expect(await stockOf(sale)).toMatchObject({ sold: 3, reserved: 0, available: 7 });

    expect(await refund(order, { amount: 100 })).toMatchObject({ status: 201 });
    expect(await stockOf(sale)).toMatchObject({ sold: 3, reserved: 0, available: 7 });
    await qiang.expectCleanAudit();

    expect(await refund(order, { amount: 1_400, restockQuantity: 2 })).toMatchObject({ status: 201 });
    expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 0, available: 9 });
    expect(await buy(buyer, sale, { quantity: 3 })).toMatchObject(refused('limit_reached'));
    await placeOrder(sale, buyer, { quantity: 2 });
    expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 2, available: 7 });
  });

  it('a full refund without a restock leaves the limit used', async () => {
    const [sale, buyer] = [await newSale(1), qiang.user()];

    expect(await refund(await buyAndPay(sale, buyer))).toMatchObject({ status: 201 });

    expect(await buy(buyer, sale)).toMatchObject(refused('limit_reached'));
    expect(await stockOf(sale)).toMatchObject({ sold: 1, reserved: 0, available: 9 });
  });
});

describe('the count of paid units', () => {
  it('adds up over many payments', async () => {
    const sale = await qiang.createSale({ quantity: 50, perUserLimit: 2 });
    const orders = await rush(20, () => placeOrder(sale, qiang.user(), { quantity: 2 }));

    // More transactions than slots, so some must add to a slot that is in use.
    expect(tally(await rush(20, (i) => report(orders[i]), { concurrency: 1 }))).toEqual({ 201: 20 });

    expect(await stockOf(sale)).toMatchObject({ sold: 40, reserved: 0, available: 10 });
  });

  it.each([1, -1])('fails the audit when it is off by %d', async (change) => {
    const sale = await qiang.createSale({ strategy: 'database' });
    await buyAndPay(sale, qiang.user());
    const add = (units) =>
      qiang.sql('UPDATE paid_units SET units = units + ? WHERE saleId = ?', [units, sale.id]);

    await add(change);
    const { body } = await qiang.admin.get('/v1/admin/audit').finally(() => add(-change));

    expect(body).toMatchObject({
      ok: false,
      violations: [{ invariant: 'sale_sold_matches_orders', subject: sale.id }],
    });
  });
});
