import { eventually, inSeconds, outcomeOf, rush, sum, tally, useQiang } from '../support';
import { Gate, inAllLanes } from '../support/gates';
import { meddlingWith } from '../support/meddling';
import { buy, claim, polledToEnd, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ roles: ['all', 'all'], ownRedis: true });
const { cancel, expectEvents, fallDue, pay, placeOrder, read, report, stockOf, untilStatus } = stepsOf(qiang);
const { entriesIn, queueBehind, replay, whileHolding, withJournalHeld } = meddlingWith(qiang);

const LOCK_SALE = 'SELECT id FROM sales WHERE id = ? FOR UPDATE';
const ASYNC = { headers: { prefer: 'respond-async' } };

const tried = async (sale) => outcomeOf(await buy(qiang.user(), sale));
const endPacket = ({ id }) =>
  qiang.sql('UPDATE packets SET endsAt = UTC_TIMESTAMP(3), version = version + 1 WHERE id = ?', [id]);

afterEach(() => qiang.expectCleanAudit());

/** Admits a purchase, and runs `meanwhile` before it is settled. */
async function admit(sale, user, meanwhile) {
  const { pending, entry } = await withJournalHeld(sale, async ({ journal }) => {
    const pending = await user.post(`/v1/sales/${sale.id}/purchases`, {}, ASYNC);
    expect(pending.status).toBe(202);
    const [entry] = await entriesIn(journal);
    await meanwhile?.();
    return { pending, entry };
  });
  return { entry, answer: await polledToEnd(user, pending) };
}

describe('a purchase in flight', () => {
  it('keeps the price that it was admitted at', async () => {
    const sale = await qiang.createSale();

    const { answer } = await admit(sale, qiang.user(), () =>
      qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { price: 900 }),
    );

    expect(await read(`orders/${answer.body.orderId}`)).toMatchObject({ unitPrice: 500, total: 500 });
    expect(await placeOrder(sale)).toMatchObject({ unitPrice: 900 });
  });

  it.each([
    ['pause', {}, 'paused'],
    ['close', {}, 'ended'],
    ['removals', { quantity: 1 }, 'sold_out'],
  ])('makes no order once %s has answered', async (verb, body, reason) => {
    const sale = await qiang.createSale({ quantity: 1 });

    const { answer } = await admit(sale, qiang.user(), () =>
      qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body),
    );

    expect(answer).toMatchObject(refused(reason));
    expect(await stockOf(sale)).toMatchObject({ reserved: 0 });
  });

  it('gives back its deduction once, though repeats with new keys have put copies of it into the journal', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 10 });
    const user = qiang.user();
    const release = await sale.holdJournal();
    for (const key of ['first', 'second', 'third']) await sale.ask(user, { ...ASYNC, key });
    // As if five more were pending in another lane, which stays held.
    const [, , otherLane] = inAllLanes(sale.partitionKey('journal'));
    await qiang.redis
      .multi()
      .hincrby(sale.key('deducted'), 'units', 5)
      .xadd(otherLane, '1-1', 'record', '')
      .exec();
    expect(await qiang.redis.hget(sale.partitionKey('depths'), '1')).toBe('5');

    await qiang.redis.del(sale.partitionKey('consumer'));
    await eventually(async () => (await qiang.redis.xlen(sale.partitionKey('journal'))) === 0);
    expect(await qiang.redis.hget(sale.key('deducted'), 'units')).toBe('5');
    expect(await qiang.redis.hexists(sale.partitionKey('depths'), '1')).toBe(0);
    await release();
    await sale.agrees();
  });

  it('does not trap its buyer when its outcome reaches the gate after the cancel', async () => {
    const sale = await qiang.createSale({ quantity: 1 });
    const buyer = qiang.user();
    const { entry, answer } = await admit(sale, buyer);

    // Redis goes back to how a consumer that died after its commit would have left it.
    await withJournalHeld(sale, async ({ journal, state }) => {
      await qiang.redis.xadd(journal, '*', 'entry', JSON.stringify(entry));
      await qiang.redis.hset(state.replace(/state$/, 'pending'), buyer.id, JSON.stringify(entry));
      await qiang.redis.hset(state.replace(/state$/, 'deducted'), 'units', 1);
      await cancel({ id: answer.body.orderId, userId: buyer.id });
    });

    expect(await buy(buyer, sale)).toMatchObject({ status: 201 });
    expect(await buyer.list('/v1/orders')).toMatchObject([
      { status: 'awaiting_payment' },
      { status: 'cancelled' },
    ]);
  });
});

describe('claims in flight', () => {
  it.each([
    ['an operator', ({ id }) => qiang.admin.post(`/v1/admin/packets/${id}/expire`)],
    ['its end', endPacket],
  ])('are honoured when %s expires the packet, and a straggler is not', async (_, end) => {
    const packet = await qiang.sendPacket();
    const [late, ...users] = await rush(4, () => qiang.user());

    const entries = await withJournalHeld(packet, async ({ journal }) => {
      const answers = await rush(3, (i) => users[i].post(`/v1/packets/${packet.id}/claims`, {}, ASYNC));
      expect(tally(answers)).toEqual({ 202: 3 });
      const entries = await entriesIn(journal);
      await end(packet);
      expect(await untilStatus(`packets/${packet.id}`, 'expired')).toMatchObject({ claimedCount: 3 });
      return entries;
    });
    await replay(packet, [{ ...entries[0], id: 'straggler', userId: late.id }]);

    expect((await late.get(`/v1/packets/${packet.id}/claims/me`)).body).toMatchObject({ reason: 'ended' });
    const shares = await Promise.all(users.map(({ id }) => qiang.balance(id)));
    expect(await qiang.balance(packet.senderId)).toBe(1000 - sum(shares));
  });
});

describe('a return', () => {
  async function soldOut(quantity) {
    const sale = await Gate.ofSale(qiang, { quantity });
    const orders = await rush(quantity, () => placeOrder(sale));
    await sale.agrees();
    return { sale, orders, rollBack: await sale.backUp() };
  }

  it('that the gate lost is pushed again', async () => {
    const { sale, orders, rollBack } = await soldOut(1);
    await cancel(orders[0]);

    await rollBack();

    await eventually(() => placeOrder(sale));
    expect(await tried(sale)).toBe('sold_out');
  });

  it('brings along an earlier one that was lost', async () => {
    const { sale, orders, rollBack } = await soldOut(2);
    await cancel(orders[0]);
    await rollBack();

    await cancel(orders[1]);

    expect(tally(await rush(3, () => buy(qiang.user(), sale)))).toEqual({ 201: 2, sold_out: 1 });
  });
});

describe("when Redis's clock runs ahead", () => {
  const entryAt = (time, kind, { id }, user, fields) => ({
    id: `ahead${id.slice(-20)}`,
    kind,
    subjectId: id,
    userId: user.id,
    at: Date.parse(time),
    ...fields,
  });
  const PURCHASE = { ask: { quantity: 1 }, grant: { price: 500, version: 1 } };

  it('a release that is still far off is not sold', async () => {
    const at = inSeconds(1800);
    const [sale, buyer] = [await qiang.createSale({ releases: [{ quantity: 1, at }] }), qiang.user()];

    await replay(sale, [entryAt(at, 'sale', sale, buyer, PURCHASE)]);

    expect(await buyer.list(`/v1/sales/${sale.id}/purchases`)).toMatchObject([{ reason: 'sold_out' }]);
  });

  it('a packet that is still far off is not opened', async () => {
    const [packet, user] = [await qiang.sendPacket({ startsAt: inSeconds(1800) }), qiang.user()];
    const fields = { ask: {}, grant: { share: 100, cents: 1000, shares: 10 } };

    await replay(packet, [entryAt(packet.startsAt, 'packet', packet, user, fields)]);

    expect((await user.get(`/v1/packets/${packet.id}/claims/me`)).body).toMatchObject({
      reason: 'not_started',
    });
  });

  it('a release within a second is sold, and counts as open from then on', async () => {
    // Journals are swept on the second, so this release is sold about 900 ms before it is due.
    const at = new Date(Math.ceil(Date.now() / 1000 + 0.2) * 1000 + 900).toISOString();
    const sale = await qiang.createSale({ releases: [{ quantity: 1, at }] });
    await eventually(() => Date.now() > Date.parse(at) - 1000, { intervalMs: 10 });

    await replay(sale, [entryAt(at, 'sale', sale, qiang.user(), PURCHASE)]);

    expect(await stockOf(sale)).toMatchObject({ released: 1, reserved: 1, available: 0 });
    expect(
      await qiang.admin.delete(`/v1/admin/sales/${sale.id}/releases/${sale.releases[0].id}`),
    ).toMatchObject(refused('invalid_state'));
  });
});

describe('behind a lock', () => {
  it("a cancel and the settlement of the same buyer's purchase both go through", async () => {
    const sale = await qiang.createSale({ strategy: 'database' });
    const buyer = qiang.user();
    const order = await placeOrder(sale, buyer);

    // Settlement gets the sale while the cancel holds the order, so it must not need that order's lock.
    const [repeat, cancelled] = await queueBehind(
      LOCK_SALE,
      sale.id,
      () => buy(buyer, sale),
      () => cancel(order),
    );

    expect(cancelled).toMatchObject({ status: 200, body: { status: 'cancelled' } });
    expect([200, 201]).toContain(repeat.status);
    expect(await stockOf(sale)).toMatchObject({ reserved: repeat.status === 201 ? 1 : 0 });
  });

  it('a purchase sees the one that was committed while it waited', async () => {
    const sale = await qiang.createSale({ strategy: 'database' });
    const buyer = qiang.user();

    const answers = await queueBehind(
      LOCK_SALE,
      sale.id,
      ...qiang.apis.map((api) => () => buy(buyer.via(api), sale)),
    );

    expect(tally(answers)).toEqual({ 201: 1, 200: 1 });
  });

  it('an order past its payBy refuses the wallet, and still takes what a provider took', async () => {
    const order = await placeOrder(await qiang.createSale());
    await qiang.deposit(order.userId, 500);

    // Expiry needs the sale's row, and paying does not.
    const [paid, reported] = await whileHolding(LOCK_SALE, order.saleId, async () => {
      await fallDue(order);
      return [await pay(order), await report(order)];
    });

    expect(paid).toMatchObject(refused('invalid_state'));
    expect(reported).toMatchObject({ status: 201, body: { outcome: 'applied' } });
  });
});

describe('expiry', () => {
  async function dueWork() {
    const sale = await qiang.createSale({ quantity: 12 });
    const orders = await rush(12, () => placeOrder(sale));
    const packets = await rush(6, () => qiang.sendPacket({ kind: 'equal' }));
    await rush(6, (i) => claim(qiang.user(), packets[i]));
    return { sale, orders, packets };
  }

  async function expectDoneOnce({ sale, orders, packets }) {
    await rush(12, (i) => untilStatus(`orders/${orders[i].id}`, 'expired'));
    await rush(6, (i) => untilStatus(`packets/${packets[i].id}`, 'expired'));
    expect(await stockOf(sale)).toMatchObject({ reserved: 0, available: 12 });
    for (const { senderId } of packets) expect(await qiang.balance(senderId)).toBe(900);
    await expectEvents(orders[0], ['order.created', 'order.expired']);
    await expectEvents(packets[0], ['packet.expired']);
  }

  it('and every other job leave the ledger as after one run, when two workers run them at once', async () => {
    const work = await dueWork();
    const { sale, orders, packets } = work;
    const { entry } = await admit(await qiang.createSale(), qiang.user());

    // The workers' cron providers fire on the same second, and the operators' calls queue on one lock.
    const lockPacket = 'SELECT id FROM packets WHERE id = ? FOR UPDATE';
    const expireNow = (api) => () => qiang.admin.via(api).post(`/v1/admin/packets/${packets[0].id}/expire`);
    await Promise.all([fallDue(...orders), ...packets.slice(1).map(endPacket)]);
    await Promise.all([
      queueBehind(lockPacket, packets[0].id, ...qiang.apis.map(expireNow)),
      replay({ id: entry.subjectId }, [entry, entry]),
      rush(2, () => qiang.admin.post('/v1/admin/reconciliations')),
    ]);

    await expectDoneOnce(work);
    expect(await stockOf({ id: entry.subjectId })).toMatchObject({ reserved: 1 });
    await rush(12, () => eventually(() => placeOrder(sale)));
    expect(await tried(sale)).toBe('sold_out');
  });

  it('goes on while Redis does not answer', async () => {
    const work = await dueWork();

    qiang.redisServer.freeze();
    await Promise.all([fallDue(...work.orders), ...work.packets.map(endPacket)]);

    await expectDoneOnce(work).finally(() => qiang.redisServer.thaw());
  });
});
