import { MigrationExecutor, type QueryRunner } from 'typeorm';
import { type Settings, SetupError } from '../config/settings';
import { requireNoProcessConnected } from './connected-processes';
import { connect, dataSourceOptions, migrationsOf } from './data-source';
import { dialectOf, Vitess } from './dialect';
import {
  requireVschema,
  makeSequence,
  requireEqualShards,
  outwaitNewColumns,
  outwaitTracking,
  hasSequence,
  requirePreparedRows,
} from './vitess-schema';

const LOCK_WAIT_SECONDS = 600;

/** Applies the migrations that are due, and returns their names. Several may run it at once. */
export async function applyMigrations(
  settings: Pick<Settings, 'mysqlUrl'>,
  { ignoreConnections = false } = {},
): Promise<string[]> {
  const source = await connect(dataSourceOptions({ ...settings, mysqlPoolSize: 2 }));
  try {
    const runner = source.createQueryRunner();
    // TypeORM takes no lock of its own. This one ends with the session.
    const lock = `SELECT GET_LOCK(SHA1(CONCAT('qiang:', DATABASE())), ?)`;
    const [answer] = (await runner.query(lock, [LOCK_WAIT_SECONDS])) as [object];
    if (Object.values(answer)[0] !== 1)
      throw new SetupError('Another `qiang migrate` is still running, or MYSQL_URL names no database.');
    const dialect = dialectOf(source);
    if (dialect instanceof Vitess) {
      await requireVschema(runner);
      outwaitNewColumns(runner);
    } else if (!ignoreConnections && (await isUpgrade(runner))) await requireNoProcessConnected(runner);
    const executor = new MigrationExecutor(source, runner);
    executor.transaction = 'none';
    const applied = await executor.executePendingMigrations();
    if (dialect instanceof Vitess) {
      await requireEqualShards(runner, dialect);
      await outwaitTracking(runner);
      if (!(await hasSequence(runner, dialect))) await requirePreparedRows(runner);
      await makeSequence(runner, dialect);
    }
    return applied.map(({ name }) => name);
  } finally {
    await source.destroy();
  }
}

/** No release serves on a database that has had no migration. */
async function isUpgrade(runner: QueryRunner): Promise<boolean> {
  const { applied, due } = await migrationsOf(runner);
  return applied.length > 0 && due.length > 0;
}
