import { AlipayStandIn } from '../servers';
import { eventually } from '../support';
import { describeAdapter } from './suite';
import { useTill } from './till';

const alipay = new AlipayStandIn();
const till = useTill([alipay], { ownRedis: true });

describe('what only Alipay does', () => {
  it('cannot close a page that nobody has opened, so Qiang goes on asking', async () => {
    const order = await till.order();
    const { body: checkout } = await till.ask(order);
    expect((await till.adjust(order, { adjustment: 1200 })).status).toBe(200);
    expect(alipay.pay(checkout).amount).toBe(1990);
    await till.soon(async () =>
      expect(await till.refundsOf(order)).toMatchObject([
        { cause: 'wrong_amount', amount: 1990, status: 'completed' },
      ]),
    );
  });

  it.each([
    ['its notification', () => till.deliverAll()],
    ['the daily check', () => till.differences()],
  ])("gives the trade's number to a refund that has none, which Qiang records from %s", async (_, learn) => {
    const { order, checkout, trade } = await till.paid();
    alipay.endRefund(alipay.addRefund(trade, checkout.id, 1990), 'succeeded');
    await learn();
    expect(await till.read(`orders/${order.id}`)).toMatchObject({ status: 'refunded', refundedAmount: 1990 });
  });

  it.each([
    'TRADE_HAS_CLOSE',
    'BUYER_NOT_EXIST',
    'NOT_ALLOW_PARTIAL_REFUND',
    'ONLINE_TRADE_VOUCHER_NOT_ALLOW_REFUND',
    'REFUND_FEE_ERROR',
  ])('refuses a refund for good with %s, and Qiang leaves it to an operator', async (code) => {
    const { order } = await till.paid();
    alipay.refundRefusal = `ACQ.${code}`;
    const { body: refund } = await till.refund(order);
    await till
      .untilRefund(refund, { note: `ACQ.${code}`, givenUpAt: expect.any(String) })
      .finally(() => (alipay.refundRefusal = undefined));
  });

  it('has two public keys, and qiang doctor tells which is wrong. A private key may be PKCS #1', async () => {
    const pkcs1 = alipay.merchantKeys.keys.privateKey
      .export({ type: 'pkcs1', format: 'der' })
      .toString('base64');
    expect(
      await Promise.all([
        till.doctor({ ALIPAY_PRIVATE_KEY: pkcs1 }),
        till.doctor({ ALIPAY_PUBLIC_KEY: alipay.merchantKeys.publicPem }),
        till.doctor({ ALIPAY_PUBLIC_KEY: new AlipayStandIn().keys.publicPem }),
      ]),
    ).toMatchObject([
      { code: 0 },
      { code: 1, text: expect.stringContaining("not your application's own") },
      { code: 1, text: expect.stringContaining('does not match ALIPAY_PUBLIC_KEY') },
    ]);
  });
});

describe('in certificate mode', () => {
  const certified = new AlipayStandIn({ hasCertificates: true });
  const own = useTill([certified]);

  it.each(certified.channels)('a payment by %s is taken and paid back', async (channel) => {
    const order = await own.order();
    certified.pay((await own.ask(order, { channel })).body);
    expect(await own.deliverAll()).toMatchObject([{ acknowledged: true }, { acknowledged: true }]);
    await own.untilRefund((await own.refund(order)).body, { status: 'completed' });
    expect(certified.badSignatures).toBe(0);
  });
});

it.each([
  ['bytes', `subject=${'x'.repeat(40_000)}`],
  ['fields', 'a&'.repeat(300)],
])('a notification of too many %s is refused unread', async (_, body) => {
  expect((await till.qiang.anonymous.post('/v1/providers/alipay/notifications', body)).body).toMatchObject({
    code: 'bad_notification',
    detail: 'It is too long.',
  });
});

it('a due order is asked about while Redis is away', async () => {
  const { order, checkout } = await till.checkOut();
  alipay.pay(checkout);
  await till.qiang.redisServer.kill();
  await till.fallDue(order);
  await till.untilStatus(`orders/${order.id}`, 'paid').finally(() => till.qiang.redisServer.start());
  await eventually(async () => (await till.qiang.anonymous.get('/health/ready')).body.redis === 'up');
});

describeAdapter(alipay, till);
