import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { freePort, MysqlServer, RedisServer, VitessCluster } from '../servers';
import { eventually } from './helpers';
import { provideMysqlData } from './mysql-template';

const MYSQL_ARGS = [
  // Not UTC, so that code which leans on the server's zone fails here first.
  '--default-time-zone=+08:00',
  // Threads that spin while they wait would take the cores from the other tests.
  '--loose-innodb-log-writer-threads=OFF',
  '--innodb-spin-wait-delay=0',
];

export async function startMysql(directory, { args = [], ...options } = {}) {
  await provideMysqlData(directory);
  return new MysqlServer({ directory, args: [...MYSQL_ARGS, ...args], ...options }).start();
}

export async function startVitess(directory, { migrate = true } = {}) {
  const cluster = await new VitessCluster({ directory, bufferPoolMb: 128, redoLogMb: 32 }).start();
  if (migrate) await applyMigrations(cluster.url);
  return cluster;
}

/** Loading only the migrator takes a third of the time of `qiang migrate`. */
export function applyMigrations(mysqlUrl) {
  const script = `require('./dist/src/features'); require('./dist/src/platform/database/migrator').applyMigrations({ mysqlUrl: process.env.MYSQL_URL })`;
  return promisify(execFile)(process.execPath, ['--no-opt', '-e', script], { env: { MYSQL_URL: mysqlUrl } });
}

export function startRedis(directory, options = {}) {
  return new RedisServer({ directory, ...options }).start();
}

/** A Redis Cluster of one master, which starts in a moment. */
export async function startLoneClusterNode(directory, config = []) {
  const node = await startRedis(directory, {
    config: [
      'cluster-enabled yes',
      `cluster-port ${await freePort()}`,
      'cluster-announce-ip 127.0.0.1',
      ...config,
    ],
  });
  await node.command('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await eventually(async () => (await node.command('CLUSTER', 'INFO')).includes('cluster_state:ok'));
  return node;
}
