// Runs a throw-away Vitess cluster with Qiang's tables until Ctrl-C.
require('../dist/src/features');
const { applyMigrations } = require('../dist/src/platform/database/migrator');
const { installPrograms, SHARDS, TemporaryDirectory, VitessCluster } = require('../test/servers');

async function main() {
  installPrograms('mysql', 'etcd', 'vitess');
  const directory = new TemporaryDirectory();
  const cluster = new VitessCluster({ directory: directory.path });
  const stop = () => cluster.kill().then(() => directory.remove());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, stop);
  try {
    await cluster.start();
    await applyMigrations({ mysqlUrl: cluster.url });
  } catch (error) {
    await stop();
    throw error;
  }
  console.log(`Vitess serves ${SHARDS.length} shards. Ctrl-C stops it and deletes its data.

  MYSQL_URL=${cluster.url}
  .servers/bin/vtctldclient --server 127.0.0.1:${cluster.vtctld.flags['grpc-port']} GetTablets`);
}

void main();
