import { execFile } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { isPortFree, ManagedProcess, runQiang, TemporaryDirectory } from '../dist/src/cli/local';

const directory = new TemporaryDirectory();
// The child runs elsewhere, so it needs to be told of the programs that were installed for this checkout.
const env = {
  PATH: `${process.env.PATH}:${resolve('.servers/bin')}`,
  QIANG_MYSQLD: process.env.QIANG_MYSQLD,
};

class Dev extends ManagedProcess {
  async start() {
    await this.launch({
      program: '/bin/sh',
      args: [
        '-c',
        'cd "$0" && exec "$@"',
        directory.path,
        process.execPath,
        resolve('dist/src/main.js'),
        'dev',
      ],
      env: { ...env, PORT: '0' },
      ready: /\/purchases .*\n/,
    });
    this.url = /API +(\S+)/.exec(this.logs)[1];
    this.settings = parseEnv(readFileSync(directory.join('.data/dev.env'), 'utf8'));
    return this;
  }
}

describe('qiang dev', () => {
  const dev = new Dev();
  const qiang = (...args) => runQiang(args, env, directory.path);
  const balanceOf = async (token) => {
    const response = await fetch(`${dev.url}/v1/wallet`, { headers: { authorization: `Bearer ${token}` } });
    return (await response.json()).balance;
  };

  beforeAll(() => dev.start());
  afterAll(async () => {
    await dev.stop();
    await directory.remove();
  });

  it('prints commands that work when pasted', async () => {
    const commands = dev.logs.slice(dev.logs.indexOf('  ADMIN=')).match(/^ {2}.*$/gm);
    const { stdout } = await promisify(execFile)('/bin/sh', ['-ec', commands.join('\n')]);
    expect(stdout.trim().split('\n').map(JSON.parse)).toMatchObject([
      { kind: 'deposit', amount: 10_000 },
      { userId: 'bob', status: expect.stringMatching(/settled|pending/) },
      { userId: 'bob', status: expect.stringMatching(/awaiting_payment|pending/) },
    ]);
  });

  it('keeps its secrets private, and lends them to the commands run beside it', async () => {
    expect(statSync(directory.join('.data/dev.env')).mode & 0o777).toBe(0o600);
    expect(await balanceOf((await qiang('token', 'nobody')).stdout.trim())).toBe(0);
    expect(await qiang('audit')).toMatchObject({ code: 0 });
  });

  it('refuses to share its directory with a second one', async () => {
    expect(await qiang('dev')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Another \`qiang dev\` (process ${dev.pid})`),
    });
  });

  it('stops its servers at Ctrl-C, and has the same data and secrets next time', async () => {
    const token = (await qiang('token', 'carol')).stdout.trim();
    await fetch(`${dev.url}/v1/admin/wallets/carol/deposits`, {
      method: 'POST',
      headers: { authorization: `Bearer ${dev.settings.ADMIN_TOKEN}`, 'idempotency-key': 'carol' },
      body: JSON.stringify({ amount: 77 }),
    });

    process.kill(-dev.pid, 'SIGINT');
    expect(await dev.exited).toBe(0);
    for (const url of [dev.url, dev.settings.MYSQL_URL, dev.settings.REDIS_URL]) {
      expect(await isPortFree(Number(new URL(url).port))).toBe(true);
    }

    await dev.start();
    expect(await balanceOf(token)).toBe(77);
  });
});
