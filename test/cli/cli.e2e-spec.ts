import { outcomeOf, useQiang } from '../support';

const qiang = useQiang({ roles: [], migrate: false });

const withPassword = (address, password) => Object.assign(new URL(address), { password }).href;

describe('before the database is migrated', () => {
  it.concurrent('serve names every bad setting, and echoes no value', async () => {
    const bad = {
      JWT_SECRET: 'hunter2',
      ADMIN_TOKEN: `${qiang.env.ADMIN_TOKEN},hunter2`,
      MYSQL_URL: 'postgres://qiang:hunter2@127.0.0.1/qiang',
      REDIS_URL: undefined,
      PORT: 'hunter2',
      PACKET_STRATEGY: 'hunter2',
    };
    const { code, stdout, stderr } = await qiang.cli(['serve'], bad);
    expect(code).toBe(1);
    for (const name of Object.keys(bad)) expect(stderr).toContain(name);
    for (const secret of ['hunter2', qiang.env.ADMIN_TOKEN]) expect(stdout + stderr).not.toContain(secret);
  });

  it.concurrent('migrate says that MySQL refused it, and keeps the password to itself', async () => {
    const { code, stdout, stderr } = await qiang.cli(['migrate'], {
      MYSQL_URL: withPassword(qiang.env.MYSQL_URL, 'hunter2'),
    });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/MYSQL_URL.*Access denied/) });
    expect(stdout + stderr).not.toContain('hunter2');
  });

  it.concurrent('serve stops, and applies no migration itself', async () => {
    const { code, stderr } = await qiang.cli(['serve'], { PORT: '0' });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('qiang migrate') });
    expect(await qiang.sql('SHOW TABLES')).toEqual([]);
  });
});

describe('once several have run migrate at the same time', () => {
  let runs, api, worker;
  beforeAll(async () => {
    runs = await Promise.all([1, 2, 3].map(() => qiang.cli(['migrate'], { REDIS_URL: undefined })));
    [api, worker] = await Promise.all([qiang.spawn('api'), qiang.spawn('worker')]);
  });

  it('one has applied each migration, and all have succeeded', async () => {
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(runs.filter(({ stdout }) => stdout.startsWith('Applied'))).toHaveLength(1);
    expect(await qiang.sql('SELECT name FROM migrations GROUP BY name HAVING COUNT(*) > 1')).toEqual([]);
  });

  it('token prints a token that the API accepts, with its groups', async () => {
    const { stdout } = await qiang.cli(['token', '小明', '--groups', 'team'], { MYSQL_URL: undefined });
    const packet = await qiang.sendCampaign({ group: 'team', strategy: 'database' });
    const answer = await qiang.withToken(stdout.trim()).post(`/v1/packets/${packet.id}/claims`);
    expect(answer.body).toMatchObject({ userId: '小明', status: 'settled' });
  });

  it('a worker serves its health, and neither the API nor its description', async () => {
    const ask = async (process, path) => outcomeOf(await qiang.admin.via(process).get(path));
    for (const path of ['/health/live', '/health/ready']) {
      expect([await ask(api, path), await ask(worker, path)]).toEqual([200, 200]);
    }
    for (const path of ['/v1/sales', '/v1/admin/audit', '/openapi.json', '/docs']) {
      expect([path, await ask(api, path), await ask(worker, path)]).toEqual([path, 200, 'not_found']);
    }
  });

  it('the database keeps the currency of its first start, and serve and import stop with another', async () => {
    for (const command of [['serve'], ['import', __filename]]) {
      const { code, stderr } = await qiang.cli(command, { CURRENCY: 'JPY', PORT: '0' });
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^CURRENCY must be CNY/) });
    }
    expect(await qiang.sql('SELECT id FROM sales')).toEqual([]);
  });

  it('serve stops once a newer version has migrated the database', async () => {
    await qiang.sql(`INSERT INTO migrations (timestamp, name) VALUES (1, 'FromTheFuture')`);
    const { code, stderr } = await qiang.cli(['serve'], { PORT: '0' });
    await qiang.sql(`DELETE FROM migrations WHERE name = 'FromTheFuture'`);
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringMatching(/newer Qiang.*FromTheFuture/),
    });
  });

  it('no secret is in the logs', () => {
    const { JWT_SECRET, ADMIN_TOKEN, MYSQL_URL } = qiang.env;
    expect(qiang.logs).toContain('listening');
    for (const secret of [JWT_SECRET, ADMIN_TOKEN, new URL(MYSQL_URL).password]) {
      expect(qiang.logs).not.toContain(secret);
    }
  });
});
