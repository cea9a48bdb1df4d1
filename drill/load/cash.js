const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const calls = require('./calls');

/** Neither has a field for its key, so each has a user of its own, whose rows the checker counts. */
const ask = (op, user, asked) => ({ op, path: `/v1/wallet/${op}s`, user, key: randomUUID(), asked });

const decidePayout = (subject, verdict) => ({
  op: `${verdict}-payout`,
  path: `/v1/admin/payouts/${subject}/${verdict}`,
  subject,
});

/** Users who top up, spend some of it, and have the rest refunded, and users who are paid out. */
class Cash {
  constructor({ client, manners, random, providers }) {
    Object.assign(this, { client, manners, random, providers });
  }

  async topUp() {
    const { manners, random, providers } = this;
    const [user, standIn] = [`saver-${randomUUID()}`, random.pick(providers.standIns)];
    const amount = random.between(500, 5_000);
    const wish = { amount, provider: standIn.name, channel: random.pick(standIn.channels), openId: 'oSaver' };
    const { body: topUp } = await manners.impatiently(ask('top-up', user, wish));
    if (topUp?.status !== 'open' || random.chance(0.1)) return;
    await sleep(random.pick([0, 0, random.between(0, 5_000)]));
    if (!standIn.pay(topUp)) return;
    await sleep(random.between(0, 2_000));
    const path = `/v1/admin/top-ups/${topUp.id}/refunds`;
    await Promise.all([
      random.chance(0.5) &&
        manners.impatiently(calls.send(user, { amount: random.between(1, amount), count: 1 })),
      random.chance(0.5) &&
        manners.impatiently({ op: 'refund-top-up', path, subject: topUp.id, key: randomUUID(), asked: {} }),
    ]);
  }

  /** The two requests are together for more than the wallet has. */
  async payOut() {
    const { client, manners, random, providers } = this;
    const [user, standIn] = [`payee-${randomUUID()}`, random.pick(providers.standIns)];
    const asked = { provider: standIn.name, account: standIn.newAccount() };
    await client.finish({
      op: 'set-payee',
      method: 'PUT',
      path: `/v1/admin/wallets/${user}/payee`,
      subject: user,
      asked,
    });
    await client.finish(calls.deposit(user, 1_000));
    const withdraw = async () => {
      const { body: payout } = await manners.impatiently(
        ask('payout', user, { amount: random.between(501, 1_000) }),
      );
      if (payout?.status !== 'in_review') return;
      await client.finish(decidePayout(payout.id, random.pick(['approve', 'approve', 'reject'])));
    };
    await Promise.all([withdraw(), withdraw()]);
  }
}

module.exports = { Cash, decidePayout };
