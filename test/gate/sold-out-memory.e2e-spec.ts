import { eventually, inSeconds, outcomeOf, rush, tally, unique, useQiang } from '../support';
import { Gate } from '../support/gates';
import { buy, claim, polledToEnd, refused, stepsOf } from '../support/steps';

const qiang = useQiang({ roles: ['all', 'all'], ownRedis: true });
const { cancel, placeOrder, report } = stepsOf(qiang);

const CROWD_SIZE = 8;
const MAX_REQUESTS_EACH = 20_000;
const SURGE = 200;

/** How many of the requests that `user` makes in `act` are put to a gate. */
async function countAdmitCalls(user, act) {
  const monitor = await qiang.redis.monitor();
  const fence = unique('fence');
  let count = 0;
  const fenced = new Promise((resolve) => {
    monitor.on('monitor', (_time, [command, ...args]) => {
      const [userIds = ''] = /^eval/i.test(command) ? (/"userIds":.*?]/.exec(args.join()) ?? []) : [];
      count += userIds.split(user.id).length - 1;
      if (args[0] === fence) resolve();
    });
  });
  try {
    await act();
    await qiang.redis.echo(fence);
    await fenced;
    return count;
  } finally {
    monitor.disconnect();
  }
}

/** The process answers `count` requests with `sold_out`. Returns how many it refused without Redis. */
async function refusedFromMemory(api, ask, count) {
  const user = qiang.user().via(api);
  const admitCalls = await countAdmitCalls(user, async () =>
    expect(tally(await rush(count, () => ask(user), { concurrency: 64 }))).toEqual({ sold_out: count }),
  );
  return count - admitCalls;
}

/** On a busy machine a hold lapses now and then, so not the whole of a surge is asked for. */
async function untilRemembered(ask) {
  for (const api of qiang.apis)
    await eventually(async () => (await refusedFromMemory(api, ask, SURGE)) >= SURGE / 5, {
      timeoutMs: 60_000,
    });
}

/** Runs `act` while a crowd keeps asking, once both processes refuse it from memory. Returns what it was told. */
async function amidCrowd(ask, act) {
  const heard = new Set();
  let over = false;
  const crowd = rush(CROWD_SIZE, async (i) => {
    const user = qiang.user().via(qiang.apis[i % 2]);
    for (let asked = 0; asked < MAX_REQUESTS_EACH && !over; asked++) heard.add(outcomeOf(await ask(user)));
  });
  try {
    await untilRemembered(ask);
    await act();
  } finally {
    over = true;
    await crowd;
  }
  return [...heard];
}

/** What each process tells this user. */
const throughBoth = async (user, ask) =>
  (await Promise.all(qiang.apis.map((api) => ask(user.via(api))))).map(outcomeOf);

const twice = (outcome) => [outcome, outcome];

afterEach(() => qiang.expectCleanAudit());

describe('a sold-out sale under a crowd', () => {
  // The crowd wants two units, so it cannot take a single one that a test puts on sale.
  const askOf = (sale) => (user) => buy(user, sale, { quantity: 2 });
  const createSale = (fields) => qiang.createSale({ perUserLimit: 2, ...fields });
  const act = (sale, verb, body?) => qiang.admin.post(`/v1/admin/sales/${sale.id}/${verb}`, body);

  it('still answers the repeat of a cancelled purchase with that purchase', async () => {
    const [sale, user] = [await createSale({ quantity: 1 }), qiang.user()];
    const ask = (client) => client.post(`/v1/sales/${sale.id}/purchases`, undefined, { key: 'k' });
    const { body } = await polledToEnd(user, await ask(user));
    await cancel({ id: body.orderId, userId: user.id });
    await placeOrder(sale);

    await amidCrowd(askOf(sale), async () => expect(await throughBoth(user, ask)).toEqual(twice(200)));
  });

  it('is refused without Redis, while everyone with another answer still gets it', async () => {
    const sale = await createSale({ quantity: 3 });
    const [holder, owner, newcomer] = [qiang.user(), qiang.user(), qiang.user()];
    await placeOrder(sale, holder);
    await report(await placeOrder(sale, owner, { quantity: 2 }));
    const asking = (body) => (user) => buy(user, sale, body);
    // A gate that has had no push for a while is asked twice.
    expect(await refusedFromMemory(qiang.apis[0], askOf(sale), 10)).toBeLessThanOrEqual(0);

    const heard = await amidCrowd(askOf(sale), async () => {
      expect(await throughBoth(holder, asking({}))).toEqual(twice(200));
      expect(await throughBoth(holder, asking({ quantity: 2 }))).toEqual(twice('purchase_in_progress'));
      expect(await throughBoth(owner, asking({}))).toEqual(twice('limit_reached'));
      expect(await throughBoth(newcomer, asking({ quantity: 3 }))).toEqual(twice('limit_reached'));
      expect(await throughBoth(newcomer, asking({ expectedPrice: 1 }))).toEqual(twice('price_changed'));
    });

    expect(heard).toEqual(['sold_out']);
  });

  it("shows an operator's change as soon as it is answered", async () => {
    const sale = await createSale({ quantity: 1 });
    await placeOrder(sale);
    const told = () => throughBoth(qiang.user(), (user) => buy(user, sale, { expectedPrice: 500 }));

    await amidCrowd(askOf(sale), async () => {
      await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { price: 600 });
      expect(await told()).toEqual(twice('price_changed'));
      await untilRemembered(askOf(sale));
      await act(sale, 'pause');
      expect(await told()).toEqual(twice('paused'));
    });
  });

  it('sells returned and added units at once, and never tells their winners sold_out', async () => {
    const sale = await createSale({ quantity: 1 });
    let order = await placeOrder(sale);
    const supplies = [() => cancel(order), () => act(sale, 'releases', { quantity: 1 })];

    const heard = await amidCrowd(askOf(sale), async () => {
      for (const [index, supply] of supplies.entries()) {
        const winner = qiang.user();
        const repeat = () => throughBoth(winner, (user) => buy(user, sale));
        await supply();
        order = await placeOrder(sale, winner.via(qiang.apis[index]));
        expect(await repeat()).toEqual(twice(200));
        await untilRemembered(askOf(sale));
        expect(await repeat()).toEqual(twice(200));
      }
    });

    expect(heard).toEqual(['sold_out']);
  });

  it('is refused from memory again after a flush and after a rollback, and its winner still wins', async () => {
    const [sale, winner] = [await Gate.ofSale(qiang, { quantity: 1, perUserLimit: 2 }), qiang.user()];
    const rollBack = await sale.backUp();
    await placeOrder(sale, winner);

    for (const fault of [() => qiang.loseRedisKeys(), rollBack]) {
      await fault();
      expect(await throughBoth(winner, (user) => buy(user, sale))).toEqual(twice(200));
      await untilRemembered(askOf(sale));
    }
  });

  it('lets nobody win a returned unit while a process may still refuse from memory', async () => {
    const sale = await createSale({ quantity: 1 });
    const order = await cancel(await placeOrder(sale));
    const next = await placeOrder(sale);
    const quietUntil = async () =>
      (await qiang.sql('SELECT quietUntil FROM sales WHERE id = ?', [sale.id]))[0].quietUntil;
    expect((await quietUntil()) - Date.parse(order.body.cancellation.at)).toBeGreaterThan(100);

    await cancel(next);
    await qiang.sql('UPDATE sales SET quietUntil = quietUntil + INTERVAL 1 SECOND WHERE id = ?', [sale.id]);
    expect(Date.parse((await placeOrder(sale)).createdAt)).toBeGreaterThanOrEqual(+(await quietUntil()));
  });

  it('does not hide a scheduled release', async () => {
    const sale = await createSale({ quantity: 1 });
    await placeOrder(sale);

    await amidCrowd(askOf(sale), async () => {
      const { body: release } = await act(sale, 'releases', { quantity: 1, at: inSeconds(1) });
      await eventually(() => Date.now() > Date.parse(release.at), { intervalMs: 1 });
      expect((await throughBoth(qiang.user(), (user) => buy(user, sale))).sort()).toEqual([200, 201]);
    });
  });
});

describe('an empty packet under a crowd', () => {
  it('is refused without Redis, while its winners still get their shares', async () => {
    const packet = await qiang.sendPacket({ count: 3 });
    const winners = await rush(3, () => qiang.user());
    const ask = (user) => claim(user, packet);
    await Promise.all(winners.map(ask));

    const heard = await amidCrowd(ask, async () => {
      for (const winner of winners) expect(await throughBoth(winner, ask)).toEqual(twice(200));
    });

    expect(heard).toEqual(['sold_out']);
  });

  it.each([
    [{ recipients: ['winner', 'loser'] }, 'not_a_recipient'],
    [{ group: 'team' }, 'not_a_recipient'],
    [{ passphrase: 'open' }, 'wrong_passphrase'],
  ])('with %j still tells a stranger %s', async (terms, reason) => {
    const packet = await qiang.sendPacket({ count: 1, ...terms });
    const [winner, loser] = ['winner', 'loser'].map((id) => qiang.user(id, { groups: ['team'] }));
    const ask = (user) => claim(user, packet, { passphrase: 'open' });
    await ask(winner);

    const [api] = qiang.apis;
    expect(tally(await rush(SURGE, () => ask(loser.via(api))))).toEqual({ sold_out: SURGE });
    expect(await claim(qiang.user().via(api), packet)).toMatchObject(refused(reason));
  });
});

describe('the public routes', () => {
  it('let a CDN keep a sale for a second, and tell the time afresh', async () => {
    const sale = await qiang.createSale();

    for (const path of ['/v1/sales', `/v1/sales/${sale.id}`])
      expect((await qiang.anonymous.get(path)).headers['cache-control']).toBe(
        'public, max-age=0, s-maxage=1',
      );
    const visitor = qiang.anonymous.via(qiang.apis[0]);
    await visitor.get(`/v1/sales/${sale.id}`);
    const askedAtMs = Date.now();
    const { body } = await visitor.get(`/v1/sales/${sale.id}`);

    expect(Date.parse(body.serverTime)).toBeGreaterThan(askedAtMs - 100);
    expect(body).not.toHaveProperty('stock');
    await placeOrder(sale);
    await eventually(async () => (await visitor.get(`/v1/sales/${sale.id}`)).body.available === 9);
  });

  it('ask MySQL about an unknown id only once', async () => {
    const unknown = { id: 'nosuchthing' };
    const asks = [
      (user) => buy(user, unknown),
      (user) => claim(user, unknown),
      (user) => user.get('/v1/sales/nosuchthing'),
    ];
    const askAll = async () => (await Promise.all(asks.map((ask) => throughBoth(qiang.user(), ask)))).flat();
    await askAll();

    // Any read of these tables would now wait until it timed out.
    const outcomes = await qiang.whileTablesAreLocked(['sales', 'packets'], askAll);

    expect(outcomes).toEqual(Array(6).fill('not_found'));
  });
});
