import { MissingRefundSteps1799400000101 } from '../../migrations/1799400000101-missing-refund-steps';
import { rush, tally, unique, useQiang } from '../support';
import { buy, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ audited: true });
const { cancel, expectEvents, pay, placeOrder, read, refund, report, stockOf } = stepsOf(qiang);

async function paidOrder(fields = {}, body?) {
  const sale = await qiang.createSale(fields);
  const order = await placeOrder(sale, qiang.user(), body);
  await report(order);
  return { sale, order };
}

describe('a refund through a provider', () => {
  async function newRefund(body?) {
    const { order } = await paidOrder();
    const { body: made } = await refund(order, body);
    const tell = (verb, news) => qiang.admin.post(`/v1/admin/refunds/${made.id}/${verb}`, news);
    return {
      order,
      made,
      complete: (reference) => tell('complete', { reference }),
      fail: (note, reference?) => tell('fail', { note, reference }),
      owed: async () => (await read(`orders/${order.id}`)).owedAmount,
    };
  }

  it('is mended by a migration if 0.1.0 changed it without a step', async () => {
    const [unrecorded, revived, sound] = await Promise.all([newRefund(), newRefund(), newRefund()]);
    for (const { complete, fail } of [revived, sound]) {
      await complete('re_1');
      await fail('Card closed', 're_1');
    }
    await sound.complete('re_2');
    const change = ({ made }, values) => qiang.sql('UPDATE refunds SET ? WHERE id = ?', [values, made.id]);
    await change(unrecorded, { status: 'failed', note: 'No such card' });
    await change(revived, { status: 'completed', reference: 're_1', completedAt: new Date() });

    await new MissingRefundSteps1799400000101().up({ query: (text, values) => qiang.sql(text, values) });

    const after = ({ made }) => read(`refunds/${made.id}`);
    expect((await after(unrecorded)).steps).toEqual([
      { status: 'failed', reference: null, note: 'No such card', at: null },
    ]);
    expect(await after(revived)).toMatchObject({ status: 'failed', reference: null, steps: [{}, {}] });
    expect(await after(sound)).toMatchObject({ status: 'completed', reference: 're_2', steps: [{}, {}, {}] });
  });

  it.concurrent('is owed again when the completion that paid it fails', async () => {
    const { order, made, complete, fail, owed } = await newRefund();
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'refunded', owedAmount: 500 });
    await complete('re_1');
    expect(await owed()).toBe(0);

    expect(await fail('Card closed')).toMatchObject(refused('invalid_state'));
    expect(await fail('Card closed', 're_0')).toMatchObject(refused('invalid_state'));
    expect(await fail('Card closed', 're_1')).toMatchObject({
      status: 200,
      body: { status: 'failed', reference: null, completedAt: null },
    });

    expect(await owed()).toBe(500);
    expect(await qiang.user(order.userId).list('/v1/orders')).toMatchObject([{ owedAmount: 500 }]);
    expect(await complete('re_2')).toMatchObject({ body: { status: 'completed', reference: 're_2' } });
    await expectEvents(made, ['refund.created', 'refund.completed', 'refund.failed', 'refund.completed']);
  });

  it.concurrent('keeps each step, and its own note', async () => {
    const { made, complete, fail } = await newRefund({ note: 'Chipped' });
    await fail('No funds');
    await complete('re_1');
    await fail('Card closed', 're_1');

    const at = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(await read(`refunds/${made.id}`)).toMatchObject({
      note: 'Chipped',
      steps: [
        { status: 'failed', note: 'No funds', reference: null, at },
        { status: 'completed', note: null, reference: 're_1', at },
        { status: 'failed', note: 'Card closed', reference: 're_1', at },
      ],
    });
  });

  it.concurrent('is not changed by the repeat of any earlier step', async () => {
    const { made, complete, fail } = await newRefund();
    const steps = [
      () => fail('No funds'),
      () => complete('re_1'),
      () => fail('Closed', 're_1'),
      () => complete('re_2'),
    ];

    for (const [index, step] of steps.entries()) {
      const { body } = await step();
      expect(body.steps).toHaveLength(index + 1);
      for (const repeat of await rush(index + 1, (i) => steps[i]()))
        expect(repeat).toMatchObject({ status: 200, body });
    }

    expect(await read(`refunds/${made.id}`)).toMatchObject({ status: 'completed', reference: 're_2' });
  });

  it.concurrent('says with which reference it was already paid', async () => {
    const { complete } = await newRefund();

    const answers = await rush(6, (i) => complete(`re_${i}`));

    expect(tally(answers)).toEqual({ 200: 1, refund_already_paid: 5 });
    const { reference } = answers.find(({ status }) => status === 200).body;
    for (const { body } of answers) expect(body.reference).toBe(reference);
  });

  it.concurrent('stays owed when the news of a failure overtakes that of its completion', async () => {
    const { complete, fail, owed } = await newRefund({ amount: 120 });
    await fail('Card closed', 're_1');

    expect(await complete('re_1')).toMatchObject(refused('invalid_state'));
    expect(await owed()).toBe(120);
  });
});

it.concurrent('a refund to a wallet is never owed, and cannot fail', async () => {
  const order = await placeOrder(await qiang.createSale());
  await qiang.deposit(order.userId, 500);
  await pay(order);
  const { body: made } = await refund(order);

  const failure = await qiang.admin.post(`/v1/admin/refunds/${made.id}/fail`, { note: 'No' });

  expect(failure).toMatchObject(refused('invalid_state'));
  expect(await read(`orders/${order.id}`)).toMatchObject({ refundedAmount: 500, owedAmount: 0 });
});

describe.each(['redis', 'database'])('a restock in a %s sale', (strategy) => {
  const restock = (order, quantity, options?) =>
    qiang.admin.post(`/v1/admin/orders/${order.id}/restocks`, { quantity }, options);
  const threeUnits = () => paidOrder({ strategy, quantity: 3, perUserLimit: 3 }, { quantity: 3 });

  it.concurrent('brings units and the limit back after a full refund, once for one key', async () => {
    const { sale, order } = await threeUnits();
    await refund(order);
    const key = unique('key');

    const answers = await rush(5, () => restock(order, 2, { key }));

    expect(tally(answers)).toEqual({ 201: 1, 200: 4 });
    for (const { body } of answers) expect(body).toEqual(answers[0].body);
    expect(await restock(order, 1, { key })).toMatchObject(refused('idempotency_key_reused'));
    expect(await restock(order, 1, { key: null })).toMatchObject(refused('idempotency_key_required'));
    expect(await read(`orders/${order.id}`)).toMatchObject({ status: 'refunded', restockedQuantity: 2 });
    expect(await stockOf(sale)).toMatchObject({ sold: 1, available: 2 });
    expect(await buy(qiang.user(order.userId), sale, { quantity: 2 })).toMatchObject({ status: 201 });
    await expectEvents(answers[0].body, ['restock.created']);
  });

  it.concurrent('never brings back more than was bought, with refunds racing it', async () => {
    const { sale, order } = await threeUnits();

    const answers = await rush(8, (i) =>
      i % 2 ? restock(order, 1) : refund(order, { amount: 1, restockQuantity: 1 }),
    );

    expect(tally(answers)).toEqual({ 201: 3, invalid_state: 5 });
    expect(await stockOf(sale)).toMatchObject({ sold: 0, available: 3 });
  });

  it.concurrent('needs an order that was paid', async () => {
    const order = await placeOrder(await qiang.createSale({ strategy }));

    expect(await restock(order, 1)).toMatchObject(refused('invalid_state'));
    await cancel(order);
    expect(await restock(order, 1)).toMatchObject(refused('invalid_state'));
    expect(await restock({ id: 'nosuchorder' }, 1)).toMatchObject(refused('not_found'));
  });
});
