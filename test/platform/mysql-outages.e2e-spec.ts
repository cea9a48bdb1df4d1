import { eventually, rush, tally, itOnOneServer, useQiang } from '../support';
import { expectFastPath, expectReadiness, useCrowds } from '../support/crowd';
import { ASYNC, Gate } from '../support/gates';

const JOURNAL_LIMIT = 30;
const MYSQL_DOWN = { status: 'degraded', mysql: 'down', redis: 'up' };

const qiang = useQiang({
  roles: ['api', 'worker'],
  ownMysql: true,
  ownRedis: true,
  env: { JOURNAL_LIMIT: `${JOURNAL_LIMIT}` },
});
const gatherCrowd = useCrowds(qiang);

test.each([
  { fault: 'down', open: Gate.ofPacket, fields: { count: 50 }, begin: 'kill', end: 'start' },
  { fault: 'frozen', open: Gate.ofSale, fields: { quantity: 50 }, begin: 'freeze', end: 'thaw' },
])('with MySQL $fault the gate admits up to its bound, and all of them win afterwards', async (outage) => {
  const gate = await outage.open(qiang, outage.fields);
  const unknown = new Gate(qiang, gate.kind, '0'.repeat(gate.id.length));
  const users = Array.from({ length: 40 }, () => qiang.user());
  // A worker that waits for a frozen MySQL halves the bound, so it stays away until the first user is turned away.
  const release = await gate.holdJournal();
  await qiang.mysqlServer[outage.begin]();

  const asks = users.map((user) => gate.ask(user));
  const [responses, needingMysql] = await Promise.all([
    Promise.all(asks),
    Promise.all([
      users[0].get('/v1/wallet'),
      users[0].post('/v1/packets', { amount: 1, count: 1 }),
      unknown.ask(),
    ]),
    expectReadiness(qiang, MYSQL_DOWN),
    Promise.race(asks).then(release),
  ]);
  const admitted = users.filter((_, index) => responses[index].status === 202);
  const poll = (user) => user.get(responses[users.indexOf(user)].headers.location);
  const whileAway = await poll(admitted[0]);
  await qiang.mysqlServer[outage.end]();

  expect(tally(responses)).toEqual({ 202: JOURNAL_LIMIT, try_again: 10 });
  expect(tally(needingMysql)).toEqual({ try_again: 3 });
  expect(whileAway).toMatchObject({ status: 200, body: { status: 'pending' } });
  await expectReadiness(qiang, { status: 'ok' });
  await gate.agrees();
  for (const user of admitted) expect((await poll(user)).body.status).toMatch(/^(settled|awaiting_payment)$/);
  await gate.expectLeft(20);
  await qiang.expectCleanAudit();
});

test('a crash of MySQL in mid-rush loses nobody who was admitted', async () => {
  const crowd = await gatherCrowd();
  await qiang.mysqlServer.kill();
  await qiang.mysqlServer.start();

  await crowd.expectRecovery();
  await crowd.expectStored(202);
});

test('readiness says so when MySQL is read-only, and fails when both servers are away', async () => {
  await qiang.sqlOnEach('SET GLOBAL read_only = ON');
  await expectReadiness(qiang, MYSQL_DOWN);
  await qiang.sqlOnEach('SET GLOBAL read_only = OFF');

  const sale = await Gate.ofSale(qiang);
  const servers = [qiang.mysqlServer, qiang.redisServer];
  servers.forEach((server) => server.freeze());
  const [response] = await Promise.all([sale.ask(), expectReadiness(qiang, { status: 'down' })]).finally(() =>
    servers.forEach((server) => server.thaw()),
  );

  expect(response.body.code).toBe('try_again');
  await expectReadiness(qiang, { status: 'ok' });
  await expectFastPath(qiang);
});

describe('settlement', () => {
  /** Admits a claim whose settlement locks the packet and then waits to store the claim. */
  async function stallSettlement() {
    const packet = await Gate.ofPacket(qiang);
    const user = qiang.user();
    const blocker = await qiang.pool.getConnection();
    await blocker.query('BEGIN');
    await blocker.query(
      `INSERT INTO claims (packetId, position, userId, entryId, amount, claimedAt) VALUES (?, 1, 'x', 'x', 1, NOW())`,
      [packet.id],
    );
    expect(await packet.ask(user, ASYNC)).toMatchObject({ status: 202 });
    const unblock = () => blocker.query('ROLLBACK').finally(() => blocker.release());
    return { packet, unblock, sessionId: await waitingSession() };
  }

  function waitingSession(...seen) {
    const query = `SELECT id FROM information_schema.processlist WHERE info LIKE '%INTO claims%' AND id NOT IN (CONNECTION_ID(), ?) AND time >= 1`;
    return eventually(async () => (await qiang.sqlOnEach(query, [[0, ...seen]]))[0]?.id ?? false);
  }

  async function expectSettledOnce(packet) {
    await packet.agrees();
    expect(await packet.wins()).toHaveLength(1);
    expect(await packet.repairs()).toEqual([]);
    await qiang.expectCleanAudit();
  }

  itOnOneServer("it kills Qiang's session in MySQL")(
    'takes neither a lost connection nor a lock timeout for a bad entry',
    async () => {
      const { packet, unblock, sessionId } = await stallSettlement();
      await qiang.sql('KILL ?', [sessionId]);
      await eventually(() => /Lock wait timeout/.test(qiang.logs));
      await unblock();

      await expectSettledOnce(packet);
    },
  );

  test('is not held up by the row locks of a frozen worker, nor repeated when it wakes', async () => {
    const [frozen] = qiang.workers;
    const { packet, unblock } = await stallSettlement();
    frozen.freeze();
    await unblock();
    await qiang.spawn('worker');
    await packet.drained().finally(() => frozen.thaw());

    expect(await frozen.stop()).toBe(0);
    await expectSettledOnce(packet);
  });

  test('is not held up by the job of a killed worker', async () => {
    const { packet, unblock } = await stallSettlement();
    await qiang.workers[0].kill();
    await unblock();
    // With the queue paused, neither that job nor a new one can be what settles the entry.
    await qiang.redis.hset(`${qiang.keyPrefix}:{queues}:bull:drain:meta`, 'paused', 1);
    await qiang.spawn('worker');

    await expectSettledOnce(packet);
    await qiang.redis.hdel(`${qiang.keyPrefix}:{queues}:bull:drain:meta`, 'paused');
  });
});

describe('SIGTERM', () => {
  test('in mid-rush answers every accepted request, settles it, and exits with 0', async () => {
    const [api, worker] = [...qiang.apis, ...qiang.workers];
    const [last] = await Promise.all([qiang.spawn('all'), worker.stop()]);
    const crowd = await gatherCrowd({ via: last });
    expect(await api.stop()).toBe(0);
    const hasty = rush(200, () => crowd.packet.ask(undefined, { ...ASYNC, via: last }).catch(() => ({})), {
      concurrency: 4,
    });
    await crowd.wins();
    // Now only the last flush can settle this gate's entries.
    await qiang.redis.set(crowd.packet.partitionKey('consumer'), 'held');
    await eventually(async () => (await qiang.redis.xlen(crowd.packet.partitionKey('journal'))) > 0);

    expect(await last.stop()).toBe(0);
    await crowd.leave();
    await qiang.redis.del(crowd.packet.partitionKey('consumer'));

    await crowd.expectStored(201, 202);
    const answered = [...(await hasty), ...crowd.answers.map(({ response }) => response)];
    const wins = (await Promise.all(crowd.gates.map((gate) => gate.wins()))).flat();
    expect(wins).toHaveLength(answered.filter(({ status }) => status === 201 || status === 202).length);
  });

  test('with MySQL frozen exits with 0, and leaves what was admitted in the journal', async () => {
    const process = await qiang.spawn('all');
    const sale = await Gate.ofSale(qiang);
    qiang.mysqlServer.freeze();
    const response = await sale.ask(undefined, ASYNC);
    const exit = await process.stop();
    qiang.mysqlServer.thaw();
    await qiang.spawn('all');

    expect([response.status, exit]).toEqual([202, 0]);
    await sale.agrees();
    expect(await sale.wins()).toHaveLength(1);
    await qiang.expectCleanAudit();
  });
});
