import { parse } from 'csv-parse/sync';
import { DateTime } from 'luxon';
import { CASH_ENV, cashOf } from '../payouts/suite';
import { useTill } from '../providers/till';
import { AlipayStandIn, StripeStandIn, WechatPayStandIn } from '../servers';
import { eventually, sum, unique } from '../support';

const standIns = [new StripeStandIn(), new WechatPayStandIn(), new AlipayStandIn()];
const [stripe, wechatpay, alipay] = standIns;
stripe.callsPerSecond = 1_000;
const till = useTill(standIns, { env: { ...CASH_ENV, STRIPE_RATE: '200' } });
const { qiang } = till;

const NOTHING = { taken: 0, refunded: 0, disputed: 0, toppedUp: 0, paidOut: 0 };

const moneyOf = (query) => till.read(`money?${new URLSearchParams(query)}`);
const check = (provider, day) => qiang.admin.post(`/v1/admin/providers/${provider}/statements`, { day });
const exported = async (query) =>
  parse((await qiang.admin.get(`/v1/admin/exports/money?${new URLSearchParams(query)}`)).text, {
    columns: true,
    bom: true,
  });

async function paidAt(standIn, price) {
  const order = await till.order({ price });
  const { body: checkout } = await till.ask(order, { provider: standIn.name });
  standIn.pay(checkout);
  await cashOf(till, standIn).deliverAll();
  return { order, trade: standIn.trades.get(checkout.id) };
}

it('puts each payment and refund on its day in any time zone', async () => {
  const [order, provider] = [await till.order(), `=${unique('bank')}`];
  // The first and the last millisecond of days of 23 and 25 hours in Paris, and of a day in Kathmandu.
  const midnights = ['03-29T23:00', '03-30T22:00', '03-30T18:15', '10-25T22:00', '10-26T23:00'];
  const moves = midnights
    .flatMap((time) => [-1, 0].map((ms) => new Date(Date.parse(`2025-${time}Z`) + ms)))
    .map((at, place) => ({ at, amount: 2 ** (place + 29) + 1 }));
  for (const { at, amount } of moves) {
    const { body } = await till.report(order, { provider, reference: unique('ch'), amount, paidAt: at });
    await qiang.admin.post(`/v1/admin/refunds/${body.refundId}/complete`, { reference: unique('re') });
    await qiang.sql('UPDATE refunds SET completedAt = ? + INTERVAL 1 HOUR WHERE id = ?', [
      at.toISOString().slice(0, -1),
      body.refundId,
    ]);
  }

  for (const timeZone of ['Europe/Paris', 'Asia/Kathmandu', 'UTC', '-03:30'])
    for (const [firstDay, lastDay] of [
      ['2025-03-30', '2025-03-30'],
      ['2025-01-01', '2025-04-02'],
      ['2025-10-25', '2025-10-27'],
    ]) {
      const dayOf = (ms) => DateTime.fromMillis(ms, { zone: timeZone.replace(/^-/, 'UTC-') }).toISODate();
      const expected = new Map();
      for (const { at, amount } of moves)
        for (const [figure, day] of Object.entries({ taken: dayOf(+at), refunded: dayOf(+at + 3_600_000) })) {
          if (day < firstDay || day > lastDay) continue;
          const row = expected.get(day) ?? { day, provider, handledBy: 'host', ...NOTHING, statement: null };
          expected.set(day, { ...row, [figure]: row[figure] + amount });
        }
      const { days, total } = await moneyOf({ timeZone, firstDay, lastDay });
      expect(days).toEqual([...expected.keys()].sort().map((day) => expected.get(day)));
      expect([total.taken > 0, total.taken]).toEqual([true, sum(days.map(({ taken }) => taken))]);
    }

  expect(await exported({ timeZone: '+05:45', firstDay: '2025-03-31', lastDay: '2025-03-31' })).toMatchObject(
    [
      {
        day: '2025-03-31',
        provider: `'${provider}`,
        taken: '236223201.31',
        statement: '',
        takenByProvider: '',
      },
    ],
  );
});

it('counts every kind of money once, as the providers do, and an erasure changes nothing', async () => {
  // It is about noon there, so that all of this happens on one day.
  const hours = 12 - DateTime.utc().hour;
  const query = { timeZone: `${hours < 0 ? '' : '+'}${hours}` };
  const today = async () => {
    const { days, lastDay } = await moneyOf(query);
    return days.filter(({ day }) => day === lastDay);
  };
  const [leavers, sales] = [[], []];
  await Promise.all(
    standIns.map(async (standIn) => {
      const cash = cashOf(till, standIn);
      const { order, trade } = await paidAt(standIn, 10_000);
      await till.untilRefund((await till.refund(order, { amount: 100 })).body, { status: 'completed' });
      const [topUp, other] = [await cash.toppedUp(), await cash.toppedUp()];
      await cash.until('payouts', (await cash.refund(topUp)).body, { status: 'completed' });
      standIn.refundByHand(other.trade, 30);
      const payout = await cash.until('payouts', await cash.payout(700), { status: 'completed' });
      if (standIn === stripe) {
        stripe.closeDispute(stripe.openDispute(trade), 'won');
        stripe.openDispute(other.trade);
      }
      await cash.deliverAll();
      leavers.push(order.userId, topUp.userId, payout.userId);
      sales.push(order.saleId);
    }),
  );
  const fromWallet = await till.order({ price: 500 });
  await qiang.deposit(fromWallet.userId, 500);
  await till.pay(fromWallet);
  await till.refund(fromWallet, { amount: 5 });
  const reported = await till.order({ price: 40 });
  await till.report(reported);
  await till.report(reported);
  await till.refund(reported);

  const each = { taken: 10_000, refunded: 2_130, disputed: 0, toppedUp: 4_000, paidOut: 700 };
  const rowsWith = (statementOf) =>
    [
      { provider: 'alipay', handledBy: 'qiang', amounts: each },
      { provider: 'stripe', handledBy: 'host', amounts: { ...NOTHING, taken: 40 } },
      { provider: 'stripe', handledBy: 'qiang', amounts: { ...each, disputed: 12_000 } },
      { provider: 'wallet', handledBy: 'wallet', amounts: { ...NOTHING, taken: 500, refunded: 5 } },
      { provider: 'wechatpay', handledBy: 'qiang', amounts: each },
    ].map(({ amounts, ...row }) => ({
      ...row,
      ...amounts,
      statement: row.handledBy === 'qiang' ? statementOf(amounts) : null,
    }));
  expect(await today()).toMatchObject(rowsWith(() => ({ status: 'unchecked', amounts: null })));
  const [{ day }] = await today();
  const oneDay = { ...query, firstDay: day, lastDay: day };
  expect((await moneyOf(oneDay)).total).toMatchObject({ taken: 30_040, toppedUp: 12_000, paidOut: 2_100 });

  // A provider's new day may begin at any moment.
  const asked = new Set();
  await eventually(
    async () => {
      for (const { name } of standIns)
        for (const days of [0, 1]) {
          const zone = name === 'stripe' ? 'UTC' : 'UTC+8';
          const itsDay = DateTime.now().setZone(zone).minus({ days }).toISODate();
          if (!asked.has(name + itsDay)) await check(name, itsDay);
          asked.add(name + itsDay);
        }
      expect(await today()).toMatchObject(
        rowsWith((amounts) => ({ status: 'provisional', amounts, differenceCount: 0 })),
      );
    },
    { timeoutMs: 40_000 },
  );
  expect((await exported(oneDay))[0]).toMatchObject({ refunded: '21.30', refundedByProvider: '21.30' });

  for (const id of sales) await qiang.admin.post(`/v1/admin/sales/${id}/close`);
  for (const userId of leavers)
    await eventually(async () =>
      expect((await qiang.admin.post(`/v1/admin/users/${userId}/erasure`)).status).toBeLessThan(300),
    );
  expect(await today()).toMatchObject(rowsWith(() => ({})));
});

it("cuts a day in another zone out of Beijing's, and shows only real differences", async () => {
  const midnight = DateTime.now().setZone('UTC+8').minus({ days: 10 }).startOf('day');
  const [before, after] = [midnight.minus({ days: 1 }).toISODate(), midnight.toISODate()];
  let last;
  for (const standIn of [alipay, wechatpay])
    for (const [price, minutes] of [
      [300, -10],
      [400, 10],
    ]) {
      const { order, trade } = await paidAt(standIn, price);
      const at = midnight.plus({ minutes }).toUTC();
      trade.paidAt = at.toMillis();
      await qiang.sql('UPDATE payments SET paidAt = ? WHERE orderId = ?', [
        at.toSQL({ includeOffset: false }),
        order.id,
      ]);
      last = { order, trade };
    }
  // WeChat Pay's bill counts a refund on the day when it was asked for, though it is still on its way.
  wechatpay.refundFate = 'hang';
  await till.refund(last.order, { amount: 9 });
  await eventually(() => last.trade.refunds.length === 1);
  last.trade.refunds[0].details.createdAt = last.trade.paidAt;
  const number = `${(await till.order()).id}9`;
  wechatpay.addStrayPayment({ number, amount: 55 });
  wechatpay.trades.get(number).paidAt = midnight.plus({ hours: 9 }).toMillis();

  const seen = async (timeZone) =>
    (await moneyOf({ timeZone, firstDay: before, lastDay: after })).days.map(
      ({ day, provider, taken, statement: { status, amounts, differenceCount } }) =>
        [day, provider, taken, status, amounts?.taken, differenceCount].join(),
    );
  const checkBoth = (day) => Promise.all([check('alipay', day), check('wechatpay', day)]);
  await checkBoth(before);
  await eventually(async () =>
    expect(await seen('Asia/Shanghai')).toEqual([
      `${before},alipay,300,final,300,0`,
      `${before},wechatpay,300,final,300,0`,
      `${after},alipay,400,unchecked,,0`,
      `${after},wechatpay,400,unchecked,,0`,
    ]),
  );
  expect(await seen('UTC')).toEqual([
    `${before},alipay,700,unchecked,,0`,
    `${before},wechatpay,700,unchecked,,0`,
  ]);

  await checkBoth(after);
  await checkBoth(midnight.plus({ days: 1 }).toISODate());
  await eventually(async () =>
    expect(await seen('UTC')).toEqual([
      `${before},alipay,700,final,700,0`,
      `${before},wechatpay,700,final,700,0`,
      `${after},wechatpay,0,final,55,1`,
    ]),
  );
  expect((await moneyOf({ firstDay: before, lastDay: before })).days[1]).toMatchObject({
    refunded: 0,
    statement: { amounts: { refunded: 9 } },
  });
});

it.each([
  ['firstDay=2030-01-01&lastDay=2030-04-03', 'lastDay', 'bad_period'],
  ['firstDay=2030-01-02&lastDay=2030-01-01', 'lastDay', 'bad_period'],
  ['firstDay=2030-02-30', 'firstDay', 'not_a_day'],
  ['timeZone=CST', 'timeZone', 'not_a_time_zone'],
  ['timeZone=%2B05:07', 'timeZone', 'not_a_time_zone'],
])('refuses %s', async (query, field, code) => {
  for (const path of ['money', 'exports/money'])
    expect(await qiang.admin.get(`/v1/admin/${path}?${query}`)).toMatchObject({
      status: 400,
      body: { errors: [{ field, code }] },
    });
});
