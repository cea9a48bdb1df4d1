import { createConnection } from 'mysql2/promise';
import { unique, useQiang } from '../support';
import { releases } from './build';

const REFUSED = { code: 1, stderr: expect.stringMatching(/older Qiang.*@127\.0\.0\.1.*Stop every/) };

describe.each(releases)('migrating after $name', (release) => {
  const deployments = Object.fromEntries(
    ['api', 'worker', 'shell'].map((name) => [name, useQiang({ roles: [], migrate: false })]),
  );
  const appliedIn = (qiang) => qiang.sql('SELECT name FROM migrations');

  /** As in production, it has rights to its own database alone, and so no `PROCESS`. */
  async function useOrdinaryUser(qiang) {
    const url = Object.assign(new URL(qiang.env.MYSQL_URL), { username: unique('shop') });
    await qiang.sql(`CREATE USER ?@'127.0.0.1' IDENTIFIED BY ?`, [url.username, url.password]);
    await qiang.sql(`GRANT ALL ON ??.* TO ?@'127.0.0.1'`, [url.pathname.slice(1), url.username]);
    qiang.env.MYSQL_URL = url.href;
  }

  beforeAll(() =>
    Promise.all(
      Object.values(deployments).map((qiang) =>
        useOrdinaryUser(qiang).then(() => release.run(qiang, 'migrate')),
      ),
    ),
  );

  it.concurrent.each(['api', 'worker'])('is refused until its idle %s has stopped', async (role) => {
    const qiang = deployments[role];
    const [before, process] = await Promise.all([appliedIn(qiang), release.spawn(qiang, role)]);
    expect(await qiang.cli(['migrate'])).toMatchObject(REFUSED);
    expect(await appliedIn(qiang)).toEqual(before);

    // One is stopped, and the other is said not to be Qiang.
    if (role === 'api') await process.stop();
    const args = role === 'api' ? ['migrate'] : ['migrate', '--ignore-connections'];
    expect(await qiang.cli(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('Applied') });
  });

  it.concurrent('is not refused for an open shell, a long statement or another migrate', async () => {
    const qiang = deployments.shell;
    const shells = await Promise.all([1, 2].map(() => createConnection(qiang.env.MYSQL_URL)));
    shells[0].query('SELECT SLEEP(100)').catch(() => 'It is cut short below.');
    const runs = await Promise.all([1, 2].map(() => qiang.cli(['migrate'])));
    for (const shell of shells) shell.destroy();

    expect(runs).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(runs.filter(({ stdout }) => stdout.startsWith('Applied'))).toHaveLength(1);
  });
});
