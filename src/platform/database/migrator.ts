import { MigrationExecutor } from 'typeorm';
import { type Settings, SetupError } from '../config/settings';
import { connect, dataSourceOptions } from './data-source';

const LOCK_WAIT_SECONDS = 600;

/** Applies the migrations that are due, and returns their names. Several may run it at once. */
export async function applyMigrations(settings: Pick<Settings, 'mysqlUrl'>): Promise<string[]> {
  const source = await connect(dataSourceOptions({ ...settings, mysqlPoolSize: 2 }));
  try {
    const runner = source.createQueryRunner();
    // TypeORM takes no lock of its own. This one ends with the session.
    const [{ locked }] = (await runner.query(
      `SELECT GET_LOCK(SHA1(CONCAT('qiang:', DATABASE())), ?) AS locked`,
      [LOCK_WAIT_SECONDS],
    )) as [{ locked: number | null }];
    if (locked !== 1)
      throw new SetupError('Another `qiang migrate` is still running, or MYSQL_URL names no database.');
    const executor = new MigrationExecutor(source, runner);
    executor.transaction = 'none';
    return (await executor.executePendingMigrations()).map(({ name }) => name);
  } finally {
    await source.destroy();
  }
}
