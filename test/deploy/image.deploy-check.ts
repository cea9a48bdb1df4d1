import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { findProgram, freePort, ManagedProcess } from '../servers';
import { eventually, rush, tally, useQiang } from '../support';

const IMAGE = 'localhost/qiang-check';
const BUILD_MS = 1_500_000;
/** With these, Buildah works inside another container too. */
const BUILDAH_ENV = { STORAGE_DRIVER: 'vfs', BUILDAH_ISOLATION: 'chroot', ...process.env };

const run = async (program, args, env) =>
  (await promisify(execFile)(findProgram(program), args, { env, maxBuffer: 2 ** 26 })).stdout.trim();
const buildah = (...args) => run('buildah', args, BUILDAH_ENV);

/** The image under Bubblewrap: read-only, with no capabilities, and with the user, settings and command that it names. */
class Container extends ManagedProcess {
  name;
  config;
  url;
  private root;
  private env;

  async create(settings) {
    this.name = await buildah('from', '--pull-never', IMAGE);
    this.root = await buildah('mount', this.name);
    this.config = JSON.parse(await buildah('inspect', this.name)).Docker.config;
    const own = Object.fromEntries(this.config.Env.map((pair) => pair.split(/=(.*)/s, 2)));
    this.env = { ...own, ...settings, HOST: '127.0.0.1', PORT: String(await freePort()) };
    this.url = `http://127.0.0.1:${this.env.PORT}`;
  }

  exec(...command) {
    return run('bwrap', this.around(command), this.env);
  }

  async start() {
    const args = this.around([...this.config.Entrypoint, ...this.config.Cmd]);
    await this.launch({ program: findProgram('bwrap'), args, env: this.env, ready: /"listening"/ });
    return this;
  }

  get firstProcess() {
    return Number(readFileSync(`/proc/${this.pid}/task/${this.pid}/children`, 'utf8'));
  }

  private around(command) {
    const { User, WorkingDir } = this.config;
    return [
      ...['--ro-bind', this.root, '/', '--proc', '/proc', '--dev', '/dev', '--chdir', WorkingDir],
      ...['--unshare-pid', '--as-pid-1', '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'],
      ...['setpriv', `--reuid=${User || 0}`, `--regid=${User || 0}`, '--clear-groups', '--inh-caps=-all'],
      ...command,
    ];
  }
}

const qiang = useQiang({ roles: [], migrate: false });
const container = new Container();

beforeAll(async () => {
  const files = ['--file=docker/Dockerfile', '--ignorefile=docker/Dockerfile.dockerignore'];
  await buildah('bud', '--format=docker', ...files, `--tag=${IMAGE}`, '.');
  await container.create(qiang.env);
  await container.exec(...container.config.Entrypoint, 'migrate');
  qiang.processes.push(await container.start());
}, BUILD_MS);
afterAll(async () => {
  await container.kill();
  await buildah('rm', container.name);
  await buildah('rmi', IMAGE);
});

test('runs as a user that is not root, and can write nowhere', async () => {
  const status = readFileSync(`/proc/${container.firstProcess}/status`, 'utf8');
  expect(status).toMatch(/^Uid:(\t1000){4}$/m);
  expect(status).toMatch(/^CapEff:\t0+$/m);
  for (const path of ['/app/x', '/tmp/x', '/home/node/x'])
    await expect(container.exec('touch', path)).rejects.toThrow('Read-only file system');
});

test('serves its pages', async () => {
  for (const path of ['/console/', '/elements.js', '/docs'])
    expect([path, (await qiang.anonymous.get(path)).status]).toEqual([path, 200]);
});

test('sells each unit once', async () => {
  const sale = await qiang.createSale({ quantity: 20 });
  const buy = () => qiang.user().post(`/v1/sales/${sale.id}/purchases`);
  const { 201: won = 0, 202: pending = 0, sold_out } = tally(await rush(200, buy, { concurrency: 20 }));
  expect([won + pending, sold_out]).toEqual([20, 180]);
  await eventually(async () => (await qiang.sql('SELECT id FROM orders')).length === 20);
  await qiang.expectCleanAudit();
});

test('is healthy by its own check until SIGTERM, and then ends by itself', async () => {
  const checkHealth = () => container.exec(...container.config.Healthcheck.Test.slice(1));
  await checkHealth();
  process.kill(container.firstProcess, 'SIGTERM');
  expect(await container.exited).toBe(0);
  await expect(checkHealth()).rejects.toMatchObject({ code: 1 });
});
