import { inSeconds, unique, useQiang } from '../support';
import { buy } from '../support/steps';

const qiang = useQiang();

const idsAt = async (path) =>
  (await qiang.admin.list(`/v1/admin/${path}`)).map(({ id, userId }) => id ?? userId);

async function refundedOrder(provider, reference) {
  const sale = await qiang.createSale({ price: 980 });
  const { orderId } = (await buy(qiang.user(), sale)).body;
  await qiang.admin.post(`/v1/admin/orders/${orderId}/payments`, { provider, reference, amount: 980 });
  return (await qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`, { amount: 300 })).body;
}

describe("an operator's searches", () => {
  it('find refunds by their user and by the reference of their payment, and add up what is owed', async () => {
    const [first, second] = [await refundedOrder('bank', 'ch_1'), await refundedOrder('post', 'ch_1')];
    const other = await refundedOrder('bank', 'ch_2');
    await qiang.admin.post(`/v1/admin/refunds/${first.id}/fail`, { note: 'Card closed' });
    await qiang.admin.post(`/v1/admin/refunds/${second.id}/complete`, { reference: 're_1' });

    expect(await idsAt('refunds?paymentReference=ch_1')).toEqual([second.id, first.id]);
    expect(await idsAt(`refunds?paymentReference=ch_1&orderId=${other.orderId}`)).toEqual([]);
    expect(await idsAt('refunds?paymentReference=CH_1')).toEqual([]);
    expect(await idsAt(`refunds?userId=${other.userId}`)).toEqual([other.id]);
    expect((await qiang.admin.get('/v1/admin/refunds/owed')).body).toEqual({ count: 2, amount: 600 });
    expect((await qiang.user().get(`/v1/refunds?userId=${other.userId}`)).status).toBe(400);
  });

  it("find the actions on an order's refunds by the order", async () => {
    const { id, orderId } = await refundedOrder('bank', unique('ch'));
    await qiang.admin.post(`/v1/admin/refunds/${id}/complete`, { reference: 're_2' });
    const targets = async (query) =>
      (await qiang.admin.list(`/v1/admin/actions?${query}`)).map(({ target }) => target);
    expect(await targets(`about=${orderId}`)).toEqual([id, orderId, orderId]);
    expect(await targets(`target=${orderId}`)).toEqual([orderId, orderId]);
  });

  it('find a blocked user exactly, or by the start of the id', async () => {
    await qiang.admin.post('/v1/admin/blocklist', { userIds: ['bot', 'bot ', 'b_t', 'b\\t', 'Bot'] });
    expect(await idsAt('blocklist?userId=bot')).toEqual(['bot']);
    expect(await idsAt('blocklist?prefix=bot')).toEqual(['bot ', 'bot']);
    expect(await idsAt('blocklist?prefix=b_')).toEqual(['b_t']);
    expect(await idsAt('blocklist?prefix=b%5C')).toEqual(['b\\t']);
  });

  it('find a sale that is paused before its start', async () => {
    const sku = unique('jug');
    const create = (fields) => qiang.createSale({ sku, startsAt: inSeconds(60), ...fields });
    const [waiting, paused, closed] = [await create(), await create(), await create()];
    for (const { id } of [paused, closed]) await qiang.admin.post(`/v1/admin/sales/${id}/pause`);
    await qiang.admin.post(`/v1/admin/sales/${closed.id}/close`);
    expect(await idsAt(`sales?sku=${sku}&paused=true`)).toEqual([paused.id]);
    expect(await idsAt(`sales?sku=${sku}&status=scheduled&paused=false`)).toEqual([waiting.id]);
  });
});

describe('the error of a field', () => {
  it('has a code, and the values that a page needs to word it', async () => {
    const sale = { title: '', price: -1, endsAt: 'soon', releases: [{ quantity: 0 }], colour: 'red' };
    const { errors } = (await qiang.admin.post('/v1/admin/sales', sale)).body;
    expect(Object.fromEntries(errors.map(({ field, code, values }) => [field, [code, values]]))).toEqual({
      sku: ['required', {}],
      title: ['bad_length', { minLength: 1, maxLength: 200 }],
      price: ['amount_out_of_range', { minimum: 0, maximum: 1e12 }],
      endsAt: ['not_a_time', {}],
      'releases.0.quantity': ['out_of_range', { minimum: 1, maximum: 1e9 }],
      colour: ['unknown_field', {}],
    });
  });

  it('comes with a refund that is too large', async () => {
    const { orderId } = await refundedOrder('bank', unique('ch'));
    expect(
      (await qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`, { amount: 681 })).body,
    ).toMatchObject({
      code: 'refund_exceeds_payment',
      errors: [{ field: 'amount', code: 'more_than_left', values: { maximum: 680 } }],
    });
  });
});
