import { installPrograms, TemporaryDirectory } from '../servers';
import { applyMigrations, startMysql } from '../support/servers';

/** Each file's `qiang dev` starts on a copy of this MySQL's files, and with code that an earlier one has compiled. */
export default async function globalSetup() {
  installPrograms();
  const directory = new TemporaryDirectory();
  process.env.TEST_LOAD_CACHE = directory.join('load-cache');
  process.env.TEST_MIGRATED_MYSQL = directory.join('mysql');
  const mysql = await startMysql(process.env.TEST_MIGRATED_MYSQL, { redoLogMb: 8, args: ['--skip-log-bin'] });
  await applyMigrations(mysql.url);
  await mysql.stop();
}
