import { hash } from 'node:crypto';
import { ErasureAndFullAudit1799400000300 } from '../../migrations/1799400000300-erasure-and-full-audit';
import { partitionOf } from '../../src/gate';
import { searchFor } from '../../src/operations/users/mentions';
import { MentionsRepository } from '../../src/operations/users/mentions.repository';
import { HASH_TAGS, idFloor, newId } from '../../src/platform';
import { CASH_ENV, cashOf } from '../payouts/suite';
import { ticketStepsOf, take } from '../raffles/tickets';
import { join } from '../rooms/places';
import { SHOP, useTill } from '../providers/till';
import { AlipayStandIn, StripeStandIn } from '../servers';
import { eventually, inSeconds, rush, tally, unique, useQiang } from '../support';
import { decided } from '../support/tries';
import { columnsOf, placesWith } from '../support/everywhere';
import { rerun } from '../support/rerun';
import { buy, claim, stepsOf, tap } from '../support/steps';
import { useWebhookReceiver } from '../support/webhook-receiver';

const stripe = new StripeStandIn();
const till = useTill([stripe, new AlipayStandIn()], {
  roles: ['api', 'api', 'worker'],
  env: { ...CASH_ENV, WINNINGS_HOLD_SECONDS: '1', RATE_LIMIT_USER: '1000/600' },
});
const { qiang } = till;
const tickets = ticketStepsOf(qiang);

const NOWHERE = { tables: [], keys: [] };
const pathOf = (userId) => `/v1/admin/users/${encodeURIComponent(userId)}`;
const erase = (userId) => qiang.admin.post(`${pathOf(userId)}/erasure`);
const untilErased = (userId) =>
  eventually(async () =>
    expect(await erase(userId)).toMatchObject({ status: 200, body: { status: 'done' } }),
  );
const close = (sale) => post(`sales/${sale.id}/close`);

async function post(path, body?, options?) {
  const answer = await qiang.admin.post(`/v1/admin/${path}`, body, options);
  expect([path, answer.body?.code]).toEqual([path, undefined]);
  return answer.body;
}

/** Winnings take a second to ripen. */
async function emptyWallet(userId) {
  const amount = await qiang.balance(userId);
  await eventually(() => post(`wallets/${encodeURIComponent(userId)}/withdrawals`, { amount }));
}

/** A user who has been through every kind of rush, beside a neighbour. All of it has ended. */
async function fullLife(id, address, neighbour) {
  const [user, other, metadata] = [qiang.user(id), qiang.user(neighbour), { address }];
  const encoded = encodeURIComponent(id);
  const topUp = [
    `wallets/${encoded}/deposits`,
    { amount: 10_000, reference: `in-${id}` },
    { key: `in-${encoded}` },
  ];
  await post(...topUp);
  await post(`wallets/${encoded}/withdrawals`, { amount: 1, reference: `out-${encoded}` });

  const cash = cashOf(till, stripe);
  await cash.setPayee(encoded, { name: address });
  await cash.until('payouts', (await cash.ask(id, 1_000)).body, { status: 'completed' });
  await cash.until('top-ups', await cash.toppedUp(id), { status: 'paid' });
  const gift = (await user.post('/v1/packets', { amount: 2_000, count: 1 })).body;
  await claim(other, gift);

  const promotion = await qiang.createPromotion({ sizes: 3, perUserLimit: 4 });
  const abandoned = await till.placeOrder(promotion.sales[0], user, { metadata });
  const returnUrl = `${SHOP}/back?user=${encoded}`;
  const atAlipay = await decided(() => till.ask(abandoned, { provider: 'alipay', returnUrl }));
  expect(atAlipay.body).toMatchObject({ status: 'open' });
  await decided(() => till.cancel(abandoned));
  const fromWallet = await till.placeOrder(promotion.sales[0], user);
  await till.adjust(fromWallet, { metadata });
  await till.pay(fromWallet);
  await till.refund(fromWallet, { amount: 100, note: `Left at ${address}` });
  const atProvider = await till.placeOrder(promotion.sales[1], user, { metadata });
  const { body: checkout } = await decided(() => till.ask(atProvider));
  stripe.open(checkout);
  stripe.pay(checkout);
  await till.deliverAll();
  await qiang.sql('UPDATE checkouts SET openId = ? WHERE id = ?', [id, checkout.id]);
  await till.untilStatus(`refunds/${(await till.refund(atProvider, { amount: 1 })).body.id}`, 'completed');
  const reported = await till.placeOrder(promotion.sales[2], user);
  const payment = { provider: 'bank', reference: `paid-${encoded}`, amount: reported.total };
  await post(`orders/${reported.id}/payments`, payment);
  const refund = await post(`orders/${reported.id}/refunds`, { amount: 1 }, { key: `back-${encoded}` });
  await post(`refunds/${refund.id}/fail`, { reference: `try-${id}`, note: `No account for ${id}` });
  const completion = [`refunds/${refund.id}/complete`, { reference: `back-${id}` }];
  await post(...completion);
  await till.placeOrder(promotion.sales[1], other, { metadata: { address: 'Next door' } });
  await post(`promotions/${promotion.id}/close`, { cancelUnpaid: true });

  // The gate does not hear of this pause, so it admits a purchase that MySQL rejects.
  const paused = await qiang.createSale();
  await stepsOf(qiang).pauseUnheard(paused);
  expect(await buy(user, paused, { metadata })).toMatchObject({ body: { code: 'paused' } });
  await close(paused);
  expect(await buy(user, paused)).toMatchObject({ body: { code: 'ended' } });
  await eventually(async () => (await qiang.sql('SELECT 1 FROM attempts WHERE userId = ?', [id])).length > 0);

  const raffle = await tickets.createRaffle({ price: 0 });
  await Promise.all([take(user, raffle, { metadata }), take(other, raffle)]);
  await tickets.draw(raffle);
  await tickets.untilStatuses(raffle, ['offered', 'offered']);
  await close(raffle);

  const drop = await qiang.createSale({ waitingRoom: { rate: 10 } });
  expect((await join(user, drop)).body.status).toBe('called');
  await close(drop);

  const sent = (
    await user.post('/v1/packets', { amount: 300, count: 3, greeting: `From ${address}`, metadata })
  ).body;
  await claim(other, sent);
  await post(`packets/${sent.id}/expire`);
  await claim(other, await qiang.sendCampaign({ senderId: id, count: 1, recipients: [neighbour] }));
  const inChat = await post('packets', { senderId: id, amount: 5, count: 1, group: `chat:${id}` });
  await post(`packets/${inChat.id}/expire`);
  const received = await qiang.sendPacket({
    senderId: neighbour,
    count: 1,
    greeting: 'Good luck',
    passphrase: 'open',
  });
  await claim(user, received, { passphrase: 'open' });
  await post(`packets/${(await qiang.sendPacket({ recipients: [id, neighbour], count: 2 })).id}/expire`);

  const rain = await qiang.createRain({ senderId: id, title: `From ${id}` });
  await tap(user, rain);
  await post(`rains/${rain.id}/rounds/1/end`);

  await post('blocklist', { userIds: [unique('bot'), id] });
  await post('blocklist', { userIds: [id, ...Array.from({ length: 99 }, () => unique('b'.repeat(100)))] });
  await qiang.admin.delete(`/v1/admin/blocklist/${encodeURIComponent(id)}`);
  await emptyWallet(id);
  const repeatable = [topUp, [`orders/${reported.id}/payments`, payment], completion];
  return { promotion, raffle, fromWallet, atProvider, received, repeatable };
}

describe('a user who took part in everything', () => {
  const [mark, address, neighbour] = [unique('li'), unique('12 Nanjing Road'), unique('mei')];
  const id = `李 "${mark}"`;
  let life, before;

  beforeAll(async () => {
    life = await fullLife(id, address, neighbour);
    before = await placesWith(qiang, mark, address);
  });

  it('is in every table that has a column for a user, so a new table must join this test', async () => {
    const lacking = (await columnsOf(qiang))
      .filter(
        ({ table, column }) => /userId|senderId|holder|scope/i.test(column) && !before.tables.includes(table),
      )
      .map(({ table }) => table);
    expect(lacking).toEqual(['erasures']);
    expect(before.keys.length).toBeGreaterThan(3);
  });

  it('gets the rows of each table that names them, and no secret or neighbour', async () => {
    const { body, text } = await qiang.admin.get(`${pathOf(id)}/data`);
    // That table only finds a payment by its reference.
    const tables = before.tables.filter((table) => table !== 'payment_references');
    expect(tables.filter((table) => !body.records[table]?.length)).toEqual([]);
    expect(body.records.orders).toContainEqual(
      expect.objectContaining({ id: life.fromWallet.id, metadata: { address } }),
    );
    expect(body.records.packet_recipients).toHaveLength(1);
    expect(text).not.toMatch(new RegExp(`Next door|Good luck|"secret"|${neighbour}`));
  });

  describe('once erased', () => {
    let report, eventIds;
    const eventsNow = () => qiang.admin.list('/v1/admin/events');

    beforeAll(async () => {
      report = await till.read(`promotions/${life.promotion.id}/report`);
      eventIds = (await eventsNow()).map((event) => event.id);
      await untilErased(id);
    });

    it('is in no table and no Redis key, and the audit is clean', async () => {
      expect(await placesWith(qiang, mark, address)).toEqual(NOWHERE);
      await qiang.expectCleanAudit();
    });

    it('has one alias everywhere, and leaves the sums, the feed and the neighbour as they were', async () => {
      const { userId: alias, metadata } = await till.read(`orders/${life.fromWallet.id}`);
      expect([alias, metadata]).toEqual([expect.stringMatching(/^erased-[0-9a-f]{32}$/), null]);
      expect(await till.read(`packets/${life.received.id}`)).toMatchObject({
        greeting: 'Good luck',
        luckiest: { userId: alias },
      });
      expect(await till.read(`promotions/${life.promotion.id}/report`)).toEqual(report);

      const events = await eventsNow();
      expect(events.map((event) => event.id)).toEqual(eventIds);
      const ordered = events
        .filter(({ type }) => type === 'order.created')
        .map(({ data }) => [data.userId, data.metadata]);
      expect(ordered).toEqual(
        expect.arrayContaining([
          [alias, null],
          [neighbour, { address: 'Next door' }],
        ]),
      );
    });

    it("leaves the raffle's proof right", async () => {
      const { code, stdout } = await qiang.cli(['verify', `${qiang.url}/v1/sales/${life.raffle.id}`]);
      expect([code, stdout]).toEqual([0, expect.stringContaining('The draw is right.')]);
    });

    it('is logged without a name, and a repeat is done too', async () => {
      const { body } = await erase(id);
      await eventually(async () =>
        expect(await qiang.admin.list(`/v1/admin/actions?target=${body.id}`)).toMatchObject([
          { route: '/v1/admin/users/:userId/erasure', status: 200 },
        ]),
      );
    });

    it('cannot be refunded to the wallet, but can through the provider', async () => {
      expect(await till.refund(life.fromWallet)).toMatchObject({
        status: 409,
        body: { code: 'invalid_state', detail: expect.stringContaining('erased') },
      });
      const { body: refund } = await till.refund(life.atProvider, { restockQuantity: 1 });
      await till.untilStatus(`refunds/${refund.id}`, 'completed');
      expect(await placesWith(qiang, mark, address)).toEqual(NOWHERE);
    });

    it('has an alias that takes no money, no part, no block and no token', async () => {
      const { userId: alias } = await till.read(`orders/${life.fromWallet.id}`);
      const rounds = [{ startsAt: inSeconds(5), endsAt: inSeconds(60), amount: 5, count: 1 }];
      const rain = { senderId: alias, title: 'Rain', tapsPerRound: 1, winsPerUser: 1, odds: 1, rounds };
      const answers = await Promise.all([
        qiang.admin.post(`/v1/admin/wallets/${alias}/deposits`, { amount: 5 }),
        qiang.admin.post('/v1/admin/packets', { senderId: alias, amount: 5, count: 1 }),
        qiang.user().post('/v1/packets', { amount: 5, count: 1, recipients: [alias] }),
        qiang.admin.post('/v1/admin/rains', rain),
        qiang.admin.put(`/v1/admin/blocklist/${alias}`),
        erase(alias),
      ]);
      expect(answers.map(({ status, body }) => [status, body?.errors?.[0].code])).toEqual(
        answers.map(() => [400, 'erased_user']),
      );
      expect((await qiang.user(alias).get('/v1/orders')).status).toBe(401);
    });

    it('is erased again from a list of recipients that names them later', async () => {
      await post(`packets/${(await qiang.sendPacket({ recipients: [id], count: 1 })).id}/expire`);
      await untilErased(id);
      expect(await placesWith(qiang, mark)).toEqual(NOWHERE);
    });

    it("still has the host's repeats recognised, though their keys and references named the user", async () => {
      for (const [path, body, options] of life.repeatable)
        expect([path, (await qiang.admin.post(`/v1/admin/${path}`, body, options)).status]).toEqual([
          path,
          200,
        ]);
      expect(await qiang.balance(id)).toBe(0);
    });

    it('loses what an earlier release left behind when the migration runs, whose keys stay used', async () => {
      const { userId: alias } = await till.read(`orders/${life.fromWallet.id}`);
      const [old, [path, body, { key }]] = [unique('old'), life.repeatable[0]];
      await qiang.sql(`UPDATE ledger_entries SET reference = ? WHERE holder IN (?, '')`, [old, alias]);
      await qiang.sql(
        `UPDATE actions SET body = JSON_OBJECT('reference', ?) WHERE target = ? AND route LIKE '%/deposits'`,
        [old, alias],
      );
      await qiang.sql(`UPDATE checkouts SET handout = JSON_SET(handout, '$.url', ?) WHERE orderId = ?`, [
        old,
        life.atProvider.id,
      ]);
      const digest = hash('sha256', key, 'base64');
      const [used] = await qiang.sql('SELECT * FROM idempotency_keys WHERE idempotencyKey = ?', [digest]);
      await qiang.sql('DELETE FROM idempotency_keys WHERE idempotencyKey = ?', [digest]);
      const row = { ...used, scope: 'operators', idempotencyKey: key };
      await qiang.sql('INSERT INTO idempotency_keys (??) VALUES (?)', [Object.keys(row), Object.values(row)]);
      expect((await placesWith(qiang, old, key)).tables.sort()).toEqual([
        'actions',
        'checkouts',
        'idempotency_keys',
        'ledger_entries',
      ]);

      await rerun(qiang, new ErasureAndFullAudit1799400000300());
      expect(await placesWith(qiang, old, key)).toEqual(NOWHERE);
      expect((await qiang.admin.post(`/v1/admin/${path}`, body, { key })).status).toBe(200);
    });

    it('may come back as a new user', async () => {
      expect((await qiang.admin.get(`${pathOf(id)}/timeline`)).body.items).toEqual([]);
      expect(await till.placeOrder(await qiang.createSale(), qiang.user(id))).toMatchObject({ userId: id });
    });
  });
});

describe('an erasure', () => {
  it('of an id that nothing names is not found, also when it is repeated', async () => {
    const id = unique('nobody');
    for (let round = 0; round < 2; round++)
      await eventually(async () =>
        expect(await erase(id)).toMatchObject({ status: 404, body: { code: 'not_found' } }),
      );
    expect(await placesWith(qiang, id)).toEqual(NOWHERE);
  });

  it('searches no further than its own time, however much is logged afterwards', async () => {
    const [createdAt, later] = [new Date('2090-01-01'), new Date('2090-01-02')];
    const rows = Array.from({ length: 1_001 }, () => newId(later)).map((id) => [
      id,
      id,
      'op',
      'POST',
      '/',
      '{}',
      later,
    ]);
    await qiang.sql(
      'INSERT INTO actions (id, subjectId, operator, method, route, params, createdAt) VALUES ?',
      [rows],
    );
    const sql = { values: async (...query) => (await qiang.sql(...query)).flatMap(Object.values) };
    const endWith = async (bound) =>
      (
        await new MentionsRepository().scan(sql, 'actions', idFloor(createdAt), {
          ...searchFor('a', 'b'),
          ...bound,
        })
      ).end;
    const ends = [await endWith({}), await endWith({ createdAt, lastEventSeq: 0 })];
    await qiang.sql('DELETE FROM actions WHERE id > ?', [idFloor(createdAt)]);
    expect(ends).toEqual([expect.any(String), undefined]);
  });

  it('finds a user who was only ever a recipient', async () => {
    const id = unique('guest');
    await post(`packets/${(await qiang.sendPacket({ recipients: [id], count: 1 })).id}/expire`);
    await untilErased(id);
    expect(await placesWith(qiang, id)).toEqual(NOWHERE);
  });

  it('is refused with every reason, and changes nothing, until each is gone', async () => {
    const [user, sale] = [qiang.user(), await qiang.createSale({ perUserLimit: 2 })];
    const paid = await till.placeOrder(sale, user);
    await till.report(paid);
    const { body: refund } = await till.refund(paid, { amount: 1 });
    const unpaid = await till.placeOrder(sale, user);
    await qiang.deposit(paid.userId, 5);
    await post('blocklist', { userIds: [paid.userId] });

    const remedies = {
      blocked: () => qiang.admin.delete(`/v1/admin/blocklist/${paid.userId}`),
      balance: () => emptyWallet(paid.userId),
      open_order: () => till.cancel(unpaid),
      money_owed: () => post(`refunds/${refund.id}/complete`, { reference: 'back' }),
      live_part: () => close(sale),
    };
    for (const [index, remedy] of Object.values(remedies).entries()) {
      const reasons = Object.keys(remedies).slice(index);
      expect(await erase(paid.userId)).toMatchObject({
        status: 409,
        body: { code: 'invalid_state', reasons },
      });
      expect(await till.read(`orders/${paid.id}`)).toMatchObject({ userId: paid.userId });
      await remedy();
    }
    await untilErased(paid.userId);
  });

  it.each(
    Object.entries({
      'a promotion of which another sale is open': async (id) => {
        const { sales } = await qiang.createPromotion({ sale: { price: 0 } });
        await till.placeOrder(sales[0], qiang.user(id));
        await close(sales[0]);
      },
      'a raffle': async (id) => take(qiang.user(id), await tickets.createRaffle()),
      'a packet that they have claimed from': async (id) => {
        await claim(qiang.user(id), await qiang.sendPacket());
        await emptyWallet(id);
      },
      'a packet that is for them': (id) => qiang.sendPacket({ recipients: [id], count: 1 }),
      'a rain': async (id) =>
        tap(
          qiang.user(id),
          await qiang.createRain({
            rounds: [{ amount: 0, count: 0, prizes: [{ code: 'tea', title: 'Tea', count: 5 }] }],
          }),
        ),
    }),
  )('never resets a limit in %s', async (_, takePart) => {
    const id = unique('user');
    await takePart(id);
    expect((await erase(id)).body.reasons).toEqual(['live_part']);
  });

  it('keeps what the user won in from being reopened, which would give them a new limit', async () => {
    const id = unique('user');
    const [promotion, rain] = [await qiang.createPromotion({ sale: { price: 0 } }), await qiang.createRain()];
    await till.placeOrder(promotion.sales[0], qiang.user(id));
    await tap(qiang.user(id), rain);
    await post(`rains/${rain.id}/rounds/1/end`);
    await emptyWallet(id);
    const endAt = (sale, seconds) =>
      qiang.admin.patch(`/v1/admin/sales/${sale.id}`, {
        startsAt: inSeconds(-60),
        endsAt: inSeconds(seconds),
      });
    for (const sale of promotion.sales) await endAt(sale, -1);
    await untilErased(id);

    const times = { startsAt: inSeconds(5), endsAt: inSeconds(600) };
    const answers = [
      ...(await Promise.all(promotion.sales.map((sale) => endAt(sale, 600)))),
      await qiang.admin.post(`/v1/admin/promotions/${promotion.id}/sales`, {
        sku: 'more',
        title: 'More',
        price: 1,
        releases: [{ quantity: 1 }],
        ...times,
      }),
      await qiang.admin.post(`/v1/admin/rains/${rain.id}/rounds`, {
        amount: 0,
        count: 0,
        prizes: [{ code: 'a', title: 'A', count: 1 }],
        ...times,
      }),
    ];
    expect(answers.map(({ body }) => body.detail)).toEqual(
      Array(4).fill(expect.stringContaining('erased or purged')),
    );
  });

  it('lets a promotion with no limit go on', async () => {
    const { id, sales } = await qiang.createPromotion({
      sizes: 1,
      perUserLimit: undefined,
      sale: { price: 0 },
    });
    const { userId } = await till.placeOrder(sales[0]);
    await close(sales[0]);
    await untilErased(userId);
    const more = {
      sku: 'more',
      title: 'More',
      price: 1,
      releases: [{ quantity: 1 }],
      endsAt: inSeconds(600),
    };
    expect((await post(`promotions/${id}/sales`, more)).sales).toHaveLength(2);
  });

  it("lets no replay of the user's entry order again, or bring their address back", async () => {
    const [address, sale] = [unique('Road'), await qiang.createSale({ price: 0 })];
    const { userId, purchaseId, createdAt } = await till.placeOrder(sale, qiang.user(), {
      metadata: { address },
    });
    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { endsAt: inSeconds(0) });
    await untilErased(userId);

    const entry = {
      ...{ id: purchaseId, kind: 'sale', subjectId: sale.id, userId, at: Date.parse(createdAt) - 1 },
      ask: { quantity: 1, metadata: JSON.stringify({ address }) },
      grant: { price: 0, version: 1, taken: 0 },
    };
    const journal = `${qiang.keyPrefix}:{${HASH_TAGS[partitionOf(sale.id)]}}:journal`;
    await qiang.redis.xadd(journal, '*', 'entry', JSON.stringify(entry));
    await eventually(async () => (await qiang.redis.xlen(journal)) === 0);
    await eventually(async () => expect(await placesWith(qiang, userId, address)).toEqual(NOWHERE));
    expect(await till.read(`sales/${sale.id}/report`)).toMatchObject({ ordered: 1 });
  });

  it('unblocks the id in a process that slept through the lift', async () => {
    const [id, sale, [awake, asleep]] = [unique('user'), await qiang.createSale(), qiang.apis];
    await qiang.admin.put(`/v1/admin/blocklist/${id}`, undefined, { via: asleep });
    await asleep.freeze();
    await qiang.admin.via(awake).delete(`/v1/admin/blocklist/${id}`);
    const { status } = await qiang.admin.via(awake).post(`${pathOf(id)}/erasure`);
    await asleep.thaw();
    expect(status).toBeLessThan(300);
    await eventually(async () => (await buy(qiang.user(id).via(asleep), sale)).status === 201);
  });

  it('leaves alone whoever and whatever only looks like the user', async () => {
    const sale = await qiang.createSale({ price: 0, sku: '42' });
    const [, kept] = await Promise.all(
      ['42', '421'].map((id) => till.placeOrder(sale, qiang.user(id), { metadata: { size: '42' } })),
    );
    const large = await qiang.createPromotion({
      sizes: 80,
      sale: { price: 42, metadata: { userId: 'x' } },
    });
    await close(sale);
    await untilErased('42');
    expect((await qiang.admin.list(`/v1/admin/actions?target=${large.id}`))[0].body).toContain('"price":42');
    const events = (await qiang.admin.list('/v1/admin/events')).filter(({ data }) => data.saleId === sale.id);
    expect(events.map(({ data }) => data.sku)).toEqual(['42', '42', '42', '42']);
    expect(events.filter(({ data }) => data.id === kept.id).map(({ data }) => data)).toEqual([kept, kept]);
    expect(events.filter(({ data }) => data.userId === '42')).toEqual([]);
  });

  it('races purchases, deposits and restocks without losing a unit, a cent or a limit', async () => {
    const [old, live] = [
      await qiang.createSale({ price: 0, quantity: 40 }),
      await qiang.createSale({ price: 0, quantity: 99 }),
    ];
    const orders = await rush(40, () => till.placeOrder(old));
    await close(old);
    const acts = [
      ({ userId }) => buy(qiang.user(userId), live),
      ({ userId }) => qiang.admin.post(`/v1/admin/wallets/${userId}/deposits`, { amount: 5 }),
      ({ id }) => qiang.admin.post(`/v1/admin/orders/${id}/restocks`, { quantity: 1 }),
    ];
    const race = async (index) => {
      const erasing = erase(orders[index].userId);
      // Each read lets the erasure get a little further first.
      for (let read = 0; read < index % 10; read++) await till.read(`orders/${orders[index].id}`);
      await acts[index % 3](orders[index]);
      return erasing;
    };
    const answers = await rush(40, race, { concurrency: 4 });
    expect(tally(answers)[500]).toBeUndefined();
    expect(answers.filter(({ status }) => status < 300).length).toBeGreaterThan(10);
    expect(
      await qiang.sql(`SELECT id FROM orders WHERE saleId = ? AND userId LIKE 'erased-%'`, [live.id]),
    ).toEqual([]);
    expect(
      await qiang.sql(`SELECT userId FROM wallets WHERE balance > 0 AND userId LIKE 'erased-%'`),
    ).toEqual([]);
    const sold = (await qiang.admin.list('/v1/admin/events')).filter(({ data }) => data.saleId === live.id);
    expect(sold.filter(({ data }) => data.userId.startsWith('erased-'))).toEqual([]);
    await qiang.expectCleanAudit();
  });

  it('is finished by a worker after the process that began it has died', async () => {
    // On a busy machine the earlier tests leave erasures running, which would count below and go first.
    await eventually(
      async () => (await qiang.sql('SELECT id FROM erasures WHERE finishedAt IS NULL')).length === 0,
      { timeoutMs: 60_000 },
    );
    const [address, sale] = [unique('Road'), await qiang.createSale({ price: 0 })];
    const { userId } = await till.placeOrder(sale, qiang.user(), { metadata: { address } });
    await close(sale);
    await qiang.admin.list('/v1/admin/events');
    const holder = await qiang.pool.getConnection();
    await holder.query('START TRANSACTION');
    const [[{ seq }]] = await holder.query('SELECT MAX(seq) AS seq FROM events');
    await holder.query('SELECT 1 FROM events WHERE seq = ? FOR UPDATE', [seq]);

    const asked = erase(userId).catch(() => undefined);
    const { id } = await eventually(
      async () =>
        (await qiang.sql(`SELECT id FROM erasures WHERE userId = ? AND stage = 'events'`, [userId]))[0] ??
        false,
    );
    const { apis, workers } = qiang;
    await Promise.all([...apis, ...workers].map((each) => each.kill()));
    await asked;
    await holder.query('ROLLBACK');
    holder.release();
    await Promise.all(apis.map((each) => each.start()));
    expect(await till.read(`erasures/${id}`)).toMatchObject({ status: 'running', finishedAt: null });
    expect((await qiang.admin.get('/metrics')).text).toContain('qiang_erasures_running 1');
    await qiang.expectCleanAudit();

    await workers[0].start();
    await till.untilStatus(`erasures/${id}`, 'done');
    expect(await placesWith(qiang, userId, address)).toEqual(NOWHERE);
  });
});

describe('with webhooks that wait in Redis', () => {
  const receiver = useWebhookReceiver();
  const shop = useQiang({ env: () => ({ ...receiver.env, WEBHOOK_CONCURRENCY: '1' }) });

  it("an erasure withdraws the user's", async () => {
    receiver.hold();
    const [address, sale] = [unique('Road'), await shop.createSale({ price: 0 })];
    await buy(shop.user(), sale);
    await eventually(() => receiver.held.length > 0);
    const { userId } = (await buy(shop.user(), sale, { metadata: { address } })).body;
    await eventually(
      async () => (await placesWith(shop, address)).keys.filter((key) => key.includes('bull')).length === 2,
    );
    await shop.admin.post(`/v1/admin/sales/${sale.id}/close`);
    await eventually(async () => (await shop.admin.post(`${pathOf(userId)}/erasure`)).status === 200);
    expect(await placesWith(shop, userId, address)).toEqual(NOWHERE);
    receiver.accept();
  });
});
