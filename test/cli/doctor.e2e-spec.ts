import { freePort } from '../servers';
import { useQiang } from '../support';

const qiang = useQiang({ roles: ['api'] });

/** Its exit code, and each subject's status and message. */
async function doctor(env = {}) {
  const { code, stdout } = await qiang.cli(['doctor'], env);
  const lines = [...stdout.matchAll(/^(ok|warning|failed) +(\S+) +(.+)$/gm)];
  return { code, lines: lines.map(([, status, subject, message]) => ({ subject, status, message })) };
}

const failed = (subject, words) => ({ subject, status: 'failed', message: expect.stringContaining(words) });

it('finds nothing wrong with a right set-up, and the API says the same', async () => {
  const { code, lines } = await doctor();
  expect([code, lines.map(({ subject, status }) => `${subject} ${status}`)]).toEqual([
    0,
    ['MySQL ok', 'Redis ok', 'tokens ok', 'PUBLIC_URL ok'],
  ]);
  expect((await qiang.admin.get('/v1/admin/doctor')).body).toEqual({ ok: true, diagnoses: lines });
});

it('tells of everything that is wrong at once', async () => {
  const nowhere = `127.0.0.1:${await freePort()}`;
  const { code, lines } = await doctor({
    MYSQL_URL: `mysql://qiang:secret@${nowhere}/qiang`,
    REDIS_URL: `redis://${nowhere}`,
    JWT_SECRET: undefined,
    JWT_JWKS_URL: `http://${nowhere}/keys`,
    JWT_ISSUER: 'shop',
    PUBLIC_URL: `http://${nowhere}`,
  });
  expect([code, lines]).toMatchObject([
    1,
    [
      failed('MySQL', 'MYSQL_URL'),
      failed('Redis', 'REDIS_URL'),
      failed('tokens', 'JWT_JWKS_URL'),
      failed('PUBLIC_URL', 'ECONNREFUSED'),
      { status: 'warning' },
    ],
  ]);
});

it('finds another currency, a key that is none, and an address that is not Qiang', async () => {
  const { lines } = await doctor({
    CURRENCY: 'USD',
    JWT_SECRET: undefined,
    JWT_PUBLIC_KEY: 'key',
    PUBLIC_URL: `${qiang.url}/shop`,
  });
  expect(lines.filter(({ status }) => status === 'failed')).toEqual([
    failed('MySQL', 'CURRENCY must be CNY'),
    failed('tokens', 'JWT_PUBLIC_KEY'),
    failed('PUBLIC_URL', 'answers 404'),
  ]);
});

it('does not settle the currency of a new database', async () => {
  await qiang.sql('DELETE FROM stored_settings');
  expect((await doctor({ CURRENCY: 'USD' })).code).toBe(0);
  expect(await qiang.sql('SELECT * FROM stored_settings')).toEqual([]);
});
