import { eventually, outcomeOf, rush, sum, tally, useQiang } from '../support';
import { expectFastPath } from '../support/crowd';
import { ASYNC, Gate } from '../support/gates';
import { Proxy } from '../support/proxy';
import { buy } from '../support/steps';
import { decided } from '../support/tries';

const qiang = useQiang({ roles: [], ownRedis: true });
const [apiLine, workerLine] = [new Proxy(), new Proxy()];
let worker;

beforeAll(async () => {
  const spawnBehind = async (line, role) =>
    qiang.spawn(role, { REDIS_URL: (await line.start(qiang.env.REDIS_URL)).url }, { hurried: true });
  [, worker] = await Promise.all([spawnBehind(apiLine, 'api'), spawnBehind(workerLine, 'worker')]);
});
afterEach(() => qiang.expectCleanAudit());
afterAll(() => [apiLine, workerLine].forEach((line) => line.stop()));

async function cancelOrderOf(user) {
  const [order] = await user.list('/v1/orders');
  expect(await user.post(`/v1/orders/${order.id}/cancel`)).toMatchObject({ status: 200 });
}

async function withoutWorker(act) {
  await worker.kill();
  await act().finally(() => worker.start());
}

describe('an entry', () => {
  test('whose reply was lost wins once, though it takes the journal and the direct path', async () => {
    const [sale, user] = [await Gate.ofSale(qiang, { quantity: 3, perUserLimit: 3 }), qiang.user()];
    const release = await sale.holdJournal();
    apiLine.loseReplyTo(user.id);
    const response = await sale.ask(user);
    expect(response.status).toBe(201);
    // With the order closed, only the entry's id keeps the journal's copy from making another.
    await cancelOrderOf(user);
    await release();

    await sale.agrees();
    expect(await sale.wins()).toMatchObject([{ purchaseId: response.body.id, status: 'cancelled' }]);
    expect(await qiang.sql('SELECT * FROM rejections WHERE subjectId = ?', [sale.id])).toEqual([]);
    await sale.expectLeft(3);
    expect(await sale.repairs()).toEqual([]);
    // The API goes around Redis for a second after a lost reply, and would make no gate for the next test.
    await expectFastPath(qiang);
  });

  test('that was rejected stays so when it is replayed after stock has returned', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 1 });
    const [winner, loser] = [qiang.user(), qiang.user()];
    await sale.ask(winner);
    const release = await sale.holdJournal();
    const admitted = await eventually(async () => {
      await sale.corrupt(1);
      const response = await sale.ask(loser, ASYNC);
      return response.status === 202 && response;
    });
    const [[, [, record]]] = await qiang.redis.xrevrange(sale.partitionKey('journal'), '+', '-', 'COUNT', 1);
    await release();
    await sale.drained();
    await cancelOrderOf(winner);

    await qiang.redis.xadd(sale.partitionKey('journal'), '*', 'entry', record);
    await sale.agrees();
    expect((await loser.get(admitted.headers.location)).body).toMatchObject({
      status: 'rejected',
      reason: 'sold_out',
    });
    await sale.expectLeft(1);
  });

  test('drawn from a stale remainder is drawn again, so that no cent is left', async () => {
    const packet = await Gate.ofPacket(qiang, { amount: 1_000_000, count: 10 });
    const rollBack = await packet.backUp();
    await rush(5, () => packet.ask());
    await packet.agrees();
    const release = await packet.holdJournal();
    await rollBack();
    await rush(5, () => packet.ask(undefined, ASYNC));
    await release();
    await packet.drained();

    const claims = await packet.wins();
    expect(sum(claims.map(({ amount }) => amount))).toBe(1_000_000);
    expect(claims.map(({ position }) => position).sort((a, b) => a - b)).toEqual([
      1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ]);
  });

  test('whose outcome reaches the gate after a cancel leaves the user free to buy again', async () => {
    const [sale, user] = [await Gate.ofSale(qiang), qiang.user()];
    const finishing = workerLine.hold(user.id);
    await sale.ask(user, ASYNC);
    const finish = await finishing;
    await cancelOrderOf(user);
    finish();
    await sale.drained();

    await sale.agrees();
    expect(await buy(user, sale)).toMatchObject({ status: 201 });
  });
});

describe.each([
  { kind: 'sale', open: (size) => Gate.ofSale(qiang, { quantity: size }), refusal: 'sold_out' },
  {
    kind: 'packet',
    open: (size) => Gate.ofPacket(qiang, { amount: 100 * size, count: size }),
    refusal: 'sold_out',
  },
  {
    kind: 'rain',
    open: (size) => Gate.ofRain(qiang, { rounds: [{ amount: 100 * size, count: size }] }),
    refusal: 200,
  },
])('a $kind', ({ open, refusal }) => {
  /** Nothing but the request's own look-up may save it, so reconciliation is kept from the gate. */
  const unwatch = (gate) => qiang.redis.del(gate.partitionKey('watched'));
  const won = (gate, user) => decided(() => gate.ask(user, { key: 'first' }));

  test('gives each of 1,000 winners their own win straight after a flush, and after a rollback', async () => {
    const gate = await open(1_000);
    const users = Array.from({ length: 1_000 }, () => qiang.user());
    const rollBack = await gate.backUp();
    const firsts = await rush(users.length, (index) => won(gate, users[index]));
    await gate.drained();

    for (const fault of [() => qiang.redis.del(gate.keys), rollBack]) {
      await fault();
      const repeats = await rush(users.length, (index) => won(gate, users[index]));
      expect(repeats.map(({ status, body }) => [status, body])).toEqual(
        firsts.map(({ body }) => [200, body]),
      );
      await gate.drained();
    }
    expect(await gate.wins()).toHaveLength(1_000);
  });

  test('knows a winner whom its gate has forgotten, though that looks healthy and has nothing left', async () => {
    const [gate, winner] = [await open(1), qiang.user()];
    const { body } = await won(gate, winner);
    await gate.drained();
    await Promise.all([qiang.redis.del(gate.key('holders')), unwatch(gate)]);

    expect(await gate.ask(winner, { key: 'first' })).toMatchObject({ status: 200, body });
    expect(outcomeOf(await gate.ask())).toBe(refusal);
  });

  test('has a win for each of exactly as many users, though some repeat', async () => {
    const gate = await open(200);
    const users = Array.from({ length: 200 }, () => qiang.user());
    const asks = users.flatMap((user, index) => Array(1 + (index % 3)).fill(user));

    const answers = await rush(asks.length, (index) => won(gate, asks[index]), { concurrency: 64 });

    expect(answers.filter(({ status, body }) => status > 201 || body.won === false)).toEqual([]);
    expect(await gate.wins()).toHaveLength(200);
  });
});

test('the last unit waits for a try that will be rejected, rather than be called sold out', async () => {
  const [sale, forgotten] = [await Gate.ofSale(qiang, { quantity: 2 }), qiang.user()];
  await sale.ask(forgotten);
  await sale.agrees();
  await qiang.redis.del(sale.key('holders'));
  const release = await sale.holdJournal();
  expect((await sale.ask(forgotten, ASYNC)).status).toBe(202);

  // As if other entries kept being settled, however long the sweep takes to come.
  await qiang.redis.hincrby(sale.key('state'), 'pushedAt', 60_000);
  const { askedAt } = await sale.state();
  const newcomer = sale.ask();
  await eventually(async () => (await sale.state()).askedAt !== askedAt, { intervalMs: 5 });
  await release();
  // The newcomer waits for 2 s, and the next sweep could take half of that to come.
  worker.tick();

  expect([201, 202]).toContain((await newcomer).status);
  await sale.agrees();
  expect(await sale.wins()).toHaveLength(2);
});

test("a forgotten winner's repeat that does not wait is polled to the win, with its key or without", async () => {
  const [sale, winner] = [await Gate.ofSale(qiang), qiang.user()];
  const { body } = await buy(winner, sale, undefined, { key: 'first' });

  for (const key of ['first', null]) {
    await sale.agrees();
    await qiang.redis.del(sale.key('holders'));
    const pending = await sale.ask(winner, { ...ASYNC, key });
    expect(pending.status).toBe(202);
    await sale.drained();
    expect((await winner.get(pending.headers.location)).body).toEqual(body);
  }
});

test('a gate that lost the push of an edit does not go on selling at the old price', async () => {
  const sale = await Gate.ofSale(qiang, { price: 1 });
  const rollBack = await sale.backUp();
  await qiang.admin.patch(`/v1/admin/sales/${sale.id}`, { price: 100 });
  await qiang.sql('UPDATE sales SET editedAt = editedAt - INTERVAL 1 MINUTE WHERE id = ?', [sale.id]);
  await rollBack();

  await buy(qiang.user(), sale);

  expect(await sale.wins()).toMatchObject([{ unitPrice: 100 }]);
});

test('direct wins and returns that a gate missed are made good by the next push, with no worker', async () => {
  const sale = await Gate.ofSale(qiang, { quantity: 4 });
  const buyers = [qiang.user(), qiang.user(), qiang.user()];
  await Promise.all(buyers.map((user) => sale.ask(user)));
  await sale.agrees();

  await withoutWorker(async () => {
    await qiang.redis.config('SET', 'maxmemory', 1);
    await sale
      .ask()
      .then(() => cancelOrderOf(buyers[0]))
      .finally(() => qiang.redis.config('SET', 'maxmemory', 0));
    expect(await sale.terms()).toMatchObject({ gone: 3 });

    await cancelOrderOf(buyers[1]);
    expect(await sale.terms()).toMatchObject({ gone: 2 });
  });

  await sale.expectLeft(2);
  expect(await sale.repairs()).toEqual([]);
});

test("an outcome's image that comes late does not undo a return", async () => {
  const [sale, first, second] = [await Gate.ofSale(qiang, { quantity: 2 }), qiang.user(), qiang.user()];
  await sale.ask(first);
  const finishing = workerLine.hold(second.id);
  await sale.ask(second, ASYNC);
  const finish = await finishing;
  await cancelOrderOf(first);
  await qiang.redis.del(sale.partitionKey('watched'));
  finish();
  await sale.drained();

  expect(await sale.terms()).toMatchObject({ gone: 1 });
});

test('a gate that has heard nothing for a while asks MySQL before it refuses', async () => {
  const [sale, buyer] = [await Gate.ofSale(qiang, { quantity: 1 }), qiang.user()];
  await sale.ask(buyer);
  await sale.agrees();

  await withoutWorker(async () => {
    const rollBack = await sale.backUp();
    await cancelOrderOf(buyer);
    await rollBack();
    await qiang.redis.hincrby(sale.key('state'), 'pushedAt', -6_000);

    expect((await sale.ask(undefined, ASYNC)).status).toBe(202);
  });
  await sale.agrees();
});

describe('work is bounded:', () => {
  test('a crowd at a missing gate causes one repair, which loads no winner', async () => {
    const packet = await Gate.ofPacket(qiang, { count: 200 });
    await rush(50, () => packet.ask());
    await packet.agrees();
    await qiang.redis.del([...packet.keys, packet.partitionKey('watched')]);

    await rush(100, () => packet.ask());

    await packet.agrees();
    expect(await packet.repairs()).toMatchObject([{ finding: 'Redis had no gate' }]);
    expect(await qiang.redis.scard(packet.key('holders'))).toBe(100);
  });

  test('a missing gate that two runs of reconciliation have found is listed once', async () => {
    const packet = await Gate.ofPacket(qiang);
    await packet.ask();
    await packet.agrees();
    const waiting =
      "SELECT id FROM information_schema.processlist WHERE state LIKE 'Waiting%' AND info LIKE ?";

    const runs = await qiang.whileTablesAreLocked(['packets'], async () => {
      await qiang.redis.del(packet.keys);
      const runs = [];
      for (const count of [1, 2]) {
        // The first look at a missing gate stops watching it, so each run is shown it, as if both had listed it at once.
        await qiang.redis.zadd(packet.partitionKey('watched'), '+inf', `packet:${packet.id}`);
        runs.push(qiang.admin.post('/v1/admin/reconciliations'));
        await eventually(async () => (await qiang.sqlOnEach(waiting, [`%${packet.id}%`])).length >= count);
      }
      return runs;
    });
    await Promise.all(runs);

    await eventually(async () =>
      expect(await packet.repairs()).toMatchObject([{ finding: 'Redis had no gate' }]),
    );
  });

  test('reconciliation leaves a packet alone that nobody has asked for lately', async () => {
    const packet = await Gate.ofPacket(qiang);
    await packet.ask();
    await packet.agrees();
    await qiang.redis.hincrby(packet.key('state'), 'askedAt', -3_000_000);
    await qiang.admin.post('/v1/admin/reconciliations');
    expect(await qiang.redis.zscore(packet.partitionKey('watched'), `packet:${packet.id}`)).toBeNull();

    await packet.corrupt(-9);
    await qiang.admin.post('/v1/admin/reconciliations');
    expect(await packet.repairs()).toEqual([]);
    await eventually(async () => (await packet.ask()).status === 201);
  });

  test('an unknown id is looked up once', async () => {
    const unknown = new Gate(qiang, 'packet', (await Gate.ofSale(qiang)).id);
    expect((await unknown.ask()).status).toBe(404);
    const responses = await qiang.whileTablesAreLocked(['packets'], () => rush(20, () => unknown.ask()));

    expect(tally(responses)).toEqual({ not_found: 20 });
    expect(await qiang.redis.zscore(unknown.partitionKey('watched'), `packet:${unknown.id}`)).toBeNull();
  });

  test("a gate's keys expire together, and the journal never does", async () => {
    const packet = await Gate.ofPacket(qiang, { strategy: 'presplit' });
    const release = await packet.holdJournal();
    await packet.ask(undefined, ASYNC);
    const expiries = await Promise.all(packet.keys.map((key) => qiang.redis.pexpiretime(key)));
    await release();

    expect(expiries[0]).toBeGreaterThan(Date.now());
    expect(new Set(expiries).size).toBe(1);
    expect(await qiang.redis.pttl(packet.partitionKey('journal'))).toBe(-1);
  });
});

test('a presplit packet hands out its list, and a realtime one the shares that its gate drew', async () => {
  for (const strategy of ['presplit', 'realtime']) {
    const packet = await Gate.ofPacket(qiang, { amount: 1_000_000, count: 5, strategy });
    const remainders = (await qiang.redis.lrange(packet.key('shares'), 0, -1)).map(Number);
    const release = await packet.holdJournal();
    await rush(5, () => packet.ask(undefined, ASYNC));
    const records = await qiang.redis.xrange(packet.partitionKey('journal'), '-', '+');
    const own = records
      .map(([, [, text]]) => JSON.parse(text))
      .filter(({ subjectId }) => subjectId === packet.id);
    const drawn = own.flatMap(({ entries }) => entries).map(({ grant }) => grant.share);
    await release();
    await packet.drained();

    expect((await packet.wins()).sort((a, b) => a.position - b.position).map(({ amount }) => amount)).toEqual(
      drawn,
    );
    const listed = remainders.map((cents, index) => cents - (remainders[index + 1] ?? 0));
    expect(listed).toEqual(strategy === 'presplit' ? drawn : []);
  }
});

test('connections that go silent for good are replaced', async () => {
  apiLine.goSilent();
  await expectFastPath(qiang);
});
