import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { createClient } from '../../dist/src/client';
import { countBy, eventually, inSeconds, outcomeOf, rush, tally, useQiang } from '../support';
import { buy, stepsOf } from '../support/steps';
import { join, leave, passOf, placeOf, roomStepsOf, untilPlace } from './places';

const qiang = useQiang({
  roles: ['api', 'api', 'worker'],
  hurried: true,
  audited: true,
  env: { CHALLENGE_DIFFICULTY: '20' },
});
const { createRoom, edit, start, lineUp, untilStatuses, untilRoom, lapsePasses } = roomStepsOf(qiang);
const { read, report, expire, cancel, stockOf } = stepsOf(qiang);

const control = (sale, verb, body?) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body);
const publicRoom = async ({ roomId }) => (await qiang.anonymous.get(`/v1/rooms/${roomId}`)).body;
const worker = () => qiang.processes.find(({ role }) => role === 'worker');
const LATER = { startsAt: inSeconds(1_800) };
const upTo = (count, from = 1) => Array.from({ length: count }, (_, index) => from + index);
const sorted = (numbers) => numbers.toSorted((a, b) => a - b);
const ranksOf = (users, sale) =>
  rush(users.length, async (index) => (await placeOf(users[index], sale)).rank);

async function orderOf(user, sale, body?) {
  const purchase = await buy(user, sale, { pass: await passOf(user, sale), ...body });
  expect(purchase).toMatchObject({ status: 201 });
  return read(`orders/${purchase.body.orderId}`);
}

describe('a place', () => {
  it('is taken once, and is entered until the start', async () => {
    const [sale, user] = [await createRoom(LATER), qiang.user()];
    const terms = { roomId: sale.roomId, waitingRoom: { opensAt: null, rate: 1_000, passSeconds: 120 } };
    expect((await qiang.anonymous.get(`/v1/sales/${sale.id}`)).body).toMatchObject(terms);
    expect((await placeOf(user, sale)).code).toBe('not_found');

    const answers = await rush(20, () => join(user, sale));
    expect(tally(answers)).toEqual({ 201: 1, 200: 19 });
    const { body, headers } = await user.get(`/v1/rooms/${sale.roomId}/places/me`);
    expect(body).toMatchObject({ status: 'entered', rank: null, ahead: null, pass: null, chance: 'likely' });
    expect(headers['retry-after']).toBe('30');
    await eventually(async () =>
      expect(await publicRoom(sale)).toMatchObject({ status: 'open', size: 1, calledThrough: 0 }),
    );
    const cached = await qiang.anonymous.get(`/v1/rooms/${sale.roomId}`);
    expect(cached.headers['cache-control']).toContain('s-maxage=1');
  });

  it('is refused for what would refuse a purchase', async () => {
    const blocked = qiang.user();
    await qiang.admin.put(`/v1/admin/blocklist/${blocked.id}`);
    const closed = await createRoom();
    await control(closed, 'close');
    const hidden = await createRoom({ visibleAt: inSeconds(600) });
    const cases = [
      [await createRoom({ room: { opensAt: inSeconds(600) } }), 'not_started'],
      [await createRoom({ group: 'members' }), 'not_eligible'],
      [closed, 'ended'],
      [hidden, 'not_found'],
      [{ roomId: (await qiang.createSale()).id }, 'not_found'],
    ];
    for (const [sale, code] of cases) expect(outcomeOf(await join(qiang.user(), sale))).toBe(code);
    // The other process hears of a block within a second.
    await eventually(async () => expect(outcomeOf(await join(blocked, await createRoom()))).toBe('blocked'));
    expect([(await publicRoom(cases[0][0])).status, (await publicRoom(hidden)).code]).toEqual([
      'scheduled',
      'not_found',
    ]);
    expect(outcomeOf(await buy(qiang.user(), hidden))).toBe('not_found');
  });

  it('needs the challenge once, and then its pass stands for it', async () => {
    const [sale, early, user] = [await createRoom(), qiang.user(), qiang.user()];
    await join(early, sale);
    await edit(sale, { challenge: true });
    expect(outcomeOf(await join(user, sale))).toBe('challenge_required');
    expect(outcomeOf(await join(user, sale, { solution: 'wrong' }))).toBe('challenge_failed');
    const { body: challenge } = await user.post('/v1/challenges', { roomId: sale.roomId });
    const solution = btoa(
      JSON.stringify({ challenge, solution: await solveChallenge({ challenge, deriveKey }) }),
    );
    expect(outcomeOf(await join(user, sale, { solution }))).toBe(201);
    const pass = await passOf(user, sale);
    await eventually(async () => expect(outcomeOf(await buy(user, sale, { pass }))).toBe(201));
    expect(outcomeOf(await buy(early, sale, { pass: await passOf(early, sale) }))).toBe('challenge_required');
  });

  it('can be left, which ends its pass, and taken again at the back at most twenty times', async () => {
    const sale = await createRoom({ quantity: 1 });
    const [first, second, third] = await lineUp(sale, 3);
    const pass = await passOf(first, sale);
    expect(tally([await leave(second, sale), await leave(first, sale), await leave(first, sale)])).toEqual({
      204: 3,
    });
    expect([(await placeOf(first, sale)).code, outcomeOf(await leave(qiang.user(), sale))]).toEqual([
      'not_found',
      'not_found',
    ]);
    expect(outcomeOf(await buy(first, sale, { pass }))).toBe('pass_required');
    await untilPlace(third, sale, { status: 'called', rank: 3 });

    for (const rank of upTo(20, 4)) {
      expect(await join(first, sale)).toMatchObject({ status: 201, body: { status: 'waiting', rank } });
      await leave(first, sale);
    }
    expect(outcomeOf(await join(first, sale))).toBe('too_many_attempts');
    await untilRoom(sale, { size: 1, left: 22, withPass: 1 });
  });
});

describe('the order', () => {
  it('is shuffled for those who came before the start, with early access first and latecomers last', async () => {
    const sale = await createRoom({ ...LATER, quantity: 12, earlyAccess: { group: 'vip', seconds: 600 } });
    const crowd = await lineUp(sale, 30);
    const members = upTo(8).map(() => qiang.user(undefined, { groups: ['vip'] }));
    for (const member of members.slice(0, 7)) await join(member, sale);

    await edit(sale, { startsAt: inSeconds(300) });
    await untilStatuses(members.slice(0, 7), sale, Array(7).fill('called'));
    expect((await join(members[7], sale)).body).toMatchObject({ rank: 8, status: 'called' });
    expect(await placeOf(crowd[0], sale)).toMatchObject({ status: 'entered', rank: null });
    await orderOf(members[0], sale);

    await start(sale);
    const late = await lineUp(sale, 2);
    const ranks = await ranksOf(crowd, sale);
    expect(sorted(ranks)).toEqual(upTo(30, 9));
    expect(ranks).not.toEqual(upTo(30, 9));
    expect([sorted(await ranksOf(members, sale)), await ranksOf(late, sale)]).toEqual([upTo(8), [39, 40]]);
    await untilStatuses(
      crowd,
      sale,
      ranks.map((rank) => (rank <= 12 ? 'called' : 'waiting')),
    );

    await qiang.loseRedisKeys();
    // Back in early access, those who would be called next could not buy.
    await edit(sale, { startsAt: inSeconds(300) });
    await control(sale, 'releases', { quantity: 5 });
    const { passExpiresAt } = await placeOf(members[1], sale);
    await eventually(
      async () =>
        Date.parse((await placeOf(members[1], sale)).passExpiresAt) > Date.parse(passExpiresAt) + 1_500,
    );
    await untilRoom(sale, { calledThrough: 12 });
    expect(await ranksOf(crowd, sale)).toEqual(ranks);
  });
});

describe.each(['redis', 'database'])('calls in a %s sale', (strategy) => {
  it('follow the stock: a lapse, an unpaid order and a release each call the next, until all is paid for', async () => {
    const sale = await createRoom({ strategy, quantity: 2 });
    const users = await lineUp(sale, 7);
    const [noShow, nonPayer, third, fourth, fifth, sixth] = users;
    await untilStatuses(users.slice(0, 3), sale, ['called', 'called', 'waiting']);
    const [pass, unpaid] = [await passOf(noShow, sale), await orderOf(nonPayer, sale)];
    await untilRoom(sale, { called: 2, bought: 1, withPass: 1, calledThrough: 2 });
    expect(await placeOf(fourth, sale)).toMatchObject({ rank: 4, ahead: 1, pass: null });

    await lapsePasses(sale);
    await untilPlace(noShow, sale, { status: 'lapsed', pass: null, hasBought: false });
    expect(outcomeOf(await buy(noShow, sale, { pass }))).toBe('pass_required');
    await report(await orderOf(third, sale));
    expect(await join(noShow, sale)).toMatchObject({ status: 201, body: { rank: 8, status: 'waiting' } });

    await expire(unpaid);
    const last = await orderOf(fourth, sale);
    const release = await control(sale, 'releases', { quantity: 1, at: inSeconds(600) });
    await report(last);
    await untilRoom(sale, { status: 'calling', called: 4, expectedCalls: 2 });
    await eventually(async () => {
      const { etaSeconds } = await untilPlace(fifth, sale, { status: 'waiting', chance: 'likely' });
      expect(etaSeconds).toBeGreaterThan(500);
    });

    await qiang.admin.delete(`/v1/admin/sales/${sale.id}/releases/${release.body.id}`);
    await untilStatuses([fifth, sixth, noShow], sale, ['over', 'over', 'over']);
    await eventually(async () => (await publicRoom(sale)).status === 'over');
    await qiang.admin.post(`/v1/admin/orders/${last.id}/restocks`, { quantity: 1 });
    await untilStatuses([fifth, sixth, noShow], sale, ['called', 'waiting', 'waiting']);

    const events = await eventually(async () => {
      const all = await qiang.admin.list('/v1/admin/events');
      const own = all.filter(({ type, data }) => type === 'place.called' && data.roomId === sale.roomId);
      return own.length === 5 && own;
    });
    expect(events.map(({ data }) => [data.rank, data.userId])).toEqual(
      upTo(5).map((rank) => [rank, users[rank - 1].id]),
    );
    expect(Object.keys(events[0].data)).not.toContain('pass');
    await control(sale, 'close');
    await untilStatuses([fifth, sixth], sale, ['over', 'over']);
  });

  it("sell only to a pass of the buyer's own, though a winner's repeat needs none", async () => {
    const [sale, other] = [await createRoom({ strategy, quantity: 3 }), await createRoom()];
    const [user, second] = await lineUp(sale, 2);
    await join(user, other);
    const pass = await passOf(user, sale);
    const bad = [
      undefined,
      'x',
      `${pass}x`,
      pass.slice(0, -1),
      await passOf(second, sale),
      await passOf(user, other),
    ];
    for (const each of bad)
      expect(await buy(user, sale, { pass: each })).toMatchObject({
        status: 403,
        body: { code: 'pass_required', roomId: sale.roomId },
      });

    const { body } = await buy(user, sale, { pass }, { key: 'once' });
    await lapsePasses(sale);
    await qiang.loseRedisKeys();
    for (const options of [{ key: 'once' }, { key: 'twice' }])
      expect(await buy(user, sale, {}, options)).toMatchObject({ status: 200, body: { id: body.id } });
  });
});

it('calls no more in any second than its rate, which can be changed while it runs', async () => {
  const sale = await createRoom({ ...LATER, quantity: 100, room: { rate: 3 } });
  await rush(60, () => join(qiang.user(), sale));
  await start(sale);
  await eventually(async () => (await publicRoom(sale)).calledThrough >= 7);
  const slow = await qiang.admin.list(`/v1/admin/rooms/${sale.roomId}/places`);
  expect(slow.map(({ rank }) => rank)).toEqual(upTo(slow.length).reverse());
  const times = slow.map(({ calledAt }) => Date.parse(calledAt));
  for (const [index, timeMs] of times.slice(3).entries())
    expect(times[index] - timeMs).toBeGreaterThanOrEqual(1_000);

  expect((await edit(sale, { waitingRoom: { rate: 500 } })).body.waitingRoom).toMatchObject({
    rate: 500,
    passSeconds: 120,
  });
  const places = `/v1/admin/rooms/${sale.roomId}/places?limit=50`;
  await untilRoom(sale, { called: 60, waiting: 0, rate: 500 });
  const { nextCursor } = (await qiang.admin.get(places)).body;
  const { body: rest } = await qiang.admin.get(`${places}&cursor=${nextCursor}`);
  expect([rest.items.map(({ rank }) => rank), rest.nextCursor]).toEqual([upTo(10).reverse(), null]);
});

it('lets a pass run out by the clock, and passes over a buyer who comes back at their limit', async () => {
  const sale = await createRoom({ quantity: 2 });
  const [buyer] = await lineUp(sale, 1);
  await orderOf(buyer, sale);
  await lapsePasses(sale);
  await untilPlace(buyer, sale, { status: 'lapsed', hasBought: true, reason: null });
  await edit(sale, { waitingRoom: { passSeconds: 1 } });
  const [noShow] = await lineUp(sale, 1);
  expect((await join(buyer, sale)).body.rank).toBe(3);
  await lineUp(sale, 1);
  await untilPlace(buyer, sale, { status: 'lapsed', reason: 'limit_reached' });
  const [last, , lapsed] = await qiang.admin.list(`/v1/admin/rooms/${sale.roomId}/places`);
  expect(lapsed).toMatchObject({ userId: noShow.id, status: 'lapsed' });
  expect(Date.parse(last.calledAt) - Date.parse(lapsed.calledAt)).toBeGreaterThanOrEqual(1_900);
});

it('stops the clocks of passes while no worker runs, though people join', async () => {
  const sale = await createRoom({ quantity: 1 });
  const [user] = await lineUp(sale, 1);
  const { passExpiresAt } = await placeOf(user, sale);
  await worker().stop();
  try {
    await eventually(
      async () => {
        await lineUp(sale, 1);
        return Date.parse((await placeOf(user, sale)).passExpiresAt) > Date.parse(passExpiresAt) + 300;
      },
      { intervalMs: 250 },
    );
  } finally {
    await worker().start();
  }
});

it('keeps units for as many as a buyer may take, until buyers have shown how many they do', async () => {
  const sale = await createRoom({ quantity: 6, perUserLimit: 3 });
  const users = await lineUp(sale, 4);
  await untilStatuses(users, sale, ['called', 'called', 'waiting', 'waiting']);
  await Promise.all([orderOf(users[0], sale, { quantity: 3 }), orderOf(users[1], sale)]);
  await untilStatuses(users.slice(2), sale, ['called', 'waiting']);
});

it('stops calls and the clocks of passes during a pause, and passes over someone who is blocked by their turn', async () => {
  const sale = await createRoom({ quantity: 1, room: { passSeconds: 600 } });
  const [first, blocked, third] = await lineUp(sale, 3);
  const { pass, passExpiresAt } = await placeOf(first, sale);
  await control(sale, 'pause');
  await control(sale, 'releases', { quantity: 1 });
  await qiang.admin.put(`/v1/admin/blocklist/${blocked.id}`);
  await eventually(
    async () => Date.parse((await placeOf(first, sale)).passExpiresAt) > Date.parse(passExpiresAt) + 1_500,
  );
  await untilRoom(sale, { status: 'paused', calledThrough: 1 });
  expect(outcomeOf(await buy(first, sale, { pass }))).toBe('paused');

  await control(sale, 'resume');
  await untilStatuses([first, blocked, third], sale, ['called', 'lapsed', 'called']);
  expect(Date.parse((await placeOf(first, sale)).passExpiresAt)).toBeGreaterThan(
    Date.parse(passExpiresAt) + 1_000,
  );
  expect(outcomeOf(await buy(first, sale, { pass }))).toBe(201);
  const { body } = await qiang.admin.get(`/v1/admin/rooms/${sale.roomId}/places?userId=${blocked.id}`);
  expect(body.items).toMatchObject([{ status: 'passed_over', rank: 2, calledAt: null }]);
});

it('refuses a crowd with no pass before it reaches Redis, and never a winner who asks again meanwhile', async () => {
  const sale = await createRoom({ quantity: 30 });
  let isOver = false;
  const outsiders = rush(8, async () => {
    while (!isOver) expect(outcomeOf(await buy(qiang.user(), sale))).toBe('pass_required');
  });
  const winners = rush(
    30,
    async (index) => {
      const [user, own, another] = [qiang.user(), qiang.apis[index % 2], qiang.apis[(index + 1) % 2]];
      const { pass } = (await join(user.via(own), sale)).body;
      expect(outcomeOf(await buy(user.via(own), sale, { pass: pass ?? (await passOf(user, sale)) }))).toBe(
        201,
      );
      return buy(user.via(another), sale);
    },
    { concurrency: 3 },
  );
  expect(tally(await winners.finally(() => (isOver = true)))).toEqual({ 200: 30 });
  await outsiders;

  // The gate notes the time of each request that reaches it.
  const [gate] = await qiang.redis.keys(`*${qiang.env.REDIS_PREFIX}*${sale.id}*state`);
  await eventually(async () => {
    await rush(4, () => buy(qiang.user(), sale));
    const askedAt = await qiang.redis.hget(gate, 'askedAt');
    expect(tally(await rush(10, () => buy(qiang.user(), sale)))).toEqual({ pass_required: 10 });
    expect([askedAt]).toEqual([expect.stringMatching(/^\d+$/)]);
    expect(await qiang.redis.hget(gate, 'askedAt')).toBe(askedAt);
  });
});

it('sells everything to a crowd of which some never come and some never pay, and tells nobody sold_out', async () => {
  const sale = await createRoom({ ...LATER, quantity: 40 });
  const users = upTo(200).map(() => qiang.user());
  await rush(200, (index) => join(users[index], sale));
  await start(sale);
  await untilRoom(sale, { called: 40 });
  const ranks = await ranksOf(users, sale);
  const byRank = upTo(200).map((rank) => users[ranks.indexOf(rank)]);
  await eventually(async () => {
    const [near, far] = [await placeOf(byRank[45], sale), await placeOf(byRank[199], sale)];
    expect([near, far]).toMatchObject([{ chance: 'likely' }, { chance: 'unlikely', etaSeconds: null }]);
    expect(near.etaSeconds).toBeGreaterThan(90);
    expect(near.etaSeconds).toBeLessThan(130);
  });

  let [served, bought] = [0, 0];
  for (let paid = 0; paid < 40; paid = (await stockOf(sale)).sold) {
    const { called } = await untilRoom(sale, { called: served + 40 - paid });
    const coming = upTo(called - served, served).filter((index) => index % 10 >= 3);
    const orders = await Promise.all(coming.map((index) => orderOf(byRank[index], sale)));
    await untilRoom(sale, { bought: (bought += orders.length) });
    served = called;
    await lapsePasses(sale);
    await Promise.all(orders.map((order, index) => (index % 5 === 4 ? cancel(order) : report(order))));
  }
  await eventually(async () => {
    const statuses = await rush(200 - served, (index) => placeOf(byRank[served + index], sale));
    expect(countBy(statuses, ({ status }) => status)).toEqual({ over: 200 - served });
  });
});

describe('a promotion', () => {
  const waitingRoom = { rate: 100 };
  const editPromotion = ({ id }, fields) => qiang.admin.patch(`/v1/admin/promotions/${id}`, fields);

  it('has one line for all its sales, and a pass is good for any of them', async () => {
    const promotion = await qiang.createPromotion({ waitingRoom, quantity: 1, perUserLimit: 1 });
    const [small, large] = promotion.sales;
    expect([small.roomId, large.roomId]).toEqual([promotion.roomId, promotion.roomId]);
    const users = await lineUp(promotion, 4);
    await untilStatuses(users, promotion, ['called', 'called', 'waiting', 'waiting']);
    await orderOf(users[0], large);
    expect(outcomeOf(await buy(users[0], small, { pass: await passOf(users[0], small) }))).toBe(
      'limit_reached',
    );

    const size = {
      sku: 'huge',
      title: 'Shoe',
      price: 500,
      endsAt: inSeconds(600),
      releases: [{ quantity: 1 }],
    };
    const { body } = await qiang.admin.post(`/v1/admin/promotions/${promotion.id}/sales`, size);
    await report(await orderOf(users[2], body.sales[2]));
    expect((await edit(small, { waitingRoom })).body.errors).toMatchObject([{ code: 'set_by_promotion' }]);
    await editPromotion(promotion, { waitingRoom: { rate: 7 } });
    await untilRoom(promotion, { rate: 7, saleIds: expect.arrayContaining([small.id, body.sales[2].id]) });

    await control(small, 'close');
    expect((await qiang.admin.post(`/v1/admin/users/${users[3].id}/erasure`)).body.reasons).toEqual([
      'live_part',
    ]);
    await qiang.admin.post(`/v1/admin/promotions/${promotion.id}/close`);
    await eventually(
      async () => (await qiang.admin.post(`/v1/admin/users/${users[1].id}/erasure`)).status === 200,
    );
    for (const table of ['tickets', 'passes'])
      expect(await qiang.sql(`SELECT * FROM ${table} WHERE userId = ?`, [users[1].id])).toEqual([]);
  });

  it.each(['at its creation', 'later'])('has a line for each slot, given %s', async (when) => {
    const day = inSeconds(86_400 * 2).slice(0, 10);
    const slots = { timeZone: 'UTC', from: day, until: day, times: ['10:00', '14:00'], minutes: 60 };
    const created = await qiang.createPromotion({ slots, ...(when !== 'later' && { waitingRoom }) });
    const promotion = when === 'later' ? (await editPromotion(created, { waitingRoom })).body : created;
    const [first, second] = promotion.slots;
    expect(promotion.sales.map(({ roomId }) => roomId)).toEqual(
      [first, first, second, second].map(({ roomId }) => roomId),
    );
    expect([promotion.roomId, first.roomId === second.roomId]).toEqual([first.roomId, false]);
    const user = qiang.user();
    expect(tally([await join(user, first), await join(user, second)])).toEqual({ 201: 2 });
    expect((await publicRoom(second)).startsAt).toBe(second.startsAt);
  });
});

it('can be added to a sale until its first order, and never beside another line', async () => {
  const [sale, sold] = [await qiang.createSale(), await qiang.createSale()];
  await buy(qiang.user(), sold);
  expect(outcomeOf(await edit(sold, { waitingRoom: { rate: 5 } }))).toBe('invalid_state');
  const mistakes = [
    [{ waitingRoom: {} }, 'waitingRoom.rate', 'required'],
    [{ waitingRoom: { rate: 0 } }, 'waitingRoom.rate', 'out_of_range'],
    [{ waitingRoom: { rate: 5, opensAt: inSeconds(7_200) } }, 'waitingRoom.opensAt', 'not_before_end'],
    [{ waitingRoom: { rate: 5 }, waitingList: true }, 'waitingRoom', 'second_line'],
  ];
  for (const [fields, field, code] of mistakes)
    expect((await edit(sale, fields)).body.errors).toMatchObject([{ field, code }]);
  expect((await publicRoom({ roomId: sale.id })).code).toBe('not_found');

  const { body } = await edit(sale, { waitingRoom: { rate: 5 } });
  const user = qiang.user();
  expect(outcomeOf(await buy(user, sale))).toBe('pass_required');
  expect(outcomeOf(await join(user, body))).toBe(201);
  const tickets = `/v1/sales/${sale.id}/tickets`;
  const asTicket = [
    await user.post(tickets),
    await user.get(`${tickets}/me`),
    await user.delete(`${tickets}/me`),
  ];
  expect(asTicket.map(outcomeOf)).toEqual(['invalid_state', 'not_found', 'not_found']);
  const { items } = await read(`users/${user.id}/timeline`);
  expect(items.filter(({ type }) => type !== 'refusal')).toMatchObject([{ type: 'place', status: 'called' }]);
});

it("is waited in by the client's buy, which tells of its progress and of the end", async () => {
  const sale = await createRoom({ quantity: 1 });
  const order = await orderOf((await lineUp(sale, 1))[0], sale);
  const wait = (signal?) => {
    const progress = [];
    const client = createClient({ baseUrl: qiang.url, token: qiang.user().token });
    const buying = client.buy(sale.id, {}, { signal, onProgress: (place) => progress.push(place) });
    return eventually(() => progress.length > 0).then(() => ({
      progress,
      ending: buying.catch((error) => error),
    }));
  };
  const stop = new AbortController();
  const [next, impatient, last] = [await wait(), await wait(stop.signal), await wait()];
  stop.abort(new Error('Enough'));
  expect((await impatient.ending).message).toBe('Enough');
  await cancel(order);
  await untilRoom(sale, { called: 2 });
  await control(sale, 'pause');
  await eventually(() => next.progress.at(-1).status === 'called');
  await control(sale, 'resume');
  await report(await read(`orders/${(await next.ending).orderId}`));
  expect([next.progress[0], next.progress.at(-1)]).toMatchObject([
    { status: 'waiting', rank: 2 },
    { status: 'called' },
  ]);
  expect(await last.ending).toMatchObject({ code: 'sold_out' });
});
