import { beforeMoment, eventually, inSeconds, outcomeOf, rush, useQiang } from '../support';
import { buy, decided, verdictOf } from '../support/tries';

const ASYNC = { headers: { prefer: 'respond-async' } };

// No worker runs unless a test starts one, so whatever the gate admits stays pending.
const qiang = useQiang({ roles: ['api'] });
afterEach(async () => {
  await qiang.expectCleanAudit();
  await Promise.all(qiang.workers.map((worker) => worker.kill()));
});

const purchasesOf = (sale) => `/v1/sales/${sale.id}/purchases`;
const claimsOf = (packet) => `/v1/packets/${packet.id}/claims`;

const pollUntil = (status, user, { headers }) =>
  eventually(async () => {
    const { body } = await user.get(headers.location);
    expect(body).toMatchObject({ status });
    return body;
  });

describe('a second release', () => {
  const twoReleases = (at) => [{ quantity: 1 }, { quantity: 1, at }];

  it('opens at the gate on its millisecond, with no job running', async () => {
    const [early, late] = [qiang.user(), qiang.user()];
    const ask = (user, sale) => user.post(purchasesOf(sale), {}, ASYNC);
    const { sale, first, tooEarly, at } = await beforeMoment(async (at) => {
      const sale = await qiang.createSale({ releases: twoReleases(at) });
      return { sale, first: await ask(early, sale), tooEarly: await ask(late, sale) };
    });
    expect([first.status, outcomeOf(tooEarly)]).toEqual([202, 'sold_out']);

    const isDueAtGate = async () => {
      const [seconds, microseconds] = await qiang.redis.time();
      return seconds * 1000 + microseconds / 1000 >= Date.parse(at);
    };
    const second = await eventually(
      async () => {
        const wasDue = await isDueAtGate();
        const answer = await ask(late, sale);
        return (wasDue || outcomeOf(answer) !== 'sold_out') && { ...answer, isDue: await isDueAtGate() };
      },
      { intervalMs: 2, timeoutMs: 30_000 },
    );
    expect(second).toMatchObject({ status: 202, isDue: true });
    expect(outcomeOf(await qiang.user().post(purchasesOf(sale), {}, ASYNC))).toBe('sold_out');

    await qiang.spawn('worker');
    await pollUntil('awaiting_payment', early, first);
    await pollUntil('awaiting_payment', late, second);
  });

  it('opens on the direct path when the public view says so, and leftovers carry over', async () => {
    const view = async ({ id }) => (await qiang.anonymous.get(`/v1/sales/${id}`)).body;
    const { sale, before, tooEarly, at } = await beforeMoment(async (at) => {
      const sale = await qiang.createSale({
        releases: twoReleases(at),
        perUserLimit: 2,
        strategy: 'database',
      });
      return { sale, before: await view(sale), tooEarly: await buy(qiang.user(), sale, { quantity: 2 }) };
    });
    expect(before).toMatchObject({ available: 1, nextReleaseAt: at });
    expect(verdictOf(tooEarly)).toBe('sold_out');

    const opened = await eventually(async () => {
      const seen = await view(sale);
      return seen.serverTime >= at && seen;
    });
    expect(opened).toMatchObject({ available: 2, nextReleaseAt: null });
    expect(verdictOf(await buy(qiang.user(), sale, { quantity: 2 }))).toBe('won');
  });
});

describe('an admitted request', () => {
  it('is pending when the wait for its commit runs out', async () => {
    const [user, packet] = [qiang.user(), await qiang.sendPacket()];
    expect(await user.post(claimsOf(packet))).toMatchObject({ status: 202, body: { status: 'pending' } });
    expect(await qiang.balance(user.id)).toBe(0);
  });

  it('is answered after its commit on the direct path, whatever it prefers', async () => {
    const packet = await qiang.sendCampaign({ strategy: 'database' });
    const answer = await qiang.user().post(claimsOf(packet), {}, ASYNC);
    expect(answer).toMatchObject({ status: 201, body: { status: 'settled', position: 1 } });
  });

  it('can be polled and repeated while it is a pending claim', async () => {
    const [user, packet] = [qiang.user(), await qiang.sendPacket({ count: 1 })];
    const body = { packetId: packet.id, userId: user.id, status: 'pending', amount: null, position: null };
    const admitted = { status: 202, headers: { location: `${claimsOf(packet)}/me` }, body };
    expect(await user.post(claimsOf(packet), {}, ASYNC)).toMatchObject(admitted);
    expect(await user.post(claimsOf(packet), {}, ASYNC)).toMatchObject(admitted);
    expect(await user.get(admitted.headers.location)).toMatchObject({ status: 200, body });

    const other = qiang.user();
    expect(outcomeOf(await other.post(claimsOf(packet), {}, ASYNC))).toBe('sold_out');
    expect(outcomeOf(await other.get(admitted.headers.location))).toBe('not_found');
  });

  it('can be polled and repeated while it is a pending purchase', async () => {
    const [user, sale] = [qiang.user(), await qiang.createSale({ perUserLimit: 3 })];
    const { headers, body } = await user.post(purchasesOf(sale), { quantity: 2 }, ASYNC);
    expect(body).toMatchObject({ status: 'pending', quantity: 2, reason: null, orderId: null, payBy: null });
    expect(headers.location).toBe(`${purchasesOf(sale)}/${body.id}`);
    expect(await user.get(headers.location)).toMatchObject({ status: 200, body });
    expect(await user.list(purchasesOf(sale))).toEqual([body]);
    expect(outcomeOf(await qiang.user().get(headers.location))).toBe('not_found');

    expect(await user.post(purchasesOf(sale), { quantity: 2 }, ASYNC)).toMatchObject({ status: 202, body });
    expect((await user.post(purchasesOf(sale), { quantity: 1 }, ASYNC)).body).toMatchObject({
      code: 'purchase_in_progress',
      purchaseId: body.id,
    });
  });

  it('is settled after the process that admitted it was killed', async () => {
    const [user, packet, sale] = [qiang.user(), await qiang.sendPacket(), await qiang.createSale()];
    const claimed = await user.post(claimsOf(packet), {}, ASYNC);
    const bought = await user.post(purchasesOf(sale), { metadata: { cart: '购物车/1' } }, ASYNC);
    expect([claimed.status, bought.status]).toEqual([202, 202]);

    const [api] = qiang.apis;
    await api.kill();
    await Promise.all([api.start(), qiang.spawn('worker')]);

    const win = await pollUntil('settled', user, claimed);
    expect(await qiang.balance(user.id)).toBe(win.amount);
    expect(await decided(() => user.post(claimsOf(packet)))).toMatchObject({ status: 200, body: win });
    const { id, orderId } = await pollUntil('awaiting_payment', user, bought);
    expect(id).toBe(bought.body.id);
    expect(await user.list('/v1/orders')).toMatchObject([{ id: orderId, metadata: { cart: '购物车/1' } }]);
  });
});

// MySQL refuses a statement past its size limit, and the same batch would be tried again for ever.
describe('a backlog of the bulkiest input', () => {
  // JSON takes six bytes for a control character.
  const bulky = (length) => '\u0001'.repeat(length);
  const rowsOf = (count, query, params) =>
    eventually(async () => {
      const rows = await qiang.sql(query, params);
      return rows.length === count && rows;
    });

  it('is settled and expired in several transactions, with small rows of events', async () => {
    const sale = await qiang.createSale({ quantity: 100 });
    const body = { metadata: { note: bulky(2_000) } };
    await rush(100, () => qiang.user().post(purchasesOf(sale), body, ASYNC), { concurrency: 10 });
    const recipients = Array.from({ length: 1_000 }, (_, index) => index + bulky(125));
    const over = { senderId: 'bulky', recipients, startsAt: inSeconds(-60), endsAt: inSeconds(-30) };
    await rush(4, () => qiang.sendPacket(over), { concurrency: 1 });

    await qiang.spawn('worker');
    const orders = await rowsOf(100, 'SELECT createdAt FROM orders WHERE saleId = ?', [sale.id]);
    const refunds = await rowsOf(4, 'SELECT createdAt FROM refunds WHERE userId = ?', ['bulky']);
    for (const rows of [orders, refunds]) {
      expect(new Set(rows.map(({ createdAt }) => +createdAt)).size).toBeGreaterThan(1);
    }
    expect(await qiang.sql('SELECT seq FROM events WHERE LENGTH(payload) > 1100000')).toEqual([]);
  });
});
