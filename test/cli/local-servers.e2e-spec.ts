import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { Redis } from 'ioredis';
import { createConnection } from 'mysql2/promise';
import { isPortFree, MysqlServer, TemporaryDirectory } from '../servers';
import { eventually, startRedis } from '../support';

const directory = new TemporaryDirectory();
afterAll(() => directory.remove());

async function query(url, text) {
  const connection = await createConnection(url);
  const [rows] = await connection.query(text).finally(() => connection.end());
  return rows;
}

describe('a private MySQL', () => {
  let mysql;
  // The path is too long for a socket, and has a space in it.
  beforeAll(
    async () =>
      (mysql = await new MysqlServer({ directory: directory.join(`my data ${'x'.repeat(120)}`) }).start()),
  );
  afterAll(() => mysql.kill());

  it('flushes every commit to disk', async () => {
    const [row] = await query(
      mysql.url,
      'SELECT @@innodb_flush_log_at_trx_commit AS redo, NOT @@log_bin OR @@sync_binlog = 1 AS binlog',
    );
    expect(row).toEqual({ redo: 1, binlog: 1 });
  });

  it.each(['root', 'qiang', 'stranger'])('refuses the user "%s" without a password', async (user) => {
    const login = query(mysql.url.replace(`qiang:${mysql.password}`, user), 'SELECT 1');
    // To hide which users exist, MySQL fails an unknown one with a login plugin picked at random.
    await expect(login).rejects.toThrow(/Access denied|plugin/i);
  });

  it('comes back from a kill at the same address, with its data', async () => {
    const { url } = mysql;
    await query(url, 'CREATE TABLE kept AS SELECT 7 AS number');
    expect(await mysql.kill()).toBe('SIGKILL');
    await mysql.start();
    expect(await query(url, 'SELECT number FROM kept')).toEqual([{ number: 7 }]);
  });
});

it('gives no port out twice, though nothing listens on it yet', () => {
  // Drawn freely from 20,000, two of these would be the same nearly every time.
  const script = `
    const { freePort } = require('./dist/src/cli/local');
    Promise.all(Array.from({ length: 500 }, freePort)).then((ports) => console.log(new Set(ports).size));`;
  expect(Number(execFileSync(process.execPath, ['-e', script]))).toBe(500);
});

describe('a private Redis', () => {
  it('needs its password, evicts nothing, and stops cleanly even when frozen', async () => {
    const server = await startRedis(directory.join('my redis'));
    const owner = new Redis(server.url);
    const stranger = new Redis(server.port, '127.0.0.1', { enableReadyCheck: false }).on('error', () => {});
    expect(await owner.config('GET', 'maxmemory-policy')).toContain('noeviction');
    await expect(stranger.get('key')).rejects.toThrow(/NOAUTH/);
    owner.disconnect();
    stranger.disconnect();
    server.freeze();
    expect(await server.stop()).toBe(0);
  });

  it("fails to start with the server's own words", async () => {
    await expect(startRedis(directory.join('bad'), { config: ['nonsense 1'] })).rejects.toThrow(/nonsense/);
  });

  it('does not outlive a parent that is killed, and neither does its directory', async () => {
    const script = `
      const { RedisServer, TemporaryDirectory } = require('./test/servers');
      const directory = new TemporaryDirectory().path;
      new RedisServer({ directory }).start().then(({ port }) => console.log(JSON.stringify({ port, directory })));`;
    const parent = spawn(process.execPath, ['-e', script]);
    const child = JSON.parse(await once(parent.stdout, 'data'));
    expect(await isPortFree(child.port)).toBe(false);
    parent.kill('SIGKILL');
    await eventually(() => isPortFree(child.port));
    await eventually(() => !existsSync(child.directory));
  });
});
