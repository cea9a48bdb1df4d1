import { installPrograms, TemporaryDirectory } from '../servers';
import { writeSchemaTemplate } from './schema-template';
import { startMysql, startRedis } from './servers';

/** No test crashes the shared MySQL or replicates from it. It still flushes each commit. */
const WITHOUT_CRASH_SAFETY = ['--skip-log-bin', '--innodb-doublewrite=0', '--innodb-file-per-table=0'];

/** Starts the MySQL and the Redis that the e2e files share, and runs the migrations once for all of them. */
export default async function globalSetup() {
  installPrograms();
  const directory = new TemporaryDirectory();
  const [mysql, redis] = await Promise.all([
    startMysql(directory.join('mysql'), { args: WITHOUT_CRASH_SAFETY }),
    startRedis(directory.join('redis')),
  ]);
  globalThis.sharedServers = { directory, mysql, redis };
  process.env.TEST_MYSQL_URL = mysql.url;
  process.env.TEST_REDIS_URL = redis.url;
  process.env.TEST_LOAD_CACHE = directory.join('load-cache');
  process.env.TEST_SCHEMA_TEMPLATE = directory.join('schema.sql');
  await writeSchemaTemplate(mysql.url, process.env.TEST_SCHEMA_TEMPLATE);
}
