import { cp, rename, rm } from 'node:fs/promises';
import { TemporaryDirectory } from '../servers';
import { eventually, outcomeOf, startMysql, useQiang } from '../support';
import { Gate } from '../support/gates';
import { HostName } from '../support/host-name';
import { stepsOf } from '../support/steps';
import { buy } from '../support/tries';
import { useWebhookReceiver } from '../support/webhook-receiver';

const FEED = '/v1/admin/events';

const receiver = useWebhookReceiver();
const qiang = useQiang({ roles: ['api', 'api', 'worker'], ownMysql: true, env: () => receiver.env });
const steps = stepsOf(qiang);
const copies = new TemporaryDirectory();
afterAll(() => copies.remove());

/** Stops MySQL, does something with its data directory, and starts it again. */
async function withMysqlStopped(act) {
  const [{ directory }] = await qiang.sql('SELECT @@datadir AS directory');
  await qiang.mysqlServer.stop();
  await act(directory.replace(/\/$/, ''));
  await qiang.mysqlServer.start();
}

const copyTo = (name, directory) => cp(directory, copies.join(`${name}/data`), { recursive: true });
const block = (user) => qiang.admin.put(`/v1/admin/blocklist/${user.id}`);
const lift = (user) => qiang.admin.delete(`/v1/admin/blocklist/${user.id}`);
const allPushed = () =>
  eventually(async () => {
    await qiang.admin.get(FEED);
    expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_webhook_backlog 0$/m);
  });

describe('after MySQL goes back to a backup', () => {
  const users = Object.fromEntries(
    ['kept', 'blockLost', 'liftLost', 'blockedLater', 'blockedLast'].map((id) => [id, qiang.user(id)]),
  );
  const given = {};

  /** A sale that needs no gate, with one order and so one event. */
  async function sellOne() {
    const sale = await qiang.createSale({ strategy: 'database' });
    return { ...sale, order: await steps.placeOrder(sale) };
  }

  async function beforeBackup() {
    given.sale = await Gate.ofSale(qiang);
    given.orders = [await steps.placeOrder(given.sale), await steps.placeOrder(given.sale)];
    await block(users.kept);
    await block(users.liftLost);
    await allPushed();
  }

  const beats = async () => (await qiang.sql('SELECT beats FROM pulse'))[0].beats;

  async function commitsToLose() {
    const backedUp = await beats();
    receiver.hold();
    await sellOne();
    await eventually(() => receiver.held.length === 1);
    receiver.answer = () => [204];
    await steps.cancel(given.orders[0]);
    given.lostPacket = await Gate.ofPacket(qiang);
    given.lostWinner = qiang.user();
    await given.lostPacket.ask(given.lostWinner);
    await block(users.blockLost);
    await lift(users.liftLost);
    await expectBlocked(['kept', 'blockLost']);
    given.cursor = (await qiang.admin.get(`${FEED}?limit=500`)).body.nextCursor;
    await eventually(async () => (await qiang.redis.get(`${qiang.keyPrefix}:{pulse}:beats`)) > backedUp);
  }

  /** As many of each kind as were lost, or more, so that no count shows the loss. */
  async function laterCommits() {
    // No worker runs, so nothing but the API process itself can stop this.
    const sale = await qiang.createSale({ strategy: 'database' });
    given.firstAnswer = outcomeOf(await buy(qiang.user(), sale));
    expect(await qiang.cli(['recover', 'resume'])).toMatchObject({ code: 0 });
    given.first = await eventually(() => steps.placeOrder(sale));
    given.later = await sellOne();
    await steps.cancel(given.orders[1]);
    given.last = [await sellOne(), await sellOne()];
    const userIds = [users.blockedLater.id, users.blockedLast.id];
    await qiang.admin.post('/v1/admin/blocklist', { userIds });
  }

  function expectBlocked(ids) {
    const unknown = `/v1/sales/${'0'.repeat(31)}/purchases`;
    return eventually(
      async () => {
        for (const via of qiang.apis) {
          const blocked = [];
          for (const user of Object.values(users))
            if (outcomeOf(await user.post(unknown, {}, { via })) === 'blocked') blocked.push(user.id);
          expect(blocked).toEqual(ids);
        }
      },
      { timeoutMs: 10_000 },
    );
  }

  beforeAll(async () => {
    await beforeBackup();
    await withMysqlStopped((directory) => copyTo('backup', directory));
    await commitsToLose();

    // These two sleep until the numbers have been used again, as a process may that is slow to reconnect.
    const sleepers = qiang.processes.splice(1);
    for (const sleeper of sleepers) sleeper.freeze();
    await withMysqlStopped(async (directory) => {
      await rm(directory, { recursive: true });
      await rename(copies.join('backup/data'), directory);
    });
    await laterCommits().finally(() => {
      qiang.processes.push(...sleepers);
      for (const sleeper of sleepers) sleeper.thaw();
    });
  }, 180_000);

  test('a process that kept running sells nothing until an operator resumes', () => {
    expect(given.firstAnswer).toBe('paused');
  });

  test('a job for a lost event does not stand in for the webhook of a new one', async () => {
    const options = { timeoutMs: 10_000 };
    await eventually(() => receiver.acceptedFor(given.last[1]).size === 1, options);
    receiver.accept();

    await allPushed();
    expect(receiver.acceptedFor(given.later).size).toBe(1);
  });

  test('a stored cursor goes on with the first event after the loss', async () => {
    const { body } = await qiang.admin.get(`${FEED}?cursor=${given.cursor}`);

    expect(body.items.map(({ type, data }) => [type, data.id])).toEqual([
      ['order.created', given.first.id],
      ['order.created', given.later.order.id],
      ['order.cancelled', given.orders[1].id],
      ...given.last.map(({ order }) => ['order.created', order.id]),
    ]);
  });

  test('every running process blocks exactly whom MySQL lists', () =>
    expectBlocked(['kept', 'liftLost', 'blockedLater', 'blockedLast']));

  test('a buyer whose cancel got the number of a lost one can buy again', async () => {
    const buyer = qiang.user(given.orders[1].userId);

    await eventually(async () => expect(outcomeOf(await given.sale.ask(buyer))).toBe(201), {
      timeoutMs: 15_000,
    });
    await given.sale.agrees();
    // The sleepers remembered the time before the loss, and began no second hold.
    expect(await steps.read('recovery')).toMatchObject({ heldSince: null });
    await qiang.expectCleanAudit();
  });

  test('the gate of a lost packet stops telling its winner that they won', () =>
    eventually(
      async () => expect(outcomeOf(await given.lostPacket.ask(given.lostWinner))).toBe('not_found'),
      {
        timeoutMs: 15_000,
      },
    ));
});

describe('a server that could lose a commit', () => {
  const CAUSE = 'innodb_flush_log_at_trx_commit must be 1, and is 0';
  const setFlushing = (value) => qiang.sql('SET GLOBAL innodb_flush_log_at_trx_commit = ?', [value]);
  const deposit = async (via) =>
    outcomeOf(await qiang.admin.post('/v1/admin/wallets/bea/deposits', { amount: 1 }, { via }));
  const readiness = async (via) => (await qiang.anonymous.get('/health/ready', { via })).body;
  const whenAll = (expected) =>
    eventually(async () => {
      for (const via of qiang.processes.filter(({ pid }) => pid))
        expect(await readiness(via)).toMatchObject(expected);
    });

  afterEach(async () => {
    await setFlushing(1);
    await whenAll({ status: 'ok' });
  });

  test('stops the start by name, unless the risk is accepted', async () => {
    await setFlushing(0);
    await expect(qiang.spawn('api')).rejects.toThrow(new RegExp(`${CAUSE}.*MYSQL_ACCEPT_DATA_LOSS`));

    const daring = await qiang.spawn('api', { MYSQL_ACCEPT_DATA_LOSS: 'true' });
    expect(await deposit(daring)).toBe(201);
    await daring.kill();
  });

  test('counts as away from when it is set so until it is mended', async () => {
    const sale = await qiang.createSale();
    await steps.placeOrder(sale);
    await setFlushing(0);
    await whenAll({ status: 'degraded', mysql: 'down', mysqlCause: expect.stringContaining(CAUSE) });

    expect(await deposit(qiang.apis[0])).toBe('try_again');
    expect(outcomeOf(await qiang.user().post(`/v1/sales/${sale.id}/purchases`))).toBe(202);
    expect(qiang.apis[0].logs).toContain(CAUSE);
    const orders = () => qiang.sql('SELECT id FROM orders WHERE saleId = ?', [sale.id]);
    expect(await orders()).toHaveLength(1);

    await setFlushing(1);
    await eventually(async () => (await orders()).length === 2);
    await eventually(async () => (await deposit(qiang.apis[0])) === 201);
    await qiang.expectCleanAudit();
  });

  test('gets not one write when it takes over from a sound one', async () => {
    const [via] = qiang.apis;
    const others =
      'SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()';
    const connection = await qiang.pool.getConnection();
    // To a process that wakes up, a failover is new connections to a server with other settings.
    via.freeze();
    await setFlushing(0);
    for (const { id } of (await connection.query(others))[0])
      await connection.query('KILL ?', [id]).catch(() => 'It had ended by itself.');
    connection.release();
    const answer = deposit(via);
    via.thaw();

    expect(await answer).toBe('try_again');
  });
});

describe('a server with innodb_read_only, as an Aurora reader has', () => {
  const name = new HostName();
  let reader, via;

  beforeAll(async () => {
    await Promise.all(qiang.processes.map((process) => process.kill()));
    await withMysqlStopped((directory) => copyTo('reader', directory));
    reader = await startMysql(copies.join('reader'), {
      password: qiang.mysqlServer.password,
      // The usual file would create the user, which this server cannot.
      args: ['--innodb-read-only', '--init-file=/dev/null'],
    });
    name.pointAt(reader);
    via = await qiang.spawn('api', { MYSQL_URL: await name.start(qiang.env.MYSQL_URL) });
  }, 180_000);

  afterAll(async () => {
    name.stop();
    await reader?.kill();
  });

  test('counts as away in readiness and in the metrics', async () => {
    expect(await qiang.admin.get('/v1/admin/sales', { via })).toMatchObject({ status: 200 });

    expect((await qiang.anonymous.get('/health/ready', { via })).body).toMatchObject({
      status: 'degraded',
      mysql: 'down',
    });
    expect((await qiang.admin.get('/metrics', { via })).text).toMatch(/^qiang_mysql_up 0$/m);
  });

  test('loses the connections that it refuses a write, so that new ones find the writer', async () => {
    const deposit = () => qiang.admin.post('/v1/admin/wallets/ann/deposits', { amount: 1 }, { via });
    expect(outcomeOf(await deposit())).toBe('try_again');

    name.pointAt(qiang.mysqlServer);
    await eventually(async () => expect(outcomeOf(await deposit())).toBe(201), { timeoutMs: 10_000 });
  });
});
