import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { eventually, inSeconds, outcomeOf, rush, tally, unique, useQiang } from '../support';
import { useHeldRows } from '../support/held-rows';

const qiang = useQiang({
  roles: ['all', 'api'],
  ownRedis: true,
  env: { BLOCKLIST_LIMIT: '12000', CHALLENGE_DIFFICULTY: '20', RATE_LIMIT_USER: '1000/600' },
});

const hold = useHeldRows(qiang);

const blockPath = (userId) => `/v1/admin/blocklist/${encodeURIComponent(userId)}`;
const buy = (user, sale, body?) => user.post(`/v1/sales/${sale.id}/purchases`, body);
const claim = (user, packet, body?) => user.post(`/v1/packets/${packet.id}/claims`, body);
/** A packet that is not there takes nothing, so this can be asked again and again. */
const probe = async (user) => outcomeOf(await claim(user, { id: 'nosuchpacket' }));

async function expectEverywhere(user, outcome) {
  for (const process of qiang.apis)
    await eventually(async () => (await probe(user.via(process))) === outcome);
}

/** On a slow machine a win may be answered as pending first. */
const won = (ask) =>
  eventually(async () => {
    const response = await ask();
    expect([200, 201]).toContain(response.status);
    return response.body;
  });

describe('the challenge', () => {
  const encode = (payload) => btoa(JSON.stringify(payload));

  async function solve(user, subject) {
    const { status, body: challenge } = await user.post('/v1/challenges', subject);
    expect(status).toBe(201);
    return { challenge, solution: await solveChallenge({ challenge, deriveKey }) };
  }

  test.each(['redis', 'database'])('is switched on and off while a %s sale runs', async (strategy) => {
    const sale = await qiang.createSale({ strategy });
    const [early, user, late] = [qiang.user(), qiang.user(), qiang.user()];
    await won(() => buy(early, sale));
    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { challenge: true });

    expect(outcomeOf(await buy(user, sale))).toBe('challenge_required');
    expect(await buy(early, sale, { solution: 'stale' })).toMatchObject({ status: 200 });
    const solution = encode(await solve(user.via(qiang.apis[0]), { saleId: sale.id }));
    await won(() => buy(user.via(qiang.apis[1]), sale, { solution }));

    await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { challenge: false });
    await won(() => buy(late, sale));
  });

  test('accepts only the true solution, from its user, for its packet', async () => {
    const [packet, other] = [await qiang.sendPacket(), await qiang.sendPacket()];
    for (const { id } of [packet, other])
      await qiang.admin.patch(`/v1/admin/packets/${id}`, { challenge: true });
    const user = qiang.user();
    const payload = await solve(user, { packetId: packet.id });
    const { challenge } = payload;
    const solution = encode(payload);
    const prolonged = { ...challenge, parameters: { ...challenge.parameters, expiresAt: 4e9 } };
    const bad = [
      encode({
        challenge,
        solution: { counter: 0, derivedKey: challenge.parameters.keyPrefix.padEnd(64, '0') },
      }),
      encode({ ...payload, challenge: prolonged }),
      encode({ ...payload, challenge: { parameters: challenge.parameters } }),
      encode(null),
      '抢',
    ];

    const responses = await Promise.all([
      claim(qiang.user(), packet, { solution }),
      claim(user, other, { solution }),
      ...bad.map((each) => claim(user, packet, { solution: each })),
    ]);
    expect(tally(responses)).toEqual({ challenge_failed: 7 });
    await won(() => claim(user, packet, { solution }));
  });

  test('expires, and is issued no faster than the limit per user', async () => {
    const hasty = await qiang.spawn('api', { CHALLENGE_TTL_SECONDS: '1', RATE_LIMIT_USER: '1/600' });
    const sale = await qiang.createSale({ challenge: true });
    const user = qiang.user().via(hasty);
    const payload = await solve(user, { saleId: sale.id });
    expect(outcomeOf(await user.post('/v1/challenges', { saleId: sale.id }))).toBe('rate_limited');

    await eventually(() => Date.now() > payload.challenge.parameters.expiresAt * 1000);
    expect(outcomeOf(await buy(user, sale, { solution: encode(payload) }))).toBe('challenge_failed');
    await hasty.kill();
  });

  test.each([{}, { saleId: 'abcdef', packetId: 'abcdef' }, { saleId: 'Not an id' }])(
    'is not issued for %j',
    async (body) =>
      expect(outcomeOf(await qiang.user().post('/v1/challenges', body))).toBe('validation_failed'),
  );
});

describe('the blocklist', () => {
  test('stops exactly that user from claiming and buying, in every process, until it is lifted', async () => {
    const [sale, packet] = [await qiang.createSale(), await qiang.sendPacket()];
    const user = qiang.user(unique('böb/抢'));
    for (let time = 0; time < 2; time++)
      expect(await qiang.admin.put(blockPath(user.id))).toMatchObject({ status: 204, text: '' });
    await expectEverywhere(user, 'blocked');

    const responses = [
      buy(user, sale),
      claim(user, packet),
      user.post('/v1/challenges', { saleId: sale.id }),
    ];
    expect(tally(await Promise.all(responses))).toEqual({ blocked: 3 });
    expect(await user.get('/v1/wallet')).toMatchObject({ status: 200 });
    expect(await probe(qiang.user(user.id.toUpperCase()))).toBe('not_found');
    expect(await qiang.admin.list('/v1/admin/blocklist')).toEqual([
      { userId: user.id, createdAt: expect.any(String) },
    ]);
    expect(await qiang.admin.list(`/v1/admin/blocklist?from=${inSeconds(60)}`)).toEqual([]);

    for (let time = 0; time < 2; time++)
      expect(await qiang.admin.delete(blockPath(user.id))).toMatchObject({ status: 204 });
    await expectEverywhere(user, 'not_found');
    expect(await qiang.admin.list('/v1/admin/blocklist')).toEqual([]);
  });

  test('stops a user from sending packets, but answers the repeat of one that was sent', async () => {
    const user = qiang.user();
    const send = (key, client = user) => client.post('/v1/packets', { amount: 100, count: 1 }, { key });
    await qiang.deposit(user.id, 1_000);
    const { body: sent } = await send('before');
    await qiang.admin.put(blockPath(user.id));
    await expectEverywhere(user, 'blocked');

    for (const process of qiang.apis)
      expect(await send('after', user.via(process))).toMatchObject({
        status: 403,
        body: { code: 'blocked' },
      });
    expect(await send('before')).toMatchObject({ status: 200, body: { id: sent.id } });
    expect(await qiang.balance(user.id)).toBe(900);

    // An operator can still call the packet back, and take the winnings out.
    await qiang.admin.post(`/v1/admin/packets/${sent.id}/expire`);
    await eventually(async () => (await qiang.balance(user.id)) === 1_000);
    const withdrawal = await qiang.admin.post(`/v1/admin/wallets/${user.id}/withdrawals`, { amount: 900 });
    expect(withdrawal.status).toBe(201);

    await qiang.admin.delete(blockPath(user.id));
    await expectEverywhere(user, 'not_found');
    expect((await send('after')).status).toBe(201);
  });

  test("cancels only the blocked users' unpaid orders, and only when asked", async () => {
    const sale = await qiang.createSale();
    const users = Array.from({ length: 4 }, () => qiang.user());
    const purchases = await rush(4, (index) => won(() => buy(users[index], sale)));
    const [unpaid, paid, spared] = users;
    await qiang.deposit(paid.id, 500);
    await paid.post(`/v1/orders/${purchases[1].orderId}/pay`);

    await qiang.admin.put(blockPath(spared.id));
    const response = await qiang.admin.post('/v1/admin/blocklist', {
      userIds: [unpaid.id, paid.id, paid.id],
      cancelUnpaid: true,
    });
    expect(response).toMatchObject({ status: 200, body: { added: 2, cancelledOrders: 1 } });
    const orders = await rush(4, (index) => qiang.admin.get(`/v1/admin/orders/${purchases[index].orderId}`));
    expect(orders.map(({ body }) => body.status)).toEqual([
      'cancelled',
      'paid',
      'awaiting_payment',
      'awaiting_payment',
    ]);
    await qiang.expectCleanAudit();
  });

  test('does not call the cancelling done while a purchase is pending', async () => {
    const [sale, bot] = [await qiang.createSale(), qiang.user()];
    const block = () => qiang.admin.put(blockPath(bot.id), { cancelUnpaid: true });
    const release = await hold('sales', sale);
    const headers = { prefer: 'respond-async' };
    expect((await bot.post(`/v1/sales/${sale.id}/purchases`, {}, { headers })).status).toBe(202);

    expect(outcomeOf(await block())).toBe('try_again');
    expect(await probe(bot)).toBe('blocked');

    await release();
    await eventually(async () => (await block()).status === 204);
    expect(await bot.list('/v1/orders')).toMatchObject([{ status: 'cancelled' }]);
    await qiang.admin.delete(blockPath(bot.id));
    await qiang.expectCleanAudit();
  });

  test('takes users in bulk up to its limit, and needs no Redis', async () => {
    await qiang.redisServer.kill();
    const blockMany = (prefix, length) =>
      qiang.admin.post('/v1/admin/blocklist', {
        userIds: Array.from({ length }, (_, index) => `${prefix}${index}`),
      });
    expect((await blockMany('a', 10_000)).body.added).toBe(10_000);
    expect((await blockMany('b', 1_000)).body.added).toBe(1_000);
    expect(await blockMany('c', 1_000)).toMatchObject({
      body: { code: 'invalid_state', detail: expect.stringContaining('BLOCKLIST_LIMIT') },
    });

    const newcomer = await qiang.spawn('api');
    expect(await probe(qiang.user('b999').via(newcomer))).toBe('blocked');
    await expectEverywhere(qiang.user('a9999'), 'blocked');
    expect(await probe(qiang.user('c0'))).toBe('not_found');
    const listed = await qiang.admin.list('/v1/admin/blocklist');
    expect(new Set(listed.map(({ userId }) => userId)).size).toBe(11_003);
    expect(listed[0].userId).toBe('b999');
  });
});
