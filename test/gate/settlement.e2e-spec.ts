import { newId } from '../../dist/src/platform/ids';
import { countBy, eventually, inSeconds, rush, sum, unique, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy, claim, verdictOf } from '../support/tries';

const qiang = useQiang();

const entry = (kind, subject, fields) => ({
  id: newId(new Date()),
  kind,
  subjectId: subject.id,
  userId: unique('user'),
  at: Date.now(),
  ...fields,
});

/** By default, what a gate would write that believes that nothing has been taken yet. */
const claimEntry = (packet, fields = {}) =>
  entry('packet', packet, {
    ask: {},
    grant: { share: packet.amount / packet.count, cents: packet.amount, shares: packet.count },
    ...fields,
  });

const purchaseEntry = (sale, fields = {}) =>
  entry('sale', sale, {
    ask: { quantity: 1 },
    grant: { price: sale.price, version: 1 },
    ...fields,
  });

const several = (count, make) => Array.from({ length: count }, make);

/** Writes to the journal behind the gate's back, and waits until settlement has dealt with all of it. */
async function settle(subject, records) {
  const journal = new Gate(qiang, 'any', subject.id).partitionKey('journal');
  const texts = records.map((record) => (typeof record === 'string' ? record : JSON.stringify(record)));
  const added = await qiang.redis.multi(texts.map((text) => ['xadd', journal, '*', 'entry', text])).exec();
  const [[, first], [, last]] = [added[0], added.at(-1)];
  await eventually(async () => (await qiang.redis.xrange(journal, first, last, 'COUNT', 1)).length === 0);
  await qiang.expectCleanAudit();
}

const claimsOf = (packet) => qiang.admin.list(`/v1/admin/packets/${packet.id}/claims`);
const ordersOf = (sale) => qiang.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
const usersOf = (items) => items.map(({ userId }) => userId);

async function rejectionsOf(subject) {
  const rows = await qiang.sql('SELECT reason FROM rejections WHERE subjectId = ?', [subject.id]);
  return countBy(rows, ({ reason }) => reason);
}

async function poll({ kind, subjectId, userId, id }) {
  const path = kind === 'sale' ? `sales/${subjectId}/purchases/${id}` : `packets/${subjectId}/claims/me`;
  return (await qiang.user(userId).get(`/v1/${path}`)).body;
}

describe('fed by a broken gate, MySQL', () => {
  it.concurrent('sells no more than the stock', async () => {
    const sale = await qiang.createSale({ quantity: 10 });
    const entries = several(1_200, () => purchaseEntry(sale));
    await settle(sale, entries);
    expect(usersOf(await ordersOf(sale)).sort()).toEqual(usersOf(entries.slice(0, 10)).sort());
    expect(await rejectionsOf(sale)).toEqual({ sold_out: 1_190 });
    expect(await poll(entries[10])).toMatchObject({ status: 'rejected', reason: 'sold_out', orderId: null });
    expect(verdictOf(await buy(qiang.user(), sale))).toBe('sold_out');
  });

  it.concurrent('issues no more than the shares, and draws again from the true remainder', async () => {
    const packet = await qiang.sendPacket({ amount: 1_000, count: 10 });
    const entries = several(50, () =>
      claimEntry(packet, { grant: { share: 190, cents: 1_000, shares: 10 } }),
    );
    await settle(packet, entries);
    const claims = await claimsOf(packet);
    expect(usersOf(claims)).toEqual(usersOf(entries.slice(0, 10)));
    expect(claims[0].amount).toBe(190);
    expect(sum(claims.map(({ amount }) => amount))).toBe(1_000);
    expect(await rejectionsOf(packet)).toEqual({ sold_out: 40 });
    expect(await poll(entries[10])).toMatchObject({ status: 'rejected', reason: 'sold_out', amount: null });
  });

  it.concurrent.each([991, 0, -5, 99.5])('does not pay a share of %d, which no draw gives', async (share) => {
    const packet = await qiang.sendPacket({ amount: 1_000, count: 10, kind: 'equal' });
    await settle(packet, [claimEntry(packet, { grant: { share, cents: 1_000, shares: 10 } })]);
    expect(await claimsOf(packet)).toMatchObject([{ amount: 100 }]);
  });

  it.concurrent('pays a user once, for a repeated entry and for a second one', async () => {
    const packet = await qiang.sendPacket();
    const first = claimEntry(packet);
    const records = [first, first, claimEntry(packet, { userId: first.userId })];
    await settle(packet, records);
    await settle(packet, records);
    expect(await claimsOf(packet)).toMatchObject([{ userId: first.userId, amount: 100 }]);
    expect(await qiang.balance(first.userId)).toBe(100);
  });

  it.concurrent("keeps a user's limit, and charges the sale's price", async () => {
    const sale = await qiang.createSale({ perUserLimit: 2 });
    const first = purchaseEntry(sale, { grant: { price: 1, version: 1 } });
    const second = purchaseEntry(sale, { userId: first.userId });
    await settle(sale, [first, first, second, purchaseEntry(sale, { ask: { quantity: 3 } })]);
    expect(await ordersOf(sale)).toMatchObject([{ purchaseId: first.id, unitPrice: sale.price }]);
    expect(await rejectionsOf(sale)).toEqual({ purchase_in_progress: 1, limit_reached: 1 });
  });

  it.concurrent('opens no release and no packet early for a clock that runs ahead', async () => {
    const [soon, at] = [inSeconds(600), Date.now() + 601_000];
    const sale = await qiang.createSale({ releases: [{ quantity: 1, at: soon }] });
    const packet = await qiang.sendPacket({ startsAt: soon });
    await Promise.all([
      settle(sale, [purchaseEntry(sale, { at })]),
      settle(packet, [claimEntry(packet, { at })]),
    ]);
    expect(await rejectionsOf(sale)).toEqual({ sold_out: 1 });
    expect(await rejectionsOf(packet)).toEqual({ not_started: 1 });
  });

  it.concurrent('keeps out whoever a packet is not for', async () => {
    const packet = await qiang.sendPacket({ recipients: ['ann'], passphrase: 'sesame' });
    await settle(packet, [claimEntry(packet), claimEntry(packet, { userId: 'ann' })]);
    expect(await rejectionsOf(packet)).toEqual({ not_a_recipient: 1, wrong_passphrase: 1 });
  });

  it.concurrent('keeps each outcome when entries are replayed after the stock has returned', async () => {
    const sale = await qiang.createSale({ quantity: 1 });
    const [winner, loser] = several(2, () => purchaseEntry(sale));
    await settle(sale, [winner, loser]);
    const { orderId } = await poll(winner);
    expect((await qiang.admin.post(`/v1/admin/orders/${orderId}/cancel`)).status).toBe(200);

    await settle(sale, [loser, winner]);
    expect(await ordersOf(sale)).toMatchObject([{ id: orderId, status: 'cancelled' }]);
    expect(await poll(loser)).toMatchObject({ status: 'rejected', reason: 'sold_out' });
    await eventually(async () => verdictOf(await buy(qiang.user(loser.userId), sale)) === 'won');
  });
});

it.concurrent('a tap of a paced rain keeps its win when a later one is settled first', async () => {
  const rain = await qiang.createRain({
    pace: 'even',
    rounds: [{ startsAt: inSeconds(-900), endsAt: inSeconds(5_100) }],
  });
  const tapAt = (at) => entry('rain', rain, { ask: { round: 1, tap: 1 }, part: '1.1:', at });

  await settle(rain, [tapAt(Date.now()), tapAt(Date.now() - 600_000)]);

  expect(await rejectionsOf(rain)).toEqual({});
});

describe('among good entries', () => {
  it.concurrent('a claim that can never be stored ends rejected, and the others settle', async () => {
    const packet = await qiang.sendPacket({ count: 20 });
    const entries = several(20, () => claimEntry(packet));
    const [unlucky] = entries.splice(7, 1);
    // One more entry in this wallet overflows its column.
    await qiang.sql('INSERT INTO wallets (userId, balance, entryCount) VALUES (?, 0, 9223372036854775807)', [
      unlucky.userId,
    ]);
    await settle(packet, entries.toSpliced(7, 0, unlucky));
    expect(await poll(unlucky)).toMatchObject({ status: 'rejected', reason: 'invalid_state' });
    expect(usersOf(await claimsOf(packet))).toEqual(usersOf(entries));
    await eventually(async () => verdictOf(await claim(qiang.user(), packet)) === 'won');
  });

  it.concurrent('purchases that make no sense end rejected, and the others settle', async () => {
    const sale = await qiang.createSale();
    const asks = [null, {}, { quantity: 0 }, { quantity: -1 }, { quantity: 0.5 }, { quantity: '1' }];
    const bad = asks.map((ask) => purchaseEntry(sale, { ask }));
    await settle(sale, [purchaseEntry(sale), ...bad, purchaseEntry(sale)]);
    expect(await ordersOf(sale)).toHaveLength(2);
    expect(await rush(bad.length, (index) => poll(bad[index]))).toMatchObject(
      bad.map(() => ({ status: 'rejected', reason: 'invalid_state' })),
    );
  });

  it.concurrent(
    'an entry that leaves a needed column empty is rejected, and not tried for ever',
    async () => {
      const sale = await qiang.createSale();
      const bad = purchaseEntry(sale, { key: null });
      await settle(sale, [bad]);
      expect(await poll(bad)).toMatchObject({ status: 'rejected', reason: 'invalid_state' });
    },
  );

  it.concurrent('records that are not entries are dropped, and the others settle', async () => {
    const sale = await qiang.createSale();
    const flaws = [
      { userId: undefined },
      { userId: 7 },
      { userId: 'x'.repeat(600) },
      { id: 7 },
      { kind: 7 },
      { kind: 'auction' },
    ];
    const unreadable = ['{"id":', '', 'null', '[]', ...flaws.map((flaw) => purchaseEntry(sale, flaw))];
    await settle(sale, [purchaseEntry(sale), ...unreadable, purchaseEntry(sale)]);
    expect(await ordersOf(sale)).toHaveLength(2);
    expect(qiang.logs).toContain('Dropped a journal record');
  });
});
