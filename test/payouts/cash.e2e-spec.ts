import { useTill } from '../providers/till';
import { AlipayStandIn, StripeStandIn, WechatPayStandIn } from '../servers';
import { eventually, rush, tally, unique } from '../support';
import { refused } from '../support/steps';
import { CASH_CASES } from './audit-cases';
import { CASH_ENV, cashOf, describeCash } from './suite';

const standIns = [new StripeStandIn(), new WechatPayStandIn(), new AlipayStandIn()];
const [stripe, wechatpay, alipay] = standIns;
stripe.callsPerSecond = 1_000;
const till = useTill(standIns, { env: { ...CASH_ENV, STRIPE_RATE: '200' } });
const { qiang } = till;
const cash = cashOf(till, stripe);

for (const standIn of standIns) describeCash(till, standIn);

describe('a transfer at WeChat Pay', () => {
  it('gives only its user the means to confirm it, also after a lost answer', async () => {
    const wechat = cashOf(till, wechatpay);
    wechatpay.payoutFate = 'hang';
    wechat.fail('payout', 'lost');
    const payout = await wechat.payout();
    await wechat.until('payouts', payout, { status: 'awaiting_user', appParameters: null });
    const [transfer] = wechat.transfersOf(payout);
    expect(await wechat.decide(payout, 'reject')).toMatchObject(refused('invalid_state'));
    expect(await qiang.user().get(`/v1/wallet/payouts/${payout.id}`)).toMatchObject(refused('not_found'));
    const { mchid: mchId, appid: appId } = wechatpay.merchant;
    const { body } = await qiang.user(payout.userId).get(`/v1/wallet/payouts/${payout.id}`);
    expect(body.appParameters).toEqual({ mchId, appId, package: `package-${transfer.reference}` });
    wechatpay.endPayout(transfer, 'succeeded');
    await wechat.deliverAll();
    await till.expectEvents(payout, ['payout.created', 'payout.awaiting_user', 'payout.completed']);
  });

  it('fails when it is refused after a 429, which moved nothing', async () => {
    const wechat = cashOf(till, wechatpay);
    wechatpay.payoutFate = 'refuse';
    wechat.fail('payout', '429');
    await wechat.until('payouts', await wechat.payout(), { status: 'failed', reason: 'PARAM_ERROR' });
  });

  it("keeps to the least amount, and needs the payee's name for a large one", async () => {
    const userId = await cashOf(till, wechatpay).payee(200_000);
    expect((await cash.ask(userId, 9)).body.errors).toMatchObject([
      { field: 'amount', values: { minimum: 10 } },
    ]);
    expect(await cash.ask(userId, 200_000)).toMatchObject(refused('payee_required'));
  });
});

describe('a dispute of a top-up', () => {
  it.each([
    ['won', { balance: 2500, held: 0, withdrawable: 1000 }],
    ['lost', { balance: 500, held: 0, withdrawable: 500 }],
  ])('holds that much of the wallet until it is %s', async (outcome, after) => {
    const topUp = await cash.toppedUp(await cash.payee(1000));
    await cash.spend(topUp, 500);
    const dispute = stripe.openDispute(topUp.trade);
    await cash.deliverAll();
    expect(await cash.walletOf(topUp)).toMatchObject({ balance: 2500, held: 2000, withdrawable: 500 });
    expect(await cash.ask(topUp.userId, 501)).toMatchObject(refused('not_withdrawable'));
    expect(await cash.refund(topUp)).toMatchObject(refused('payment_disputed'));
    stripe.closeDispute(dispute, outcome);
    await cash.deliverAll();
    expect(await cash.walletOf(topUp)).toMatchObject(after);
  });
});

describe('money that came by card', () => {
  it('never goes back to another card', async () => {
    const first = await cash.toppedUp();
    await cash.spend(first, 1800);
    const second = await cash.toppedUp(first.userId);
    expect((await cash.refund(first)).body.amount).toBe(200);
    expect((await cash.refund(second)).body.amount).toBe(2000);
  });

  it('holds a payout that is not sent while the wallet cannot cover its dispute', async () => {
    const payout = await cash.payout(400_000);
    const topUp = await cash.toppedUp(payout.userId);
    await cash.spend(topUp, 2000);
    stripe.openDispute(topUp.trade);
    await cash.deliverAll();
    await cash.decide(payout, 'approve');
    await cash.until('payouts', payout, { status: 'pending', reason: 'disputed' });
    expect((await cash.decide(payout, 'reject')).body.status).toBe('failed');
  });
});

describe('payees', () => {
  it('gives an account to one user, in a race and in any spelling', async () => {
    const name = unique('Li');
    const set = (index) =>
      cash.setPayee(unique('payee'), {
        provider: 'alipay',
        name,
        account: `${index % 2 ? name : name.toUpperCase()}@shop.example`,
      });
    const answers = await rush(8, set);
    expect(tally(answers)).toEqual({ 200: 1, account_taken: 7 });
    await qiang.admin.delete(
      `/v1/admin/wallets/${answers.find(({ status }) => status === 200).body.userId}/payee`,
    );
    expect(await set(0)).toMatchObject({ status: 200 });
  });

  it('refuses what the provider would, and a user who names their own', async () => {
    const userId = unique('payee');
    const fieldOf = async (fields) => (await cash.setPayee(userId, fields)).body.errors[0].field;
    expect(await fieldOf({ account: alipay.newAccount() })).toBe('account');
    expect(await fieldOf({ provider: 'alipay', account: '13800000000' })).toBe('name');
    expect(await fieldOf({ provider: 'bank' })).toBe('provider');
    const own = await qiang
      .user(userId)
      .put(`/v1/admin/wallets/${userId}/payee`, { provider: 'stripe', account: 'acct_1' });
    expect([401, 403]).toContain(own.status);
    await qiang.deposit(userId, 100);
    expect(await cash.ask(userId, 100)).toMatchObject(refused('payee_required'));
    expect((await qiang.user(userId).get('/v1/wallet/options')).body).toEqual({
      canTopUp: true,
      payoutProvider: null,
    });
  });
});

describe('the limits on payouts', () => {
  it('takes the money once for a key, and never more than may be withdrawn', async () => {
    const { userId } = await cash.toppedUp(await cash.payee(1000));
    const key = unique('key');
    expect(tally(await rush(4, () => cash.ask(userId, 100, { key })))).toEqual({ 200: 3, 201: 1 });
    expect(tally(await rush(6, () => cash.ask(userId, 400)))).toEqual({ 201: 2, not_withdrawable: 4 });
    expect(await qiang.balance(userId)).toBe(2100);
  });

  it('keeps to the daily limit in a race, and a large payout waits for an operator', async () => {
    const userId = await cash.payee(2_000_000);
    const answers = await rush(4, () => cash.ask(userId, 400_000));
    expect(tally(answers)).toEqual({ 201: 2, limit_reached: 2 });
    const [good, bad] = await qiang.admin.list(`/v1/admin/payouts?status=in_review&userId=${userId}`);
    expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_payouts_in_review 2$/m);
    expect(tally(await rush(2, () => cash.decide(bad, 'reject')))).toEqual({ 200: 1, invalid_state: 1 });
    expect(cash.transfersOf(good)).toEqual([]);
    await cash.decide(good, 'approve');
    await cash.until('payouts', good, { status: 'completed' });
    expect(await qiang.balance(userId)).toBe(1_600_000);
    expect(await cash.ask(userId, 600_001)).toMatchObject(refused('limit_reached'));
    expect((await cash.ask(userId, 300_000)).body.status).toBe('pending');
    expect((await cash.ask(userId, 1)).body.status).toBe('in_review');
  });

  it("refuses a blocked user's payouts, and holds those that are not sent", async () => {
    const payout = await cash.payout(400_000);
    const block = `/v1/admin/blocklist/${payout.userId}`;
    await qiang.admin.put(block);
    expect(await cash.ask(payout.userId, 100)).toMatchObject({ status: 403, body: { code: 'blocked' } });
    await cash.decide(payout, 'approve');
    await cash.until('payouts', payout, { status: 'pending', reason: 'blocked' });
    expect(cash.transfersOf(payout)).toEqual([]);
    await qiang.admin.delete(block);
    await cash.until('payouts', payout, { status: 'completed', reason: null });
  });

  it('returns the money of a rejected payout once its unanswered request counts as lost, and takes it again if that arrives', async () => {
    stripe.meddle = (operation) => (operation === 'payout' ? '500' : undefined);
    const before = stripe.calls.payout;
    const payout = await cash.payout();
    await till.soon(() => stripe.calls.payout > before);
    expect((await cash.decide(payout, 'reject')).body).toMatchObject({
      status: 'pending',
      reason: 'rejected',
    });
    expect(await cash.decide(payout, 'approve')).toMatchObject(refused('invalid_state'));
    await qiang.sql('UPDATE payouts SET sentAt = sentAt - INTERVAL 1 HOUR WHERE id = ?', [payout.id]);
    await till.hasten(payout);
    await cash.until('payouts', payout, { status: 'failed', reason: 'rejected' });
    expect(await qiang.balance(payout.userId)).toBe(1000);

    stripe.addPayout({ number: payout.number, amount: 1000 });
    await till.hasten(payout);
    await cash.until('payouts', payout, { status: 'completed' });
    expect(await qiang.balance(payout.userId)).toBe(0);
  });
});

describe('what is kept', () => {
  it("shows a payee's account and name only in their data, and erases both", async () => {
    const payee = { account: stripe.newAccount(), name: unique('Holder') };
    const payout = await cash.payout(400_000, payee);
    const user = `/v1/admin/users/${payout.userId}`;
    const secrets = new RegExp(`${payee.account}|${payee.name}`);
    expect((await qiang.admin.post(`${user}/erasure`)).body.reasons).toEqual(['money_owed']);
    await cash.decide(payout, 'approve');
    await cash.until('payouts', payout, { status: 'completed' });
    const data = (await qiang.admin.get(`${user}/data`)).text;
    for (const secret of Object.values(payee)) expect(data).toContain(secret);
    const exported = (await qiang.admin.get('/v1/admin/exports/payouts')).text;
    expect(exported).toMatch(
      new RegExp(`${payout.id},.*,${payout.userId},stripe,${payout.number},tr_\\w+,4000.00,CNY,completed`),
    );
    const copies = [await qiang.sql('SELECT * FROM actions'), await qiang.sql('SELECT payload FROM events')];
    expect(JSON.stringify([copies, qiang.logs, exported])).not.toMatch(secrets);

    expect([200, 202]).toContain((await qiang.admin.post(`${user}/erasure`)).status);
    for (const table of ['payees', 'payouts', 'provider_tasks'])
      await eventually(async () =>
        expect(JSON.stringify(await qiang.sql(`SELECT * FROM ${table}`))).not.toMatch(
          new RegExp(`${secrets.source}|${payout.userId}\\b`),
        ),
      );
    expect(await cash.setPayee(unique('payee'), payee)).toMatchObject({ status: 200 });
  });

  it('exports top-ups, and erases nobody who has an open one', async () => {
    const { id, userId } = await cash.topUp();
    expect((await qiang.admin.post(`/v1/admin/users/${userId}/erasure`)).body.reasons).toEqual([
      'open_order',
    ]);
    expect((await qiang.admin.get('/v1/admin/exports/top-ups')).text).toMatch(
      new RegExp(`${id},.*,20.00,CNY,open`),
    );
  });
});

describe('the audit', () => {
  const rows = {};
  beforeAll(async () => {
    const [topUp, oldTopUp] = [await cash.toppedUp(), await cash.toppedUp()];
    const { body: refund } = await cash.refund(topUp, { amount: 100 });
    await cash.until('payouts', refund, { status: 'completed' });
    await qiang.sql('DELETE FROM provider_tasks WHERE id = ?', [oldTopUp.id]);
    Object.assign(rows, { topUp, oldTopUp, refund, payout: await cash.payout(400_000) });
  });

  it.each(Object.entries(CASH_CASES))('reports a row that breaks %s', async (invariant, [row, changes]) => {
    const [table, { id }] = [/topUp/i.test(row) ? 'top_ups' : 'payouts', rows[row]];
    const [original] = await qiang.sql('SELECT ?? FROM ?? WHERE id = ?', [Object.keys(changes), table, id]);
    const set = (values) => qiang.sql('UPDATE ?? SET ? WHERE id = ?', [table, values, id]);
    await set(changes);
    const { violations } = await till.read(`audit?rule=${invariant}`).finally(() => set(original));
    expect(violations).toMatchObject([{ invariant }]);
  });
});

it('does neither unless it is switched on', async () => {
  const userId = await cash.payee();
  const via = await qiang.spawn('api', { TOP_UPS: '', PAYOUTS: '' });
  const user = qiang.user(userId);
  expect(await cash.ask(userId, 100, { via })).toMatchObject(refused('not_found'));
  expect(await user.post('/v1/wallet/top-ups', { amount: 500, provider: 'stripe' }, { via })).toMatchObject(
    refused('not_found'),
  );
  expect((await user.get('/v1/wallet/options', { via })).body).toEqual({
    canTopUp: false,
    payoutProvider: null,
  });
});
