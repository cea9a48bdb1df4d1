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
