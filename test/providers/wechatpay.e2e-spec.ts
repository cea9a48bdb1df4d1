import { WechatPayStandIn } from '../servers';
import { eventually, rush } from '../support';
import { describeAdapter } from './suite';
import { useTill } from './till';

const wechatPay = new WechatPayStandIn();
const till = useTill([wechatPay]);

describe('what only WeChat Pay does', () => {
  it('needs an openid for JSAPI, and is told where to notify', async () => {
    const { order, checkout } = await till.checkOut();
    expect((await till.ask(order, { channel: 'jsapi' })).body.errors).toMatchObject([
      { field: 'openId', code: 'required' },
    ]);
    expect(wechatPay.trades.get(checkout.id).notifyUrl).toBe(
      'https://qiang.example/v1/providers/wechatpay/notifications',
    );
  });

  it('refuses a refund outright, which keeps its number for the next try', async () => {
    const { order, checkout } = await till.paid();
    const trade = wechatPay.trades.get(checkout.id);
    trade.amount++;
    const { body: refund } = await till.refund(order, { amount: 5 });
    const retry = () => till.qiang.admin.post(`/v1/admin/refunds/${refund.id}/retry`);
    await till.untilRefund(refund, { status: 'failed', givenUpAt: expect.any(String) });
    await retry();
    await till.untilRefund(refund, { givenUpAt: expect.any(String) });
    trade.amount--;
    await retry();
    await till.untilRefund(refund, { status: 'completed' });
    expect(till.refundsAt(checkout)).toMatchObject([{ number: `${refund.id}1` }]);
  });

  it('signs with its certificate or its public key, and Wechatpay-Serial says which', async () => {
    const post = ({ headers, body }) =>
      till.qiang.anonymous.post('/v1/providers/wechatpay/notifications', body, { headers });
    const { checkout } = await till.checkOut();
    wechatPay.pay(checkout);
    const requests = [1, 2].map(() => till.notificationOf(checkout).request());
    const serials = requests.map(({ headers }) => headers['wechatpay-serial']);
    expect(serials.toSorted()).toEqual([wechatPay.certificateSerial, wechatPay.keyId]);
    for (const request of requests) {
      const answers = await Promise.all(
        [...serials, 'UNKNOWN'].map((serial) =>
          post({ ...request, headers: { ...request.headers, 'wechatpay-serial': serial } }),
        ),
      );
      expect(answers.map(({ status }) => status)).toEqual([
        ...serials.map((serial) => (serial === request.headers['wechatpay-serial'] ? 200 : 400)),
        400,
      ]);
    }
  });

  it('works with certificates alone, and qiang doctor tells of one that is missing or ends soon', async () => {
    const alone = { WECHATPAY_PUBLIC_KEY: undefined, WECHATPAY_PUBLIC_KEY_ID: undefined };
    const ending = wechatPay.certificateKeys.certificate('Tenpay', `0x${wechatPay.certificateSerial}`, 3);
    wechatPay.signers = ['certificate'];
    const results = await Promise.all([
      till.doctor({ ...alone, WECHATPAY_PLATFORM_CERTIFICATES: ending }),
      till.doctor({ WECHATPAY_PLATFORM_CERTIFICATES: undefined }),
    ]);
    wechatPay.signers = ['key', 'certificate'];
    expect(results).toEqual([
      { code: 0, text: expect.stringContaining('is valid only until') },
      { code: 1, text: expect.stringContaining('Add its certificate') },
    ]);
  });

  it('gives a mobile app and a mini program their own ids', async () => {
    const parametersFor = async (channel) =>
      (await till.ask(await till.order(), { channel, openId: 'oBuyer' })).body.appParameters;
    expect(await parametersFor('app')).toMatchObject({ appid: wechatPay.mobileAppId });
    expect(await parametersFor('miniprogram')).toMatchObject({ appId: wechatPay.miniprogramAppId });
  });

  it('takes 127 bytes of a title, which is cut between whole characters', async () => {
    const { checkout } = await till.checkOut({ title: 'ที่'.repeat(20) });
    expect(wechatPay.trades.get(checkout.id).subject).toBe('ที่'.repeat(14));
  });

  it("wants one payment's refunds a minute apart", async () => {
    const { order, checkout } = await till.paid();
    const { limited } = wechatPay;
    const refunds = await rush(2, async () => (await till.refund(order, { amount: 100 })).body);
    const waiting =
      'SELECT id FROM provider_tasks WHERE id IN (?) AND dueAt > UTC_TIMESTAMP() + INTERVAL 40 SECOND';
    await eventually(
      async () =>
        (await till.qiang.sql(waiting, [refunds.map(({ id }) => id)])).length === 1 &&
        till.refundsAt(checkout).length === 1,
    );

    till.refundsAt(checkout)[0].details.createdAt -= 60_000;
    await till.qiang.sql('UPDATE refunds SET sentAt = sentAt - INTERVAL 1 MINUTE WHERE orderId = ?', [
      order.id,
    ]);
    for (const refund of refunds) await till.untilRefund(refund, { status: 'completed' });
    expect(wechatPay.limited).toBe(limited);
  });

  it('takes only six failing refunds a second', async () => {
    const paid = await rush(15, () => till.paid());
    await eventually(
      async () => (await rush(15, (index) => till.paymentsOf(paid[index].order))).flat().length === 15,
    );
    const [before, startMs] = [wechatPay.calls.refund, Date.now()];
    wechatPay.refundFate = 'refuse';
    const refunds = await rush(15, async (index) => (await till.refund(paid[index].order)).body);
    await eventually(() => wechatPay.calls.refund >= before + 15);
    wechatPay.refundFate = 'succeed';
    // After a stall, calls that left apart arrive together and get 429s. But none can make them end sooner.
    expect(Date.now() - startMs).toBeGreaterThan((14 * 1_000) / 6);
    for (const refund of refunds) await till.untilRefund(refund, { status: 'completed' });
  });

  it('has an older layout of its bill', async () => {
    const { order, trade } = await till.paid();
    till.refundByHand(trade, 700);
    wechatPay.hasOlderBill = true;
    expect(await till.differences().finally(() => (wechatPay.hasOlderBill = false))).toEqual([]);
    expect((await till.read(`orders/${order.id}`)).refundedAmount).toBe(700);
  });

  it('leaves a refund abnormal, which gets no second attempt', async () => {
    const { order, checkout } = await till.paid();
    wechatPay.refundFate = 'hang';
    const { body: refund } = await till.refund(order);
    const made = await eventually(() => till.refundsAt(checkout)[0] ?? false);
    wechatPay.endRefund(made, 'abnormal');
    await till.soon(async () => JSON.stringify(await till.read('providers')).includes('ABNORMAL'));
    wechatPay.endRefund(made, 'succeeded');
    await till.untilRefund(refund, { status: 'completed' });
    expect(till.refundsAt(checkout)).toEqual([made]);
  });
});

describeAdapter(wechatPay, till);
