import { spawnSync } from 'node:child_process';
import { findProgram, newSecret } from '../../dist/src/cli/local';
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
  expect(loadSettings({ ...environment, JWT_JWKS_URL: 'https://shop.example/keys' }).jwtSecret).toBeNull();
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
