import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { hash } from 'node:crypto';
import { isLucky } from '../../dist/src/rains/tap-rules';
import { countBy, eventually, inSeconds, outcomeOf, rush, sum, tally, useQiang } from '../support';
import { meddlingWith } from '../support/meddling';
import { stepsOf, tap } from '../support/steps';

const qiang = useQiang({
  hurried: true,
  roles: ['api', 'all'],
  audited: true,
  env: { CHALLENGE_DIFFICULTY: '5' },
});
const { read } = stepsOf(qiang);

const MISS = { status: 200, body: { won: false } };
const TEA = { code: 'tea-5', title: 'Tea', count: 5 };
const later = (hours) => ({ startsAt: inSeconds(hours * 3600), endsAt: inSeconds((hours + 1) * 3600 - 60) });
const control = (rain, path, body?, options?) =>
  qiang.admin.post(`/v1/admin/rains/${rain.id}/${path}`, body, options);
const edit = (rain, body) => qiang.admin.patch(`/v1/admin/rains/${rain.id}`, body);
const upload = (rain, list, path = 'rounds/1/prizes/1') =>
  qiang.admin.put(`/v1/admin/rains/${rain.id}/${path}/coupons`, list);
const winsOf = (rain) => qiang.admin.list(`/v1/admin/rains/${rain.id}/wins`);
const repairsOf = ({ id }) => qiang.sql('SELECT id FROM repairs WHERE subjectId = ?', [id]);

it('pays a win into the wallet, gives it again after the round, and refunds the rest', async () => {
  const [rain, li] = [await qiang.createRain({ rounds: [{}, later(2)] }), qiang.user()];
  expect(await qiang.balance(rain.senderId)).toBe(0);
  const { status, body: win } = await tap(li, rain);
  expect([status, win]).toMatchObject([201, { won: true, userId: li.id, round: 1, tap: 1, prize: null }]);
  expect(await li.list('/v1/wallet/entries')).toMatchObject([
    { kind: 'rain_won', amount: win.amount, rainId: rain.id },
  ]);
  expect(outcomeOf(await tap(li, rain, 1, 2))).toBe('not_started');

  const refundedAmount = 1000 - win.amount;
  expect((await control(rain, 'rounds/1/end')).body).toMatchObject({ status: 'scheduled', refundedAmount });
  expect(await qiang.user(rain.senderId).list('/v1/refunds')).toMatchObject([
    { cause: 'round_ended', amount: refundedAmount, rainId: rain.id },
  ]);
  expect(await tap(li, rain)).toMatchObject({ status: 200, body: win });
  expect(outcomeOf(await tap(li, rain, 2))).toBe('ended');

  expect((await control(rain, 'rounds/2/end')).body.status).toBe('ended');
  expect(await qiang.balance(rain.senderId)).toBe(2000 - win.amount);
  await qiang.loseRedisKeys();
  expect(await tap(li, rain)).toMatchObject({ status: 200, body: win });
  expect(await li.list(`/v1/rains/${rain.id}/wins`)).toEqual([win]);
});

it('gives prizes on top of the shares, with an event for the host, and shows the sender the luckiest', async () => {
  const rain = await qiang.createRain({ rounds: [{ prizes: [TEA] }], minShare: 50, maxShare: 200 });
  const wins = (await rush(20, () => tap(qiang.user(), rain)))
    .map(({ body }) => body)
    .filter(({ won }) => won);
  expect(wins.flatMap(({ prize }) => prize ?? [])).toEqual(Array(5).fill({ code: 'tea-5', title: 'Tea' }));
  const amounts = wins.flatMap(({ amount }) => amount ?? []).sort((a, b) => b - a);
  expect([amounts.length, sum(amounts)]).toEqual([10, 1000]);
  const events = (await qiang.admin.list('/v1/admin/events')).filter(
    ({ type, data }) => type === 'rain.won' && data.rainId === rain.id,
  );
  expect(new Set(events.map(({ data }) => data))).toEqual(new Set(wins));

  const path = `/v1/rains/${rain.id}/luckiest?limit=3`;
  expect((await qiang.user(rain.senderId).get(path)).body.items.map(({ amount }) => amount)).toEqual(
    amounts.slice(0, 3),
  );
  expect(outcomeOf(await qiang.user().get(path))).toBe('forbidden');
  await qiang.admin.post('/v1/admin/reconciliations');
  expect(await repairsOf(rain)).toEqual([]);
});

it('decides luck by its secret, which it shows nobody, and stores nothing of an unlucky tap', async () => {
  const [rain, li] = [
    await qiang.createRain({ odds: 0.5, rounds: [{ count: 100, prizes: [TEA] }] }),
    qiang.user(),
  ];
  const [{ secret }] = await qiang.sql('SELECT secret FROM rains WHERE id = ?', [rain.id]);
  const luck = Array.from({ length: 50 }, (_, index) =>
    isLucky({ secret, odds: 0.5 }, li.id, { round: 1, tap: index + 1 }),
  );
  for (const status of [201, 200]) {
    const answers = await rush(50, (index) => tap(li, rain, index + 1));
    expect(answers).toMatchObject(luck.map((won) => (won ? { status, body: { won } } : MISS)));
  }
  const keys = await qiang.redis.keys(`${qiang.env.REDIS_PREFIX}*:${rain.id}:*`);
  expect(keys.map((key) => key.split(':').at(-1)).sort()).toEqual(['holders', 'state']);

  const shown = await qiang.anonymous.get(`/v1/rains/${rain.id}`);
  expect(shown.body).toMatchObject({
    status: 'open',
    rounds: [{ round: 1, count: 100 }],
    serverTime: expect.any(String),
  });
  expect(shown.text).not.toMatch(/tea-5|won/);
  const gate = await qiang.redis.hgetall(keys.find((key) => key.endsWith('state')));
  expect(JSON.stringify([shown.body, await read(`rains/${rain.id}`), gate, qiang.logs])).not.toContain(
    secret,
  );
  const scrapes = await Promise.all(qiang.apis.map((via) => qiang.admin.get('/metrics', { via })));
  expect(scrapes.map(({ text }) => text).join()).toContain(
    'qiang_answers_total{operation="tap",outcome="miss"}',
  );
});

it('remembers a lucky tap that found nothing free, though its gate is made again', async () => {
  const [rain, bot] = [await qiang.createRain({ pace: 'even' }), qiang.user()];
  expect((await tap(bot, rain, 1)).status).toBe(201);
  expect(await tap(bot, rain, 2)).toMatchObject(MISS);
  // As if half of the round had passed.
  await qiang.sql('UPDATE rain_rounds SET startsAt = startsAt - INTERVAL 1 HOUR WHERE rainId = ?', [rain.id]);
  await qiang.redis.del(await qiang.redis.keys(`${qiang.env.REDIS_PREFIX}*:${rain.id}:state`));
  expect((await tap(bot, rain, 3)).status).toBe(201);
  expect(await tap(bot, rain, 2)).toMatchObject(MISS);
  expect(tally(await rush(20, () => tap(qiang.user(), rain)))).toEqual({ 201: 4, 200: 16 });
});

it('frees a fifth of the wins in each fifth of a round', async () => {
  // A round of five hours, met near the end of each of its hours.
  for (const fifths of [1, 2, 3, 4, 5]) {
    const times = { startsAt: inSeconds(-fifths * 3600 + 120), endsAt: inSeconds((5 - fifths) * 3600 + 120) };
    const rain = await qiang.createRain({
      pace: undefined,
      rounds: [{ ...times, count: 20, prizes: [TEA] }],
    });
    expect(tally(await rush(30, () => tap(qiang.user(), rain)))[201]).toBe(5 * fifths);
  }
});

it('is paused, resumed and given another round, as every process shows at once', async () => {
  const [rain, li] = [await qiang.createRain({ winsPerUser: 2 }), qiang.user()];
  const twice = async (...args) => [
    outcomeOf(await tap(li, rain, ...args)),
    outcomeOf(await tap(li, rain, ...args)),
  ];
  expect(await twice(1)).toEqual([201, 200]);
  expect((await control(rain, 'pause')).body.status).toBe('paused');
  expect([await twice(1), await twice(2)]).toEqual([
    [200, 200],
    ['paused', 'paused'],
  ]);
  await control(rain, 'resume');
  await control(rain, 'rounds/1/end');

  const round = {
    startsAt: (await read(`rains/${rain.id}`)).rounds[0].endsAt,
    endsAt: inSeconds(600),
    amount: 0,
    count: 0,
    prizes: [TEA],
  };
  expect(outcomeOf(await control(rain, 'rounds', { ...round, amount: 5000, count: 5 }))).toBe(
    'insufficient_funds',
  );
  for (const status of [201, 200])
    expect(await control(rain, 'rounds', round, { key: rain.id })).toMatchObject({
      status,
      body: { rounds: { length: 2 } },
    });
  expect(await tap(li, rain, 1, 2)).toMatchObject({
    status: 201,
    body: { amount: null, prize: { code: 'tea-5' } },
  });
  expect(await tap(li, rain, 2, 2)).toMatchObject(MISS);
  expect(outcomeOf(await control(rain, 'rounds/3/end'))).toBe('not_found');
});

it('refuses a tap that the rain does not have, an outsider and a blocked user', async () => {
  const rain = await qiang.createRain({ group: 'members', odds: 0 });
  const member = qiang.user(undefined, { groups: ['members'] });
  expect(await tap(member, rain, 50)).toMatchObject(MISS);
  expect(await tap(member, rain, 51)).toMatchObject({
    status: 400,
    body: { errors: [{ field: 'tap', values: { maximum: 50 } }] },
  });
  expect(await tap(member, rain, 1, 2)).toMatchObject({
    status: 400,
    body: { errors: [{ field: 'round' }] },
  });
  expect(outcomeOf(await tap(qiang.user(), rain))).toBe('not_eligible');
  expect(outcomeOf(await tap(member, { id: 'nosuchrain' }))).toBe('not_found');
  await qiang.admin.put(`/v1/admin/blocklist/${member.id}`, {});
  await eventually(async () => outcomeOf(await tap(member, rain)) === 'blocked');
});

it.each(
  [
    ['rounds.1.startsAt', 'overlapping_rounds', [{}, later(1.5)]],
    ['rounds.0.amount', 'amount_out_of_range', [{ amount: 9 }]],
    ['rounds.0.endsAt', 'not_after_start', [{ endsAt: inSeconds(5) }]],
    ['rounds.0.count', 'nothing_to_win', [{ count: 0, prizes: [TEA] }]],
    ['rounds.0.prizes.1.code', 'repeated_code', [{ prizes: [TEA, TEA] }]],
    ['minShare', 'amount_out_of_range', [{}], { minShare: 11 }],
    ['maxShare', 'amount_out_of_range', [{}], { maxShare: 9 }],
    ['odds', 'not_a_fraction', [{}], { odds: 1.01 }],
    ['odds', 'not_a_fraction', [{}], { odds: -0.1 }],
    ['amount', 'more_than_balance', [{}, later(3)]],
  ].map(([field, code, rounds, terms]) => ({ field, code, rounds, terms })),
)('names $code at $field, and moves no money', async ({ field, code, rounds, terms }) => {
  const senderId = qiang.user().id;
  await qiang.deposit(senderId, 150);
  const { body } = await qiang.admin.post('/v1/admin/rains', {
    ...{ senderId, title: 'Rain', tapsPerRound: 5, winsPerUser: 1, odds: 0.5, ...terms },
    rounds: rounds.map((round) => ({ ...later(1), amount: 100, count: 10, ...round })),
  });
  expect(body).toMatchObject({ errors: [{ field, code }] });
  expect(await qiang.balance(senderId)).toBe(150);
  expect(await qiang.sql('SELECT id FROM rains WHERE senderId = ?', [senderId])).toEqual([]);
});

it('refunds a round by itself when it ends', async () => {
  const rain = await qiang.createRain({ rounds: [{ endsAt: inSeconds(1) }] });
  await eventually(async () => (await qiang.balance(rain.senderId)) === 1000);
});

it.each([
  ['a race', []],
  ['a race across two losses of Redis', [150, 400]],
])('keeps every limit and every cent in %s through two processes', async (_, losses) => {
  const rain = await qiang.createRain({
    winsPerUser: 3,
    rounds: [{ amount: 9_999, count: 100, prizes: [{ ...TEA, count: 30 }] }],
  });
  const users = Array.from({ length: 50 }, () => qiang.user());
  const answers = await rush(
    600,
    async (index) => {
      if (losses.includes(index)) await qiang.loseRedisKeys();
      return tap(users[Math.floor(index / 12)], rain, 1 + (index % 6));
    },
    { concurrency: 64 },
  );
  // A repeat that crosses its own win holds another until it is settled, so the last taps may have missed what was left.
  do users.push(qiang.user());
  while ((await tap(users.at(-1), rain)).body.won);
  const wins = await winsOf(rain);
  expect(wins).toEqual(
    expect.arrayContaining(answers.filter(({ body }) => body.won).map(({ body }) => body)),
  );
  expect(Math.max(...Object.values(countBy(wins, ({ userId }) => userId)))).toBe(3);
  expect(wins.filter(({ prize }) => prize).length).toBeLessThanOrEqual(30);
  if (losses.length === 0) expect([wins.length, await repairsOf(rain)]).toEqual([130, []]);

  await control(rain, 'rounds/1/end');
  const balances = await Promise.all(
    [rain.senderId, ...users.map(({ id }) => id)].map((id) => qiang.balance(id)),
  );
  expect(sum(balances)).toBe(9_999);
  await qiang.expectCleanAudit();
});

it('lets MySQL refuse what a forgetful gate admits, and remembers that miss', async () => {
  const [rain, li] = [await qiang.createRain({ winsPerUser: 1 }), qiang.user()];
  await tap(li, rain, 1);
  await qiang.redis.del(await qiang.redis.keys(`${qiang.env.REDIS_PREFIX}*:${rain.id}:holders`));
  expect(await tap(li, rain, 2)).toMatchObject(MISS);
  expect(await winsOf(rain)).toHaveLength(1);
  const [misses] = await qiang.redis.keys(`${qiang.env.REDIS_PREFIX}*:${rain.id}:misses`);
  expect(await qiang.redis.smembers(misses)).toEqual([hash('sha1', `1.2:${li.id}`)]);
});

it('honours a tap that was admitted before a pause, and leaves nothing of its misses after the end', async () => {
  const [rain, li] = [await qiang.createRain({ winsPerUser: 1 }), qiang.user()];
  const { consumer } = await meddlingWith(qiang).keysOf(rain);
  await qiang.redis.set(consumer, 'test', 'PX', 60_000);
  const headers = { prefer: 'respond-async' };
  expect(await li.post(`/v1/rains/${rain.id}/taps`, { round: 1, tap: 1 }, { headers })).toMatchObject({
    status: 202,
    body: { won: null },
  });
  await control(rain, 'pause');
  await qiang.redis.del(consumer);
  expect((await tap(li, rain, 1)).body.won).toBe(true);
  await control(rain, 'resume');
  expect(await tap(li, rain, 2)).toMatchObject(MISS);

  const misses = () => qiang.redis.keys(`${qiang.env.REDIS_PREFIX}*:${rain.id}:misses`);
  expect(await misses()).toHaveLength(1);
  await control(rain, 'rounds/1/end');
  await eventually(async () => (await misses()).length === 0);
});

it('asks for a challenge once a round, lucky or not, and never of a winner who repeats', async () => {
  const [rain, li, other] = [await qiang.createRain({ rounds: [{}, later(2)] }), qiang.user(), qiang.user()];
  const solve = async (user, round) => {
    const { body: challenge } = await user.post('/v1/challenges', { rainId: rain.id, round });
    return btoa(JSON.stringify({ challenge, solution: await solveChallenge({ challenge, deriveKey }) }));
  };
  const tapWith = async (user, number, solution) =>
    outcomeOf(await user.post(`/v1/rains/${rain.id}/taps`, { round: 1, tap: number, solution }));
  const { body: win } = await tap(li, rain);
  await edit(rain, { challenge: true });
  expect((await li.get(`/v1/rains/${rain.id}`)).body.challenge).toBe(true);
  expect(await tap(li, rain)).toMatchObject({ status: 200, body: win });
  expect(outcomeOf(await tap(li, rain, 2))).toBe('challenge_required');
  for (const wrong of [await solve(other, 1), await solve(li, 2), 'junk'])
    expect(await tapWith(li, 2, wrong)).toBe('challenge_failed');
  expect(outcomeOf(await li.post('/v1/challenges', { rainId: rain.id }))).toBe('validation_failed');

  const solution = await solve(li, 1);
  for (const number of [2, 3, 4]) await tapWith(li, number, solution);
  await eventually(async () => expect(await winsOf(rain)).toHaveLength(4));
  await edit(rain, { odds: 0 });
  expect(outcomeOf(await tap(other, rain))).toBe('challenge_required');
});

it('keeps the wins that were made under higher odds and limits', async () => {
  const [rain, li] = [await qiang.createRain(), qiang.user()];
  const wins = [(await tap(li, rain, 1)).body, (await tap(li, rain, 9)).body];
  const lower = { odds: 0, tapsPerRound: 5, winsPerUser: 1, title: 'Drizzle' };
  expect((await edit(rain, lower)).body).toMatchObject(lower);
  await qiang.loseRedisKeys();
  expect([(await tap(li, rain, 1)).body, (await tap(li, rain, 9)).body]).toEqual(wins);
  expect(await tap(qiang.user(), rain)).toMatchObject(MISS);
  expect(outcomeOf(await tap(qiang.user(), rain, 9))).toBe('validation_failed');
  await edit(rain, { odds: 1 });
  expect(await tap(li, rain, 2)).toMatchObject(MISS);
  await edit(rain, { winsPerUser: 3 });
  expect((await tap(li, rain, 3)).body.won).toBe(true);
});

it('edits only rounds that have not begun, and settles the difference with the sender', async () => {
  const rain = await qiang.createRain({ rounds: [later(1), later(2)] });
  const errorOf = async (...rounds) => (await edit(rain, { rounds })).body.errors[0];
  expect(outcomeOf(await tap(qiang.user(), rain))).toBe('not_started');
  await rush(2, () => edit(rain, { rounds: [{ round: 2, amount: 400 }] }));
  expect(await qiang.balance(rain.senderId)).toBe(600);
  expect(outcomeOf(await edit(rain, { odds: 0, rounds: [{ round: 1, amount: 1601 }] }))).toBe(
    'insufficient_funds',
  );
  expect(await errorOf({ round: 1, ...later(2) })).toMatchObject({ code: 'overlapping_rounds' });
  expect(await errorOf({ round: 1 }, { round: 2, count: 401 })).toMatchObject({ field: 'rounds.1.amount' });
  expect(await errorOf({ round: 3 })).toMatchObject({ code: 'out_of_range' });
  expect(
    (
      await edit(rain, {
        rounds: [
          { round: 1, ...later(2) },
          { round: 2, ...later(3) },
        ],
      })
    ).status,
  ).toBe(200);

  await edit(rain, { rounds: [{ round: 1, startsAt: inSeconds(-1), amount: 1600, count: 1 }] });
  expect((await tap(qiang.user(), rain)).body.amount).toBe(1600);
  expect(await errorOf({ round: 1, count: 2 })).toMatchObject({ code: 'round_has_begun' });
  expect(await qiang.balance(rain.senderId)).toBe(0);
});

it('gives each coupon once, in a race and across a flush, and shows it to its winner alone', async () => {
  const codes = Array.from({ length: 40 }, (_, index) => `SECRET-${index}`);
  const rounds = [
    { amount: 0, count: 0, prizes: [{ ...TEA, count: 40 }] },
    { ...later(2), prizes: [{ ...TEA, count: 1 }] },
  ];
  const rain = await qiang.createRain({ rounds });
  await upload(rain, codes.map((code) => `OLD-${code}`).join('\n'));
  expect((await upload(rain, codes.join('\n'))).body.rounds[0].prizes[0].hasCoupons).toBe(true);
  expect((await upload(rain, codes[3], 'rounds/2/prizes/1')).body.errors).toMatchObject([
    { code: 'repeated_coupon' },
  ]);
  expect(outcomeOf(await upload(rain, 'A', 'rounds/2/prizes/2'))).toBe('not_found');

  const users = Array.from({ length: 70 }, () => qiang.user());
  const race = (some) => rush(some.length, (index) => tap(some[index], rain));
  const first = await race(users.slice(0, 10));
  await Promise.all([race(users.slice(5, 35)), qiang.loseRedisKeys(), race(users.slice(20))]);
  await qiang.loseRedisKeys();
  const coupons = (await race(users)).map(({ body }) => body.prize?.coupon);
  // The repeats of winners whom the gate forgot may have made others miss what was left.
  for (let win; (win = (await tap(qiang.user(), rain)).body).won;) coupons.push(win.prize.coupon);
  expect(coupons.filter(Boolean).sort()).toEqual(codes.toSorted());
  expect(coupons.slice(0, 10)).toEqual(first.map(({ body }) => body.prize.coupon));
  expect(await users[0].list(`/v1/rains/${rain.id}/wins`)).toEqual([first[0].body]);
  expect(outcomeOf(await upload(rain, codes.join('\n')))).toBe('invalid_state');

  const ofRain = ['', `/wins?userId=${users[0].id}`, '/luckiest', '/report'].map(
    (path) => `rains/${rain.id}${path}`,
  );
  const seen = await Promise.all(
    [...ofRain, 'actions', `users/${users[0].id}/data`].map((path) => read(path)),
  );
  const events = await qiang.sql(`SELECT payload FROM events WHERE type = 'rain.won'`);
  expect(JSON.stringify([seen, events, qiang.logs])).not.toContain('SECRET');
});
