import { eventually, outcomeOf, rush, tally, useQiang } from '../support';
import { tap } from '../support/steps';
import { buy, claim } from '../support/tries';

const qiang = useQiang({ audited: true, env: { PAYOUTS: 'on', TRUST_PROXY: '127.0.0.1' } });

const walletOf = async (user) => (await user.get('/v1/wallet')).body;
const send = (user, amount, count = 1) => user.post('/v1/packets', { amount, count, kind: 'equal' });
const withdraw = (user, amount) => qiang.admin.post(`/v1/admin/wallets/${user.id}/withdrawals`, { amount });
const refund = (orderId, amount) => qiang.admin.post(`/v1/admin/orders/${orderId}/refunds`, { amount });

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

/** Leaves the rows that a top-up does, with no provider. */
async function topUp(user, amount) {
  await qiang.deposit(user.id, amount);
  await qiang.sql(`UPDATE ledger_entries SET kind = 'top_up' WHERE holder = ?`, [user.id]);
  await qiang.sql('UPDATE wallets SET toppedUp = ? WHERE userId = ?', [amount, user.id]);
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
    await topUp(li, 300);
    await qiang.deposit(li.id, 30);
    expect(outcomeOf(await withdraw(li, 31))).toBe('not_withdrawable');
    const orderId = await pay(li, 310);
    for (const amount of [200, 110]) await refund(orderId, amount);
    expect(await walletOf(li)).toMatchObject({ balance: 330, toppedUp: 300, withdrawable: 30 });

    const { body: packet } = await send(li, 300, 3);
    for (const user of [li, friend]) await claim(user, packet);
    await qiang.admin.post(`/v1/admin/packets/${packet.id}/expire`);
    expect(await walletOf(li)).toMatchObject({ balance: 230, toppedUp: 200, withdrawable: 30 });
    expect(await walletOf(friend)).toMatchObject({ balance: 100, withdrawable: 100 });
  });

  it('pays for nothing while it is held, and neither does what comes later', async () => {
    const li = qiang.user();
    await topUp(li, 100);
    await qiang.sql('UPDATE wallets SET held = 150 WHERE userId = ?', [li.id]);
    await qiang.deposit(li.id, 60);
    expect(await walletOf(li)).toMatchObject({ balance: 160, held: 150, withdrawable: 10 });
    expect([outcomeOf(await send(li, 11)), (await send(li, 10)).status]).toEqual(['not_withdrawable', 201]);
    await qiang.sql('UPDATE wallets SET held = 0 WHERE userId = ?', [li.id]);
  });
});
