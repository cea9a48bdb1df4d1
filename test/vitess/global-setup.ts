import { installPrograms, TemporaryDirectory } from '../servers';
import { startRedis, startVitess } from '../support/servers';
import { addressesOf } from '../support/vitess';

/** Vitess cannot make a database for each file, so each of Jest's workers gets a cluster, which its files take in turn. */
export default async function globalSetup({ maxWorkers }) {
  installPrograms('mysql', 'redis', 'etcd', 'vitess');
  const directory = new TemporaryDirectory();
  const [redis, ...clusters] = await Promise.all([
    startRedis(directory.join('redis')),
    ...Array.from({ length: maxWorkers }, (_, worker) => startVitess(directory.join(`v${worker}`))),
  ]);
  process.env.TEST_VITESS = JSON.stringify(await Promise.all(clusters.map(addressesOf)));
  process.env.TEST_REDIS_URL = redis.url;
  process.env.TEST_LOAD_CACHE = directory.join('load-cache');
  globalThis.sharedServers = { directory, servers: [redis, ...clusters] };
}
