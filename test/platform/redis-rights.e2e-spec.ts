import { readFileSync } from 'node:fs';
import { TemporaryDirectory } from '../servers';
import { eventually, rush, tally, useQiang } from '../support';
import { expectFastPath, expectReadiness } from '../support/crowd';
import { ASYNC, Gate } from '../support/gates';
import { Proxy } from '../support/proxy';
import { startLoneClusterNode, startRedis } from '../support/servers';
import { stepsOf } from '../support/steps';

const PASSWORD = 'the-password-of-qiang';
const MANUAL = readFileSync(`${__dirname}/../../docs/operations/on-call.md`, 'utf8');
const RIGHTS = /^ACL SETUSER qiang on >PASSWORD (.*)$/m.exec(MANUAL)[1].split(' ');

const grant = (server, user, rights) =>
  server.command('ACL', 'SETUSER', user, 'reset', 'on', `>${PASSWORD}`, ...rights);
const without = (right) => RIGHTS.filter((each) => each !== right);
const urlFor = (user, { url }) => url.replace(/\/\/.*@/, `//${user}:${PASSWORD}@`);

const directory = new TemporaryDirectory();
const line = new Proxy();
let server;
const qiang = useQiang({
  roles: ['api', 'worker'],
  ownRedis: true,
  async env() {
    server = qiang.redisServer;
    await grant(server, 'qiang', RIGHTS);
    await line.start(server.url);
    return { REDIS_URL: urlFor('qiang', line), REDIS_PREFIX: 'qiang', RATE_LIMIT_USER: '1000/1' };
  },
});
const steps = stepsOf(qiang);
afterAll(async () => {
  line.stop();
  await directory.remove();
});

/** Resolves with what a process prints as it refuses to start. */
function refusalToStart(env) {
  return qiang.spawn('api', env).then(
    (process) => process.kill().then(() => 'It started.'),
    (error) => error.message,
  );
}

describe("the manual's rights are enough", () => {
  test('for a rush, its orders, a repair and the operators', async () => {
    await expectFastPath(qiang);
    const [sale, packet] = await Promise.all([
      Gate.ofSale(qiang, { quantity: 5 }),
      Gate.ofPacket(qiang, { strategy: 'presplit' }),
    ]);
    await steps.cancel(await steps.placeOrder(sale));
    await packet.ask();
    await packet.agrees();
    await packet.corrupt(-3);
    await packet.watch();
    await packet.repaired();
    expect(tally(await rush(600, () => sale.ask())).sold_out).toBe(595);
    await packet.expectLeft(9);
    for (const path of ['/v1/admin/activity', '/metrics'])
      expect(await qiang.admin.get(path)).toMatchObject({ status: 200 });
    expect(await qiang.admin.post('/v1/admin/reconciliations')).toMatchObject({ status: 200 });
    const [cookie] = (await qiang.admin.get('/v1/admin/queues/pass')).headers['set-cookie'][0].split(';');
    const board = await qiang.anonymous.get('/console/queues/api/queues?activeQueue=drain', {
      headers: { cookie },
    });
    expect(board.status).toBe(200);

    expect(await server.command('ACL', 'LOG')).toEqual([]);
    await expectReadiness(qiang, { status: 'ok' });
    await qiang.expectCleanAudit();
  });

  test('on a Cluster', async () => {
    const node = await startLoneClusterNode(directory.join('cluster'));
    try {
      await grant(node, 'qiang', RIGHTS);
      const via = await qiang.spawn('all', { REDIS_URL: urlFor('qiang', node), REDIS_MODE: 'cluster' });
      const health = await qiang.anonymous.get('/health/ready', { via }).finally(() => via.stop());
      expect(health.body.status).toBe('ok');
      expect(await node.command('ACL', 'LOG')).toEqual([]);
    } finally {
      await node.kill();
    }
  });

  test('without INFO, with a warning that the eviction policy is unchecked', async () => {
    await grant(server, 'uninformed', without('+info'));
    const via = await qiang.spawn('all', { REDIS_URL: urlFor('uninformed', server) });
    const health = await qiang.anonymous.get('/health/ready', { via }).finally(() => via.stop());
    expect(health.body.status).toBe('ok');
    expect(via.logs).toContain('INFO does not show maxmemory-policy');
    expect(via.logs).not.toContain('DrainQueue');
  });
});

describe('refuses to start, and names the cause,', () => {
  test.each([
    ['&qiang:*', /refuses SUBSCRIBE.*channels.*NOPERM/],
    ['+eval', /refuses Qiang's scripts.*NOPERM/],
    ['+evalsha', /refuses Qiang's scripts.*NOPERM/],
  ])('as a user without %s', async (right, cause) => {
    await grant(server, 'narrow', without(right));
    const output = await refusalToStart({ REDIS_URL: urlFor('narrow', server) });
    expect(output).toMatch(cause);
    expect(output).not.toContain(PASSWORD);
  });

  test('on a server that does not know EVAL, as some proxies do not', async () => {
    const plain = await startRedis(directory.join('plain'), { config: ['rename-command EVAL ""'] });
    const output = await refusalToStart({ REDIS_URL: plain.url }).finally(() => plain.kill());
    expect(output).toMatch(/refuses Qiang's scripts.*unknown command/);
  });

  test('on a server that cannot read the first line of a script, as Redis 6 cannot', async () => {
    const old = await new Proxy().start(server.url);
    old.garble(/#!lua/g, '# lua');
    expect(await refusalToStart({ REDIS_URL: old.url }).finally(() => old.stop())).toContain(
      'Redis 7 or later',
    );
  });
});

describe('a Redis that stops serving is named in health, and wins are committed without it:', () => {
  async function expectServedWithout(cause) {
    await expectReadiness(qiang, {
      status: 'degraded',
      redis: 'down',
      redisCause: expect.stringMatching(cause),
    });
    expect((await qiang.admin.get('/metrics')).text).toMatch(/^qiang_redis_up 0$/m);
    const sale = await Gate.ofSale(qiang, { quantity: 3 });
    expect(tally(await rush(10, () => sale.ask()))).toEqual({ 201: 3, sold_out: 7 });
  }

  afterEach(async () => {
    line.garble();
    await grant(server, 'qiang', RIGHTS);
    await expectReadiness(qiang, { status: 'ok' });
  });

  test.each([
    ['resetchannels', /refuses SUBSCRIBE.*channels/],
    ['-subscribe', /refuses SUBSCRIBE/],
    ['-publish', /refuses PUBLISH/],
    ['resetkeys', /keys under REDIS_PREFIX/],
    ['-@read', /run .*XRANGE/],
    ['-@write', /run .*XADD/],
    ['-time', /run TIME,/],
    ['-xrange', /run XRANGE,/],
  ])('its user is set to %s', async (change, cause) => {
    await server.command('ACL', 'SETUSER', 'qiang', change);
    await expectServedWithout(cause);
  });

  test('a proxy takes messages and delivers none', async () => {
    line.garble(/(publish\r\n\$\d+\r\nqiang:\w+:)\{outcomes\}/g, '$1{nowhere!}');
    await expectServedWithout(/delivers no message/);
  });

  test('and once it is mended the gates serve again', async () => {
    await expectFastPath(qiang);
    const packet = await Gate.ofPacket(qiang);
    await eventually(async () => (await packet.ask(undefined, ASYNC)).status === 202);
    await packet.agrees();
    await qiang.expectCleanAudit();
  });
});
