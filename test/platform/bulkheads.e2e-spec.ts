import { partitionOf } from '../../dist/src/gate/gate-keys';
import { countBy, eventually, rush, tally, useQiang } from '../support';
import { untilHeldUp } from '../support/batch-metrics';
import { ASYNC, Gate } from '../support/gates';
import { useHeldRows, waitsFor } from '../support/held-rows';
import { meddlingWith } from '../support/meddling';
import { buy, claim, polledToEnd, stepsOf, tap } from '../support/steps';
import { decided, verdictOf } from '../support/tries';

/** A row stays held through many steps of a test, which may take long on a busy machine. */
const WHILE_HELD = { timeoutMs: 100_000 };
const onceFree = (send) => decided(send, WHILE_HELD);

/** Makes subjects until one shares the other's journal. */
async function neighbourOf({ id }, make) {
  for (;;) {
    const subject = await make();
    if (partitionOf(subject.id) === partitionOf(id)) return subject;
  }
}

/** Asks a gate whose row is held. A 202 is then polled to its end, and a 503 is sent again. */
async function askHeld(qiang, gate, strategy) {
  const user = qiang.user();
  if (strategy === 'database') return verdictOf(await onceFree(() => gate.ask(user)));
  const pending = await gate.ask(user, ASYNC);
  return pending.status === 202 ? verdictOf(await polledToEnd(user, pending, WHILE_HELD)) : pending.status;
}

async function expectNoDrift(qiang) {
  expect(await qiang.admin.post('/v1/admin/reconciliations')).toMatchObject({
    body: { repairs: [], unrepaired: 0 },
  });
  expect(await qiang.sql('SELECT * FROM repairs')).toEqual([]);
  await qiang.expectCleanAudit();
}

describe('a row that someone else holds', () => {
  const qiang = useQiang();
  const hold = useHeldRows(qiang);
  const { cancel, expire, fallDue, pay, placeOrder, report, stockOf, untilStatus } = stepsOf(qiang);
  const { queueBehind } = meddlingWith(qiang);

  const idsOf = (rows) => rows.map(({ id }) => id);
  const allFallDue = (orders) =>
    qiang.sql('UPDATE orders FORCE INDEX (PRIMARY) SET payBy = createdAt WHERE id IN (?)', [idsOf(orders)]);
  const statusesOf = async (table, rows) =>
    countBy(
      await qiang.sql(`SELECT status FROM ${table} WHERE id IN (?)`, [idsOf(rows)]),
      (row) => row.status,
    );
  const untilAllExpired = (table, rows) =>
    eventually(async () => expect(await statusesOf(table, rows)).toEqual({ expired: rows.length }));

  // Expiry reads 500 orders at a time, oldest first, so the 520 could keep it from ever seeing the others.
  it.each([
    ['redis', 520],
    ['database', 3],
  ])('holds up one %s sale with %d orders due, and none of 39 others', async (strategy, dueCount) => {
    const newSale = () => qiang.createSale({ strategy });
    const held = await Gate.ofSale(qiang, { strategy, quantity: 1000 });
    const others = [await neighbourOf(held, newSale), ...(await rush(38, newSale))];
    await rush(dueCount, () => buy(qiang.user(), held), { concurrency: 128 });
    const due = await held.wins();
    expect(due).toHaveLength(dueCount);
    const [byWallet, byProvider, ...unwanted] = await rush(5, () => placeOrder(held));
    await qiang.deposit(byWallet.userId, 500);

    const release = await hold('sales', held);
    const purchases = rush(10, () => askHeld(qiang, held, strategy));
    await eventually(async () => (await waitsFor(qiang, held)) > 0);
    const cancels = await untilHeldUp(qiang, 'cancel', () =>
      rush(3, (i) => onceFree(() => cancel(unwanted[i]))),
    );
    await untilHeldUp(qiang, 'expire-order', () => allFallDue(due));

    const expiring = await rush(39, (i) => placeOrder(others[i]));
    expect(await cancel(await placeOrder(others[0]))).toMatchObject({ status: 200 });
    await allFallDue(expiring);
    await untilAllExpired('orders', expiring);
    expect(await pay(byWallet)).toMatchObject({ status: 200, body: { status: 'paid' } });
    expect(await report(byProvider)).toMatchObject({ status: 201, body: { outcome: 'applied' } });
    expect(await statusesOf('orders', await held.wins())).toEqual({
      awaiting_payment: dueCount + 3,
      paid: 2,
    });

    await release();

    expect(await purchases).toEqual(Array(10).fill('won'));
    expect(tally(await cancels.ended)).toEqual({ 200: 3 });
    await untilAllExpired('orders', due);
    expect(await stockOf(held)).toMatchObject({ reserved: 10, sold: 2, available: 988 });
    if (strategy === 'redis') await held.agrees();
    await expectNoDrift(qiang);
  });

  it('holds up one order, and no other order of its sale', async () => {
    const sale = await qiang.createSale();
    const [held, byWallet, byProvider, unwanted, forgotten] = await rush(5, () => placeOrder(sale));
    await qiang.deposit(byWallet.userId, 500);
    await qiang.deposit(held.userId, 500);

    const release = await hold('orders', held);
    const paying = await untilHeldUp(qiang, 'wallet-payment', () => onceFree(() => pay(held)));
    const reporting = await untilHeldUp(qiang, 'reported-payment', () =>
      onceFree(() => report(held, { amount: 1 })),
    );
    const cancelling = await untilHeldUp(qiang, 'cancel', () => onceFree(() => cancel(held)));

    expect(await pay(byWallet)).toMatchObject({ status: 200, body: { status: 'paid' } });
    expect(await report(byProvider)).toMatchObject({ status: 201, body: { outcome: 'applied' } });
    expect(await cancel(unwanted)).toMatchObject({ status: 200, body: { status: 'cancelled' } });
    await expire(forgotten);
    await placeOrder(sale);
    expect(await statusesOf('orders', [held])).toEqual({ awaiting_payment: 1 });

    await release();

    expect(tally([await paying.ended, await cancelling.ended])).toEqual({ 200: 1, invalid_state: 1 });
    expect(await reporting.ended).toMatchObject({ body: { refundId: expect.any(String) } });
    await expectNoDrift(qiang);
  });

  it('holds up the expiry of one order, and the others of its sale expire meanwhile', async () => {
    const sale = await qiang.createSale();
    const [held, other] = await rush(2, () => placeOrder(sale));

    // The lock passes straight from the update to the holder, so that expiry cannot come between them.
    const FALL_DUE = 'UPDATE orders SET payBy = createdAt WHERE id = ?';
    const [release] = await queueBehind(FALL_DUE, held.id, () => hold('orders', held));
    await fallDue(other);

    await untilStatus(`orders/${other.id}`, 'expired');
    expect(await statusesOf('orders', [held])).toEqual({ awaiting_payment: 1 });
    await release();
    await untilStatus(`orders/${held.id}`, 'expired');
    await expectNoDrift(qiang);
  });

  it("holds up one wallet's payments and transfers, and nobody else's", async () => {
    const sale = await qiang.createSale();
    const [held, other] = await rush(2, () => placeOrder(sale));
    await rush(2, (i) => qiang.deposit([held, other][i].userId, 500));
    const topUp = ({ userId }) => qiang.admin.post(`/v1/admin/wallets/${userId}/deposits`, { amount: 1 });

    const release = await hold('wallets', held, 'userId');
    const paying = await untilHeldUp(qiang, 'wallet-payment', () => rush(3, () => onceFree(() => pay(held))));
    const depositing = await untilHeldUp(qiang, 'deposit', () => onceFree(() => topUp(held)));

    expect(await pay(other)).toMatchObject({ status: 200, body: { status: 'paid' } });
    expect(await topUp(other)).toMatchObject({ status: 201 });
    await release();
    expect(tally([...(await paying.ended), await depositing.ended])).toEqual({ 200: 3, 201: 1 });
    expect(await qiang.balance(held.userId)).toBe(1);
    await qiang.expectCleanAudit();
  });

  it("holds up operators' changes to one sale, but not its refunds or their changes to another", async () => {
    const [held, other] = await rush(2, () => qiang.createSale());
    const order = await placeOrder(held);
    await report(order);
    const change = ({ id }, what) => qiang.admin.post(`/v1/admin/sales/${id}/${what}`);

    const release = await hold('sales', held);
    const changes = rush(40, (i) => onceFree(() => change(held, ['pause', 'resume'][i % 2])));
    await eventually(async () => expect(await waitsFor(qiang, held)).toBe(2));

    expect(await change(other, 'pause')).toMatchObject({ status: 200, body: { status: 'paused' } });
    expect(await qiang.admin.post(`/v1/admin/orders/${order.id}/refunds`)).toMatchObject({ status: 201 });
    expect(await waitsFor(qiang, held)).toBeLessThanOrEqual(2);
    await release();
    expect(tally(await changes)).toEqual({ 200: 40 });
    await qiang.expectCleanAudit();
  });

  it.each([
    ['realtime packet', () => Gate.ofPacket(qiang, { count: 100 }), 202],
    ['database packet', () => Gate.ofPacket(qiang, { count: 100, strategy: 'database' }), 'try_again'],
    ['rain', () => Gate.ofRain(qiang, { rounds: [{ count: 100 }] }), 202],
  ])("holds up a wallet's own win in a %s, and nobody else's", async (_, open, meanwhile) => {
    const [gate, user] = [await open(), qiang.user()];
    const sale = await neighbourOf(gate, () => qiang.createSale({ quantity: 40 }));
    await qiang.deposit(user.id, 1);
    const release = await hold('wallets', { userId: user.id }, 'userId');

    const own = gate.ask(user);
    const win = gate.kind === 'rain' ? tap : claim;
    const others = await rush(80, (i) => (i % 2 ? win(qiang.user(), gate) : buy(qiang.user(), sale)), {
      concurrency: 4,
    });

    expect(tally(others)).toEqual({ 201: 80 });
    expect(tally([await own])).toEqual({ [meanwhile]: 1 });
    await release();
    const { body } = await onceFree(() => gate.ask(user));
    expect(await qiang.balance(user.id)).toBe(1 + body.amount);
    expect(await gate.wins()).toHaveLength(41);
    await expectNoDrift(qiang);
  });

  it("holds up a wallet's own sends and refunds, and nobody else's", async () => {
    const END = 'UPDATE packets SET endsAt = UTC_TIMESTAMP(3), version = version + 1 WHERE id IN (?)';
    const newCustomer = async () => {
      const user = qiang.user();
      await qiang.deposit(user.id, 600);
      const order = await placeOrder(await qiang.createSale(), user);
      await pay(order);
      const [packet, rain] = [
        await qiang.sendPacket({ senderId: user.id }),
        await qiang.createRain({ senderId: user.id }),
      ];
      return { user, order, packet, rain };
    };
    const send = ({ user }) => user.post('/v1/packets', { amount: 100, count: 1 }, { key: 'send' });
    const refund = ({ order }) =>
      qiang.admin.post(`/v1/admin/orders/${order.id}/refunds`, {}, { key: order.id });
    const both = await rush(2, newCustomer);
    const [held, other] = both;
    const release = await hold('wallets', { userId: held.user.id }, 'userId');

    const own = [send, refund].map((act) => onceFree(() => act(held)));
    await qiang.sql(END, [both.map(({ packet }) => packet.id)]);
    await qiang.sql('UPDATE rain_rounds SET endsAt = UTC_TIMESTAMP(3) WHERE rainId IN (?)', [
      both.map(({ rain }) => rain.id),
    ]);

    expect(tally(await Promise.all([send(other), refund(other)]))).toEqual({ 201: 2 });
    await eventually(async () => (await qiang.balance(other.user.id)) === 2_500);
    expect(await qiang.balance(held.user.id)).toBe(100);
    await release();
    await Promise.all(own);
    await eventually(async () => (await qiang.balance(held.user.id)) === 2_500);
    await qiang.expectCleanAudit();
  });

  it.each(['realtime', 'database'])('holds up a %s packet, and no other', async (strategy) => {
    const END = 'UPDATE packets SET endsAt = UTC_TIMESTAMP(3), version = version + 1 WHERE id = ?';
    const newPacket = () => qiang.sendCampaign({ strategy, kind: 'equal' });
    const [claimed, due] = [await Gate.ofPacket(qiang, { strategy }), await newPacket()];
    const others = [await neighbourOf(claimed, newPacket), ...(await rush(5, newPacket))];

    const releaseClaimed = await hold('packets', claimed);
    const claims = await untilHeldUp(qiang, 'settle-packet', () =>
      rush(4, () => askHeld(qiang, claimed, strategy)),
    );
    const holding = await untilHeldUp(qiang, 'expire-packet', () =>
      queueBehind(END, due.id, () => hold('packets', due)),
    );
    const [releaseDue] = await holding.ended;

    expect(tally(await rush(6, (i) => claim(qiang.user(), others[i])))).toEqual({ 201: 6 });
    await rush(6, (i) => qiang.sql(END, [others[i].id]));
    await untilAllExpired('packets', others);
    expect(await rush(6, (i) => qiang.balance(others[i].senderId))).toEqual(Array(6).fill(900));
    expect(await claimed.wins()).toEqual([]);
    expect(await qiang.balance(due.senderId)).toBe(0);

    await Promise.all([releaseClaimed(), releaseDue()]);

    expect(await claims.ended).toEqual(Array(4).fill('won'));
    await untilAllExpired('packets', [due]);
    expect(await qiang.balance(due.senderId)).toBe(1000);
    expect(await claimed.repairs()).toEqual([]);
    await qiang.expectCleanAudit();
  });
});

describe('with a small journal and a small pool', () => {
  const qiang = useQiang({ env: { JOURNAL_LIMIT: '20', MYSQL_POOL_SIZE: '8' } });
  const hold = useHeldRows(qiang);
  const { pay, placeOrder, read, report } = stepsOf(qiang);

  it('a held sale fills only half of the journal, and leaves the rest to its partition', async () => {
    const held = await Gate.ofSale(qiang, { quantity: 100 });
    const neighbour = await neighbourOf(held, () => qiang.createSale());

    const release = await hold('sales', held);
    expect(await held.ask(undefined, ASYNC)).toMatchObject({ status: 202 });
    await eventually(async () => 'heldUntil' in (await held.state()));

    expect(tally(await rush(30, () => held.ask(undefined, ASYNC)))).toEqual({ 202: 9, try_again: 21 });
    expect(tally(await rush(10, () => buy(qiang.user(), neighbour)))).toEqual({ 201: 10 });
    expect(await held.wins()).toEqual([]);

    await release();

    await held.agrees();
    expect(await held.wins()).toHaveLength(10);
    await expectNoDrift(qiang);
  });

  it('a flood that is stuck on one route takes a quarter of the pool, and users go on', async () => {
    const [held, other] = await rush(2, () => qiang.createSale());
    const [buyer, earlier] = [qiang.user(), await placeOrder(held)];
    await qiang.deposit(buyer.id, 500);
    const logged = () => qiang.sql(`SELECT 1 FROM actions WHERE method = 'PATCH' AND target = ?`, [held.id]);

    const release = await hold('sales', held);
    const changes = rush(40, () =>
      onceFree(() => qiang.admin.patch(`/v1/admin/sales/${held.id}`, { title: 'Kettle' })),
    );
    // Each change is logged before it queues.
    await eventually(async () => (await logged()).length >= 40);
    await eventually(async () => expect(await waitsFor(qiang, held)).toBe(2));

    expect(await buyer.get('/v1/wallet')).toMatchObject({ status: 200, body: { balance: 500 } });
    expect(await pay(await placeOrder(other, buyer))).toMatchObject({ status: 200 });
    expect(await report(earlier)).toMatchObject({ status: 201 });
    expect(await waitsFor(qiang, held)).toBeLessThanOrEqual(2);
    expect(await read(`sales/${held.id}`)).toMatchObject({ title: 'Teapot' });

    await release();

    expect(tally(await changes)).toEqual({ 200: 40 });
    await qiang.expectCleanAudit();
  });
});
