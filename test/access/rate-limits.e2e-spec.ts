import { RedisCluster, TemporaryDirectory } from '../servers';
import { beforeMoment, eventually, outcomeOf, rush, tally, unique, useQiang } from '../support';

// The windows are long, so that no request leaves one however slow the machine is.
const qiang = useQiang({
  roles: ['all', 'api'],
  ownRedis: true,
  env: {
    RATE_LIMIT_USER: '10/600',
    RATE_LIMIT_IP: '15/600',
    RATE_LIMIT_PASSPHRASE: '3/600',
    TRUST_PROXY: '127.0.0.1',
  },
});

let addresses = 0;
const newAddress = () => `10.0.${++addresses >> 8}.${addresses & 255}`;
const from = (address) => ({ headers: { 'x-forwarded-for': address } });

let packet;
let unproxied;
const claim = (user, address = newAddress()) =>
  user.post(`/v1/packets/${packet.id}/claims`, {}, from(address));
const windowOf = (user) => `${qiang.keyPrefix}:{0.656}:limits:user:${user.id}`;
const refusedAmong = (responses) => tally(responses).rate_limited ?? 0;

beforeAll(async () => {
  [packet, unproxied] = await Promise.all([
    qiang.sendCampaign({ amount: 100_000, count: 10_000 }),
    qiang.spawn('api', {
      TRUST_PROXY: '192.0.2.0/24',
      RATE_LIMIT_USER: '2/600',
      RATE_LIMIT_IP: '30/600',
      RATE_LIMIT_SEND: '3/600',
    }),
  ]);
  // It has limits of its own, so it is asked only by name.
  qiang.processes.pop();
});
afterAll(() => unproxied.kill());

describe('the limit per user', () => {
  test('is exact over all processes, packets and sales, and says when to come back', async () => {
    const sale = await qiang.createSale();
    const bot = qiang.user();
    const buy = () => bot.post(`/v1/sales/${sale.id}/purchases`, {}, from(newAddress()));
    const responses = await rush(60, (index) => (index % 3 ? claim(bot) : buy()));

    expect(refusedAmong(responses)).toBe(50);
    const refused = responses.find(({ status }) => status === 429);
    expect(Number(refused.headers['retry-after'])).toBeGreaterThan(500);
    expect(Number(refused.headers['retry-after'])).toBeLessThanOrEqual(600);
    expect((await claim(qiang.user())).status).toBeLessThan(300);
    expect(await bot.get('/v1/wallet')).toMatchObject({ status: 200 });
  });

  test('slides, and does not count refused requests', async () => {
    const ask = (user) => user.post('/v1/packets/nosuchpacket/claims');
    const { user, refusals } = await beforeMoment(async (at) => {
      const user = qiang.user().via(unproxied);
      await ask(user);
      await ask(user);
      // The first request is made so old that it leaves the window at that moment.
      await qiang.redis.lset(windowOf(user), -1, Date.parse(at) - 600_000);
      return { user, refusals: await rush(5, () => ask(user)) };
    });
    expect(tally(refusals)).toEqual({ rate_limited: 5 });

    await eventually(async () => outcomeOf(await ask(user)) === 'not_found');
    expect(outcomeOf(await ask(user))).toBe('rate_limited');
  });

  test('refuses a known bot without asking Redis', async () => {
    const bot = qiang.user().via(qiang.apis[0]);
    await rush(11, () => claim(bot));
    expect(await qiang.redis.del(windowOf(bot))).toBe(1);
    expect(outcomeOf(await claim(bot))).toBe('rate_limited');
    expect((await claim(bot.via(qiang.apis[1]))).status).toBeLessThan(300);
  });

  test('tells apart ids that look alike or look like parts of a key', async () => {
    const id = unique('bob');
    await rush(10, () => claim(qiang.user(id)));
    const others = [id.toUpperCase(), `${id} `, `{${id}}`, `}:user:${id}`];
    expect(refusedAmong(await rush(4, (index) => claim(qiang.user(others[index]))))).toBe(0);
  });
});

describe('the limit on sending packets', () => {
  const send = (user, options?) => user.post('/v1/packets', { amount: 1, count: 1 }, options);

  test('is as large as the limit per user, over all processes, and leaves claims and campaigns alone', async () => {
    const user = qiang.user();
    await qiang.deposit(user.id, 100);
    const responses = await rush(30, () => send(user));
    expect(tally(responses)).toEqual({ 201: 10, rate_limited: 20 });
    expect(Number(responses.find(({ status }) => status === 429).headers['retry-after'])).toBeGreaterThan(
      500,
    );
    expect(await qiang.balance(user.id)).toBe(90);

    expect((await claim(user)).status).toBeLessThan(300);
    expect(await qiang.sendCampaign({ senderId: user.id })).toMatchObject({ senderId: user.id });
    expect(outcomeOf(await send(qiang.user()))).toBe('insufficient_funds');
  });

  test('has a setting of its own, and counts the sends that MySQL refuses', async () => {
    const user = qiang.user().via(unproxied);
    const responses = await rush(5, () => send(user, { key: 'same' }));
    expect(tally(responses)).toEqual({ insufficient_funds: 3, rate_limited: 2 });
  });
});

describe('the limit per address', () => {
  test.each([
    ['an IPv4 address, however written', (n) => (n % 2 ? '203.0.113.7' : '::ffff:cb00:7107'), '203.0.113.8'],
    ['an IPv6 /64', (n) => `2001:db8:0:1:${n}::${n}`, '2001:db8:0:2::1'],
    ['the address that the proxy saw', (n) => `198.51.100.${n}, 203.0.113.9`, '198.51.100.1'],
    ['whatever is not an address', (n) => `{nonsense${n}}`, '198.51.100.2'],
  ])('counts %s as one', async (_name, addressOf, neighbour) => {
    expect(refusedAmong(await rush(20, (index) => claim(qiang.user(), addressOf(index))))).toBe(5);
    expect(refusedAmong([await claim(qiang.user(), neighbour)])).toBe(0);
  });

  test('ignores X-Forwarded-For from anyone but a trusted proxy', async () => {
    await qiang.redis.del(`${qiang.keyPrefix}:{0.656}:limits:ip:127.0.0.1`);
    expect(refusedAmong(await rush(35, () => claim(qiang.user().via(unproxied))))).toBe(5);
  });

  test('and the limit per user do not use each other up', async () => {
    const [bot, late, address] = [qiang.user(), qiang.user(), newAddress()];
    expect(refusedAmong(await rush(40, () => claim(bot, address)))).toBe(30);
    expect(refusedAmong(await rush(5, () => claim(qiang.user(), address)))).toBe(0);
    expect(refusedAmong(await rush(10, () => claim(late, address)))).toBe(10);
    expect(refusedAmong(await rush(10, () => claim(late)))).toBe(0);
  });
});

async function expectThreeGuesses(user) {
  const send = () => qiang.sendPacket({ passphrase: 'open sesame' });
  const [first, second] = [await send(), await send()];
  const guess = async ({ id }, passphrase) =>
    outcomeOf(await user.post(`/v1/packets/${id}/claims`, { passphrase }, from(newAddress())));

  for (const passphrase of ['one', 'ONE', 'two', 'one', 'three'])
    expect(await guess(first, passphrase)).toBe('wrong_passphrase');
  expect(await guess(first, 'four')).toBe('rate_limited');
  expect(await guess(first, 'open sesame')).toBe('rate_limited');
  expect(await guess(first, 'two')).toBe('wrong_passphrase');
  expect([201, 202]).toContain(await guess(second, 'open sesame'));
}

test('different passphrases are limited for each user and packet, and a repeat is no new guess', () =>
  expectThreeGuesses(qiang.user()));

test('while Redis is down the limits hold in each process', async () => {
  await qiang.redisServer.kill();
  const bot = qiang.user();
  for (const process of qiang.apis)
    expect(refusedAmong(await rush(25, () => claim(bot.via(process))))).toBe(15);
  await expectThreeGuesses(qiang.user().via(qiang.apis[0]));
  await qiang.expectCleanAudit();
});

describe('on Redis Cluster', () => {
  let directory, group;
  beforeAll(async () => {
    directory = new TemporaryDirectory();
    group = await new RedisCluster({ directory: directory.path }).start();
  });
  const limits = { RATE_LIMIT_USER: '10/600', RATE_LIMIT_IP: '15/600', TRUST_PROXY: '127.0.0.1' };
  const clustered = useQiang({ roles: ['api'], env: () => ({ ...group.env, ...limits }) });
  afterAll(() => group.kill().then(() => directory.remove()));

  test("a user's and an address's windows do not use each other up across nodes", async () => {
    const refusedOf = async (count, userId, address) => {
      const ask = () => clustered.user(userId).post('/v1/packets/nosuchpacket/claims', {}, from(address));
      return refusedAmong(await rush(count, ask, { concurrency: 1 }));
    };
    expect(await refusedOf(20, '{bot}', '203.0.113.1')).toBe(10);
    expect(await refusedOf(6, 'late', '203.0.113.1')).toBe(1);
    expect(await refusedOf(6, 'late', '203.0.113.2')).toBe(1);
    expect(clustered.logs).not.toContain('Redis failed');
  });
});
