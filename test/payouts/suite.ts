import { eventually, rush, sum, tally, unique } from '../support';
import { refused } from '../support/steps';
import { decided } from '../support/tries';

export const CASH_ENV = {
  TOP_UPS: 'on',
  PAYOUTS: 'on',
  PAYOUT_REVIEW_ABOVE: '300000',
  PAYOUT_DAILY_LIMIT: '1000000',
};

/** The steps of putting money into a wallet at a provider, and of taking it out. */
export function cashOf(till, standIn) {
  const { qiang } = till;
  const provider = standIn.name;
  const cash = {
    setPayee: (userId, fields = {}) =>
      qiang.admin.put(`/v1/admin/wallets/${userId}/payee`, {
        provider,
        account: standIn.newAccount(),
        ...fields,
      }),
    ask: (userId, amount, options?) => qiang.user(userId).post('/v1/wallet/payouts', { amount }, options),
    decide: ({ id }, verdict) => qiang.admin.post(`/v1/admin/payouts/${id}/${verdict}`),
    refund: ({ id }, body?, options?) => qiang.admin.post(`/v1/admin/top-ups/${id}/refunds`, body, options),
    walletOf: ({ userId }) => till.read(`wallets/${userId}`),
    transfersOf: ({ number }) => standIn.payouts.filter((each) => each.number === number),
    deliverAll: () => Promise.all(standIn.outbox.splice(0).map((each) => till.deliver(each, standIn))),
    fail(operation, ...faults) {
      standIn.meddle = (each) => (each === operation ? faults.shift() : undefined);
    },

    until: (kind, { id }, expected) =>
      till.soon(async () => {
        const found = await till.read(`${kind}/${id}`);
        expect(found).toMatchObject(expected);
        return found;
      }),

    async payee(balance = 1000, fields = {}) {
      const userId = unique('payee');
      await qiang.deposit(userId, balance);
      expect(await cash.setPayee(userId, fields)).toMatchObject({ status: 200 });
      return userId;
    },

    /** A new user asks for all that they have. */
    async payout(amount = 1000, payee = {}) {
      const answer = await cash.ask(await cash.payee(amount, payee), amount);
      expect(answer).toMatchObject({ status: 201 });
      return answer.body;
    },

    async topUp(userId = unique('saver'), key = unique('key')) {
      const { body } = await decided(() =>
        qiang.user(userId).post('/v1/wallet/top-ups', { amount: 2000, provider }, { key }),
      );
      expect(body).toMatchObject({ status: 'open', amount: 2000, provider });
      return body;
    },

    async toppedUp(userId?) {
      const topUp = await cash.topUp(userId);
      standIn.pay(topUp);
      await cash.deliverAll();
      return { ...topUp, trade: standIn.trades.get(topUp.number) };
    },

    async spend({ userId }, amount) {
      expect(await qiang.user(userId).post('/v1/packets', { amount, count: 1 })).toMatchObject({
        status: 201,
      });
    },
  };
  return cash;
}

/** What top-ups and payouts must do at every provider. */
export function describeCash(till, standIn) {
  const { qiang } = till;
  const cash = cashOf(till, standIn);
  const { name } = standIn;

  describe(`top-ups at ${name}`, () => {
    it('credits once, however often the request and the notification come', async () => {
      const [userId, key] = [unique('saver'), unique('key')];
      cash.fail('start', 'lost');
      const [topUp, repeat] = await Promise.all([cash.topUp(userId, key), cash.topUp(userId, key)]);
      expect(repeat).toEqual(topUp);
      standIn.pay(topUp);
      const notification = standIn.outbox.findLast(({ number }) => number === topUp.number);
      await till.deliver(standIn.oddNotification(topUp, 'forged'), standIn);
      const answers = await rush(4, () => till.deliver(notification, standIn));
      expect(answers.every(({ acknowledged }) => acknowledged)).toBe(true);
      expect(await cash.walletOf(topUp)).toMatchObject({ balance: 2000, withdrawable: 0 });
      expect((await qiang.user(userId).get(`/v1/wallet/top-ups/${topUp.id}`)).body).toMatchObject({
        status: 'paid',
        url: null,
        qrCode: null,
      });
      await till.expectEvents(topUp, ['top_up.paid']);
    });

    it('finds a payment whose notification is lost, and closes a top-up that nobody pays', async () => {
      const [paid, unpaid] = [await cash.topUp(), await cash.topUp()];
      standIn.pay(paid);
      standIn.open(unpaid);
      await qiang.sql('UPDATE top_ups SET expiresAt = createdAt WHERE id = ?', [unpaid.id]);
      for (const { id, userId } of [paid, unpaid]) await qiang.user(userId).get(`/v1/wallet/top-ups/${id}`);
      await cash.until('top-ups', paid, { status: 'paid' });
      await cash.until('top-ups', unpaid, { status: 'expired' });
      await cash.deliverAll();
      expect(standIn.pay(unpaid)).toBeNull();
      expect([await qiang.balance(paid.userId), await qiang.balance(unpaid.userId)]).toEqual([2000, 0]);
    });

    it('refunds what is unspent once, though the answer is lost', async () => {
      const topUp = await cash.toppedUp();
      await cash.spend(topUp, 500);
      await qiang.deposit(topUp.userId, 700);
      expect(await cash.refund(topUp, { amount: 2001 })).toMatchObject(refused('refund_exceeds_payment'));
      expect(await cash.refund(topUp, { amount: 1501 })).toMatchObject(refused('insufficient_funds'));
      cash.fail('refund', 'lost');
      const answers = await rush(3, () => cash.refund(topUp));
      expect(tally(answers)).toEqual({ 201: 1, insufficient_funds: 2 });
      await cash.until('payouts', answers.find(({ status }) => status === 201).body, {
        status: 'completed',
        topUpId: topUp.id,
      });
      expect(topUp.trade.refunds).toMatchObject([{ amount: 1500, status: 'succeeded' }]);
      expect(await till.read(`top-ups/${topUp.id}`)).toMatchObject({ refundedAmount: 1500 });
      expect(await cash.walletOf(topUp)).toMatchObject({ balance: 700, withdrawable: 700 });
    });

    it('takes a refund that was made at the provider from the wallet, and holds what is missing', async () => {
      const topUp = await cash.toppedUp();
      await cash.spend(topUp, 1500);
      standIn.refundByHand(topUp.trade, 800);
      const [notification] = standIn.outbox.slice(-1);
      await rush(2, () => till.deliver(notification, standIn));
      expect(await till.read(`top-ups/${topUp.id}`)).toMatchObject({
        refundedAmount: 800,
        chargedBackAmount: 500,
        heldAmount: 300,
      });
      await qiang.deposit(topUp.userId, 1000);
      expect(await cash.walletOf(topUp)).toMatchObject({ balance: 1000, withdrawable: 700 });
      await till.hasten(topUp);
      await cash.until('top-ups', topUp, { chargedBackAmount: 800, heldAmount: 0 });
      expect(await cash.walletOf(topUp)).toMatchObject({ balance: 700, withdrawable: 700 });
    });
  });

  describe(`payouts at ${name}`, () => {
    it('pays once through lost answers and errors, and when the provider has forgotten its keys', async () => {
      // Stripe's SDK repeats a request at once if its connection closes, so two answers are lost.
      const faults = ['500', 'lost', 'lost'];
      standIn.meddle = (operation) => (operation === 'payout' ? faults.shift() : standIn.aDayPasses());
      const account = standIn.newAccount();
      const payout = await cash.payout(250_000, { account, name: '张三' });
      expect(payout.status).toBe('pending');
      // Hurrying would run the task twice at once, and a day would then pass with a request still on its way.
      const read = () => till.read(`payouts/${payout.id}`);
      await eventually(async () => (await read()).status === 'completed', { timeoutMs: 40_000 });
      const { reference } = await read();
      expect(cash.transfersOf(payout)).toMatchObject([
        { amount: 250_000, account, reference, ...(name !== 'stripe' && { name: '张三' }) },
      ]);
      expect(await qiang.balance(payout.userId)).toBe(0);
      await till.expectEvents(payout, ['payout.created', 'payout.completed']);
    });

    it('returns the money of a transfer that never arrives, or that fails after it succeeded', async () => {
      standIn.payoutFate = 'hang';
      const lapsing = await cash.payout();
      await till.soon(() => cash.transfersOf(lapsing).length > 0);
      standIn.payoutFate = 'succeed';
      const bouncing = await cash.payout();
      await cash.until('payouts', bouncing, { status: 'completed' });
      for (const payout of [lapsing, bouncing]) {
        expect(await qiang.balance(payout.userId)).toBe(0);
        standIn.endPayout(cash.transfersOf(payout)[0], 'failed');
        // Alipay notifies nothing, so a later look finds it.
        await (name === 'alipay' ? till.hasten(payout) : cash.deliverAll());
        await cash.until('payouts', payout, { status: 'failed' });
        expect(await cash.walletOf(payout)).toMatchObject({ balance: 1000, withdrawable: 1000 });
        expect(cash.transfersOf(payout)).toHaveLength(1);
      }
    });

    it("waits while the merchant's balance is too low, and pays once it is not", async () => {
      standIn.payoutFate = 'unfunded';
      const [kept, dropped] = [await cash.payout(), await cash.payout()];
      for (const payout of [kept, dropped])
        await cash.until('payouts', payout, {
          status: 'pending',
          reason: expect.stringMatching(/enough|insufficient/i),
        });
      expect((await qiang.user(kept.userId).get(`/v1/wallet/payouts/${kept.id}`)).body.reason).toBeNull();
      await cash.decide(dropped, 'reject');
      await cash.until('payouts', dropped, { status: 'failed', reason: 'rejected' });
      standIn.payoutFate = 'succeed';
      await cash.until('payouts', kept, { status: 'completed' });
      expect([kept, dropped].map((each) => cash.transfersOf(each).length)).toEqual([1, 0]);
      expect(await qiang.balance(dropped.userId)).toBe(1000);
    });

    it('fails when the provider refuses, but not while an earlier request may still arrive', async () => {
      standIn.payoutFate = 'refuse';
      const plain = await cash.payout();
      await cash.until('payouts', plain, { status: 'failed' });
      expect(await qiang.balance(plain.userId)).toBe(1000);

      let arrive;
      cash.fail('payout', new Promise((resolve) => (arrive = resolve)));
      const delayed = await cash.payout();
      await cash.until('payouts', delayed, { status: 'pending', reason: expect.any(String) });
      expect((await cash.decide(delayed, 'reject')).body.status).toBe('pending');
      standIn.payoutFate = 'succeed';
      standIn.aDayPasses();
      arrive();
      await till.soon(() => cash.transfersOf(delayed).length > 0);
      await till.hasten(delayed);
      await cash.until('payouts', delayed, { status: 'completed' });
      expect([cash.transfersOf(delayed).length, await qiang.balance(delayed.userId)]).toEqual([1, 0]);
    });

    it('has books that equal the ledger, and a daily check that sees when they do not', async () => {
      await cash.toppedUp();
      const [wrong, bounced] = [await cash.payout(), await cash.payout()];
      for (const payout of [wrong, bounced]) await cash.until('payouts', payout, { status: 'completed' });
      const paidOut = await qiang.admin.list('/v1/admin/payouts?status=completed');
      const own = paidOut.filter(({ provider, topUpId }) => provider === name && !topUpId);
      expect(sum(own.map(({ amount }) => amount))).toBe(
        sum(standIn.books().payouts.map(({ amount }) => amount)),
      );

      cash.transfersOf(wrong)[0].amount++;
      cash.transfersOf(bounced)[0].status = 'failed';
      expect(await till.differences(standIn)).toMatchObject([
        { kind: 'payout', number: wrong.number, ours: 1000, theirs: 1001 },
      ]);
      cash.transfersOf(wrong)[0].amount--;
      expect(await qiang.balance(bounced.userId)).toBe(1000);
    });
  });
}
