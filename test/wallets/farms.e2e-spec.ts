import { CASH_ENV, cashOf } from '../payouts/suite';
import { useTill } from '../providers/till';
import { StripeStandIn } from '../servers';
import { eventually, outcomeOf, rush, sum, tally } from '../support';
import { tap } from '../support/steps';
import { buy, claim } from '../support/tries';

const stripe = new StripeStandIn();
const till = useTill([stripe], { env: { ...CASH_ENV, TRUST_PROXY: '127.0.0.1' } });
const [{ qiang }, cash] = [till, cashOf(till, stripe)];

const walletOf = async (user) => (await user.get('/v1/wallet')).body;
const send = (user, amount, count = 1) => user.post('/v1/packets', { amount, count, kind: 'equal' });
const withdraw = (user, amount) => qiang.admin.post(`/v1/admin/wallets/${user.id}/withdrawals`, { amount });
const refund = (orderId, amount) => qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`, { amount });
const takeBack = (source, userIds) => qiang.admin.post(`/v1/admin/${source}/take-back`, { userIds });

async function win(user, amount) {
  const rain = await qiang.createRain({ rounds: [{ amount, count: 1 }] });
  await tap(user, rain);
  return rain;
}

async function pay(user, price) {
  const { orderId } = (await buy(user, await qiang.createSale({ price }))).body;
  expect((await user.post(`/v1/orders/${orderId}/pay`)).body.status).toBe('paid');
  return orderId;
}

async function topUp(user) {
  await cash.until('top-ups', await cash.toppedUp(user.id), { status: 'paid' });
}

async function letHoursPass(hours, users) {
  const rows = await qiang.sql('SELECT * FROM wallets WHERE userId IN (?)', [users.map(({ id }) => id)]);
  for (const { userId, winnings } of rows.filter((row) => row.winnings)) {
    const older = JSON.parse(winnings).map((each) => ({ ...each, atMs: each.atMs - hours * 3_600_000 }));
    await qiang.sql('UPDATE wallets SET winnings = ? WHERE userId = ?', [JSON.stringify(older), userId]);
  }
}

describe('winnings', () => {
  it('of a rain or a campaign cannot leave for a day, while a friend’s gift can', async () => {
    const [li, friend] = [qiang.user(), qiang.user()];
    await win(li, 100);
    await letHoursPass(12, [li]);
    await claim(li, await qiang.sendCampaign({ amount: 20, count: 1 }));
    await qiang.deposit(friend.id, 3);
    await claim(li, (await send(friend, 3)).body);
    expect(await walletOf(li)).toMatchObject({ balance: 123, withdrawable: 3, unripe: 120 });

    const campaign = qiang.admin.post('/v1/admin/packets', { senderId: li.id, amount: 4, count: 1 });
    expect(tally(await Promise.all([send(li, 4), withdraw(li, 4), campaign]))).toEqual({
      not_withdrawable: 3,
    });
    expect(outcomeOf(await send(li, 124))).toBe('insufficient_funds');

    await letHoursPass(12, [li]);
    expect(await walletOf(li)).toMatchObject({ withdrawable: 103, unripe: 20 });
    expect(tally(await rush(4, () => send(li, 40)))).toEqual({ 201: 2, not_withdrawable: 2 });
  });

  it('pay for an order first, and come back from its refund as unripe as they were', async () => {
    const li = qiang.user();
    await qiang.deposit(li.id, 50);
    await win(li, 100);
    const orderId = await pay(li, 120);
    expect(await walletOf(li)).toMatchObject({ balance: 30, withdrawable: 30 });
    await letHoursPass(23, [li]);
    await refund(orderId, 70);
    expect(await walletOf(li)).toMatchObject({ balance: 100, withdrawable: 30 });
    await refund(orderId, 50);
    expect(await walletOf(li)).toMatchObject({ balance: 150, withdrawable: 50 });
    await letHoursPass(1, [li]);
    expect(await walletOf(li)).toMatchObject({ withdrawable: 150 });
  });

  it('can be sent on while payouts are off, and what is left is unripe once they are on', async () => {
    const [li, off] = [qiang.user(), await qiang.spawn('api', { PAYOUTS: 'off' })];
    await qiang.deposit(li.id, 10);
    await win(li.via(off), 100);
    expect(await walletOf(li.via(off))).toMatchObject({ balance: 110, withdrawable: 110 });
    expect((await send(li.via(off), 30)).status).toBe(201);
    await off.stop();
    expect(await walletOf(li)).toMatchObject({ balance: 80, withdrawable: 0 });
  });
});

describe('topped-up money', () => {
  it('is not withdrawable after a refund, a claim from one’s own packet or its expiry', async () => {
    const [li, friend] = [qiang.user(), qiang.user()];
    await topUp(li);
    await qiang.deposit(li.id, 30);
    expect(outcomeOf(await withdraw(li, 31))).toBe('not_withdrawable');
    const orderId = await pay(li, 2010);
    for (const amount of [1900, 110]) await refund(orderId, amount);
    expect(await walletOf(li)).toMatchObject({ balance: 2030, toppedUp: 2000, withdrawable: 30 });

    const { body: packet } = await send(li, 2000, 20);
    for (const user of [li, friend]) await claim(user, packet);
    await qiang.admin.post(`/v1/admin/packets/${packet.id}/expire`);
    expect(await walletOf(li)).toMatchObject({ balance: 1930, toppedUp: 1900, withdrawable: 30 });
  });

  it('must ripen in an accomplice’s wallet, and is topped-up money again if it is taken back', async () => {
    const [li, accomplice, friend] = [qiang.user(), qiang.user(), qiang.user()];
    await topUp(li);
    const { body: packet } = await send(li, 2000, 2);
    for (const user of [accomplice, friend]) await claim(user, packet);
    const tries = await Promise.all([send(accomplice, 1), withdraw(accomplice, 1)]);
    expect(tally(tries)).toEqual({ not_withdrawable: 2 });
    await takeBack(`packets/${packet.id}`, [accomplice.id]);
    expect(await walletOf(li)).toMatchObject({ balance: 1000, toppedUp: 1000, withdrawable: 0 });
    await letHoursPass(24, [friend]);
    expect(await walletOf(friend)).toMatchObject({ withdrawable: 1000 });
  });

  it('pays for nothing while it is held, and neither does what comes later', async () => {
    const li = qiang.user();
    await topUp(li);
    await qiang.sql('UPDATE wallets SET held = 2050 WHERE userId = ?', [li.id]);
    await qiang.deposit(li.id, 60);
    expect(await walletOf(li)).toMatchObject({ balance: 2060, held: 2050, withdrawable: 10 });
    expect([outcomeOf(await send(li, 11)), (await send(li, 10)).status]).toEqual(['not_withdrawable', 201]);
    await qiang.sql('UPDATE wallets SET held = 0 WHERE userId = ?', [li.id]);
  });
});

describe('a farm', () => {
  it('of 50 among 150 shows in the report, gets no cent out, and is returned whole an hour later', async () => {
    const rain = await qiang.createRain({ rounds: [{ amount: 100_000, count: 150 }], winsPerUser: 1 });
    const crowd = Array.from({ length: 150 }, () => qiang.user());
    const [fakes, honest] = [crowd.slice(0, 50), crowd.slice(50)];
    await rush(100, (i) => qiang.deposit(honest[i].id, 1));
    await rush(51, (i) => cash.setPayee(crowd[i].id));
    await rush(150, (i) => {
      const headers = { 'x-forwarded-for': i < 50 ? `2001:db8::${i}` : `192.0.2.${i}` };
      return eventually(async () => {
        const { body } = await crowd[i].post(`/v1/rains/${rain.id}/taps`, { round: 1, tap: 1 }, { headers });
        expect(body.won).toBe(true);
      });
    });
    const loot = await rush(50, (i) => qiang.balance(fakes[i].id));
    const tryToLeave = async () =>
      tally(
        (
          await rush(50, (i) =>
            Promise.all([send(fakes[i], 1), withdraw(fakes[i], 1), cash.ask(fakes[i].id, 1)]),
          )
        ).flat(),
      );
    expect(await tryToLeave()).toEqual({ not_withdrawable: 150 });
    await letHoursPass(1, crowd);

    const report = async () => (await qiang.admin.get(`/v1/admin/rains/${rain.id}/report`)).body;
    const { byNetwork, byWalletAge } = await report();
    const farm = { wins: 50, amount: sum(loot), userIds: expect.arrayContaining(fakes.map(({ id }) => id)) };
    expect(byNetwork[0]).toEqual({ network: '2001:db8::/64', ...farm });
    expect(byWalletAge).toMatchObject([
      { age: 'under_a_day', wins: 100 },
      { age: 'unused', ...farm },
    ]);

    const counted = async () =>
      Number(/^qiang_taken_back_amount_total (\d+)/m.exec((await qiang.admin.get('/metrics')).text)[1]);
    const countedBefore = await counted();
    const answers = await rush(2, () => takeBack(`rains/${rain.id}`, byNetwork[0].userIds));
    const total = (field) => sum(answers.map(({ body }) => body[field]));
    expect(['blocked', 'wallets', 'amount'].map(total)).toEqual([50, 50, sum(loot)]);
    expect(await walletOf(qiang.user(rain.senderId))).toMatchObject({
      balance: sum(loot),
      withdrawable: sum(loot),
    });
    await letHoursPass(24, crowd);
    expect(await tryToLeave()).toEqual({ blocked: 100, insufficient_funds: 50 });
    expect(sum(await rush(100, async (i) => (await walletOf(honest[i])).withdrawable))).toBe(
      100_100 - sum(loot),
    );
    const { body: payout } = await cash.ask(honest[0].id, await qiang.balance(honest[0].id));
    await cash.until('payouts', payout, { status: 'completed' });
    expect(stripe.books().payouts).toMatchObject([{ amount: payout.amount }]);
    expect((await report()).takenBackAmount).toBe(sum(loot));
    expect((await counted()) - countedBefore).toBe(sum(loot));
    const statuses = [fakes[0], honest[0]].map(({ id }) => qiang.admin.get(`/v1/admin/blocklist/${id}`));
    expect(await Promise.all(statuses)).toMatchObject([
      { body: { blocked: true } },
      { body: { blocked: false, blockedAt: null } },
    ]);
  });

  it('loses only what is unripe and unspent of that campaign, and then what a refund brings back', async () => {
    const [li, old] = [qiang.user(), qiang.user()];
    await qiang.deposit(li.id, 7);
    await win(li, 30);
    const campaign = await qiang.sendCampaign({ amount: 200, count: 2, kind: 'equal' });
    for (const user of [li, old]) await claim(user, campaign);
    await letHoursPass(24, [old]);
    const orderId = await pay(li, 40);
    const taken = async () =>
      (await takeBack(`packets/${campaign.id}`, [li.id, old.id, li.id, 'nobody'])).body;
    expect(await taken()).toEqual({ blocked: 3, wallets: 1, amount: 60 });
    await refund(orderId, 40);
    expect(await taken()).toEqual({ blocked: 0, wallets: 1, amount: 40 });
    expect(await Promise.all([li.id, old.id, campaign.senderId].map((id) => qiang.balance(id)))).toEqual([
      37, 100, 100,
    ]);

    const { body: gift } = await send(qiang.user(campaign.senderId), 1);
    const refused = [`packets/${gift.id}`, `rains/${gift.id}`].map((path) => takeBack(path, ['bystander']));
    expect((await Promise.all(refused)).map(outcomeOf)).toEqual(['invalid_state', 'not_found']);
    expect((await qiang.admin.get('/v1/admin/blocklist/bystander')).body.blocked).toBe(false);
  });

  it('shows by the wallet in which it gathered its money', async () => {
    const rain = await qiang.createRain({ rounds: [{ amount: 300, count: 3 }], minShare: 100 });
    const [boss, idle, ...fakes] = Array.from({ length: 4 }, () => qiang.user());
    for (const user of [idle, ...fakes]) await tap(user, rain);
    await letHoursPass(24, fakes);
    for (const fake of fakes)
      for (const amount of [60, 40]) await claim(boss, (await send(fake, amount)).body);
    expect((await qiang.admin.get(`/v1/admin/rains/${rain.id}/report`)).body.byNextStep).toMatchObject([
      { step: 'packet_sent', userId: boss.id, wins: 2, amount: 200 },
      { step: 'kept', userIds: [idle.id] },
    ]);

    await withdraw(boss, 200);
    await qiang.admin.post(`/v1/admin/rains/${rain.id}/rounds/1/end`);
    await eventually(async () =>
      expect((await qiang.admin.post(`/v1/admin/users/${fakes[0].id}/erasure`)).status).toBe(200),
    );
    expect(
      await qiang.sql('SELECT 1 FROM rain_wins WHERE rainId = ? AND network IS NULL', [rain.id]),
    ).toHaveLength(1);
  });
});
