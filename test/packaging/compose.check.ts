import { spawnSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { findProgram, newSecret, TemporaryDirectory } from '../servers';
import { loadSettings } from '../../dist/src/platform';

const secrets = Object.fromEntries(
  ['MYSQL_PASSWORD', 'REDIS_PASSWORD', 'JWT_SECRET', 'ADMIN_TOKEN'].map((name) => [name, newSecret()]),
);

/** Needs no Docker engine. */
function resolveCompose(env) {
  const args = ['--file', 'docker/compose.yml', '--env-file', '/dev/null', 'config', '--format', 'json'];
  return spawnSync(findProgram('docker-compose'), args, {
    env: { PATH: process.env.PATH, ...env },
    encoding: 'utf8',
  });
}

test('the Compose file is valid, gives Qiang valid settings, and publishes one port on loopback', () => {
  const { status, stdout, stderr } = resolveCompose(secrets);
  expect({ status, stderr }).toMatchObject({ status: 0 });
  const { services } = JSON.parse(stdout);
  expect(loadSettings(services.api.environment).adminToken).toEqual([secrets.ADMIN_TOKEN]);
  expect(Object.values(services).flatMap(({ ports = [] }) => ports)).toMatchObject([
    { host_ip: '127.0.0.1' },
  ]);
});

test('JWT_SECRET may give way to another source of keys, but not to none', () => {
  const { environment } = JSON.parse(resolveCompose({ ...secrets, JWT_SECRET: '' }).stdout).services.api;
  expect(() => loadSettings(environment)).toThrow(/Exactly one of JWT_SECRET/);
  const keySet = { JWT_JWKS_URL: 'https://shop.example/keys', JWT_AUDIENCE: 'shop' };
  expect(loadSettings({ ...environment, ...keySet }).jwtSecret).toBeNull();
});

describe('with .env and qiang.env beside the Compose file', () => {
  const directory = new TemporaryDirectory();
  afterAll(() => directory.remove());

  function environmentWith(files) {
    for (const name of ['compose.yml', 'defaults.env']) copyFileSync(`docker/${name}`, directory.join(name));
    for (const [name, settings] of Object.entries(files))
      writeFileSync(
        directory.join(name),
        Object.entries(settings)
          .map(([key, value]) => `${key}=${value}\n`)
          .join(''),
      );
    const { stdout, stderr } = spawnSync(findProgram('docker-compose'), ['config', '--format', 'json'], {
      cwd: directory.path,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    });
    expect(stderr).toBe('');
    const { api, worker } = JSON.parse(stdout).services;
    expect(worker.environment).toEqual(api.environment);
    return api.environment;
  }

  test("JWT_SECRET comes from .env, whatever its characters, and the stack's network is trusted", () => {
    const JWT_SECRET = `${secrets.JWT_SECRET} #$HOME "\\n`;
    const environment = environmentWith({
      '.env': { ...secrets, JWT_SECRET: `'${JWT_SECRET}'` },
      'qiang.env': {},
    });
    // `config` prints a dollar as two.
    expect(environment.JWT_SECRET.replaceAll('$$', '$')).toBe(JWT_SECRET);
    expect(environment.TRUST_PROXY).toBe('172.28.88.0/24');
  });

  test.each([secrets.JWT_SECRET, ''])('JWT_SECRET and TRUST_PROXY in qiang.env win (%#)', (JWT_SECRET) => {
    const own = { JWT_SECRET: newSecret(), TRUST_PROXY: '172.28.88.0/24,10.0.0.0/8' };
    expect(environmentWith({ '.env': { ...secrets, JWT_SECRET }, 'qiang.env': own })).toMatchObject(own);
  });
});

test.each(['MYSQL_PASSWORD', 'REDIS_PASSWORD', 'ADMIN_TOKEN'])('%s has no default', (name) => {
  const { status, stderr } = resolveCompose({ ...secrets, [name]: '' });
  expect(status).not.toBe(0);
  expect(stderr).toContain(name);
});

test('Prometheus accepts the alert rules', () => {
  const checked = spawnSync(findProgram('promtool'), ['check', 'rules', 'docker/alerts.yml'], {
    encoding: 'utf8',
  });
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining('SUCCESS') });
});
