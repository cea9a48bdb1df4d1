import { RedisCluster, SentinelGroup, TemporaryDirectory } from '../servers';
import { loadSettings } from '../../dist/src/platform/config/settings';
import { openConnection } from '../../dist/src/platform/redis/connection';
import { countBy, rush, tally, useQiang } from '../support';
import { expectFastPath, expectReadiness, useCrowds } from '../support/crowd';
import { Gate } from '../support/gates';
import { buy, verdictOf } from '../support/tries';

describe.each([
  { name: 'Redis Cluster', Group: RedisCluster, masterOf: (group, key) => group.masterOf(key) },
  { name: 'Sentinel', Group: SentinelGroup, masterOf: (group) => group.master() },
])('on $name, with passwords and TLS', ({ Group, masterOf }) => {
  let directory, group;
  beforeAll(async () => {
    directory = new TemporaryDirectory();
    group = await new Group({ directory: directory.path, tls: true }).start();
  });
  const qiang = useQiang({ roles: ['api', 'worker'], env: () => group.env });
  const gatherCrowd = useCrowds(qiang);
  beforeAll(() => {
    qiang.redis.disconnect();
    qiang.redis = openConnection(loadSettings(qiang.env), 'patient').on('error', () => {});
  });
  afterAll(() => group.kill().then(() => directory.remove()));

  test('gates, jobs and outcomes work', async () => {
    const sale = await Gate.ofSale(qiang, { quantity: 10 });
    const packets = await rush(12, () => Gate.ofPacket(qiang, { count: 3, strategy: 'presplit' }));
    await expectFastPath(qiang);

    expect(tally(await rush(50, () => sale.ask())).sold_out).toBe(40);
    expect(tally(await rush(48, (index) => packets[index % 12].ask())).sold_out).toBe(12);
    await sale.agrees();
    expect(await sale.repairs()).toEqual([]);
    await qiang.expectCleanAudit();
  });

  test("a promotion's limit holds over its sales' gates", async () => {
    const { sales } = await qiang.createPromotion({ sizes: 8 });
    const users = Array.from({ length: 9 }, () => qiang.user());

    const answers = await rush(72, (index) => buy(users[index % 9], sales[index % 8]));
    expect(countBy(answers, verdictOf)).toEqual({ won: 9, limit_reached: 63 });
    await qiang.expectCleanAudit();
  });

  test('refuses to start on a certificate that it does not trust, or a master that would drop keys', async () => {
    const master = await masterOf(group, 'any');
    await master.command('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru');
    const [untrusted, evicting] = await Promise.all([
      qiang.cli(['serve'], { PORT: '0', REDIS_CA_FILE: undefined }),
      qiang.cli(['serve'], { PORT: '0' }),
    ]);
    await master.command('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');

    expect(untrusted).toMatchObject({ code: 1, stderr: expect.stringContaining('certificate') });
    expect(evicting).toMatchObject({ code: 1, stderr: expect.stringContaining('allkeys-lru') });
  });

  test('a rush survives a frozen master, which wakes up to find itself replaced', async () => {
    await group.healthy();
    const crowd = await gatherCrowd();
    const key = crowd.sale.key('state');
    const master = await masterOf(group, key);
    master.freeze();
    expect((await masterOf(group, key)).port).not.toBe(master.port);
    await crowd.wins().finally(() => master.thaw());

    await crowd.expectRecovery();
    await expectFastPath(qiang);
  });

  test('a rush survives the death of the master that holds the queues', async () => {
    await group.healthy();
    const crowd = await gatherCrowd();
    await (await masterOf(group, '{queues}')).kill();
    await crowd.wins();
    await masterOf(group, '{queues}');

    await crowd.expectRecovery();
    await expectFastPath(qiang);
    await expectReadiness(qiang, { status: 'ok' });
  });
});
