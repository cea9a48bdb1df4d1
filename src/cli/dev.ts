import { resolve } from 'node:path';
import { signToken } from '../access';
import { applyMigrations, loadSettings } from '../platform';
import { DevDirectory } from './dev-directory';
import { welcome } from './dev-welcome';
import { installPrograms, isPortFree, MysqlServer, RedisServer } from './local';
import { serve } from './serve';
import { stopOnSignal } from './signals';

const USUAL_PORT = 3000;

/** Serves on a private MySQL and Redis until Ctrl-C. If it fails on the way, they end with the process. */
export async function dev(): Promise<void> {
  const data = new DevDirectory(resolve('.data'));
  installPrograms();
  console.log(`Starting a private MySQL and Redis in ${data.path}`);
  const [mysql, redis] = await Promise.all([
    new MysqlServer({ directory: data.join('mysql') }).start(),
    new RedisServer({ directory: data.join('redis') }).start(),
  ]);

  const secrets = data.readSecrets();
  const servers = { MYSQL_URL: mysql.url, REDIS_URL: redis.url, REDIS_MODE: 'standalone' };
  const settings = loadSettings({
    // Other settings come from the environment, but never the address of a real database.
    ...process.env,
    ...servers,
    JWT_SECRET: process.env.JWT_SECRET || secrets.JWT_SECRET,
    ADMIN_TOKEN: [secrets.ADMIN_TOKEN, process.env.ADMIN_TOKEN].filter(Boolean).join(','),
    TOP_UPS: process.env.TOP_UPS || 'on',
    PAYOUTS: process.env.PAYOUTS || 'on',
    REHEARSALS: process.env.REHEARSALS || 'on',
    DRAND_URL: process.env.DRAND_URL || 'off',
    PORT: process.env.PORT || (await usualOrAnyPort()),
  });
  data.writeSettings({ ...secrets, ...servers, CURRENCY: settings.currency });

  await applyMigrations(settings);
  const serving = await serve(settings, { role: 'all', demo: { pretendDirectory: data.join('pretend') } });
  stopOnSignal({
    async close() {
      await serving.close();
      await Promise.all([mysql.stop(), redis.stop()]);
    },
  });
  console.log(welcome(serving.url, secrets.ADMIN_TOKEN, (userId) => signToken(settings, userId)));
}

async function usualOrAnyPort(): Promise<string> {
  return String((await isPortFree(USUAL_PORT, process.env.HOST || undefined)) ? USUAL_PORT : 0);
}
