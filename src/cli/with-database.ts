import type { DataSource } from 'typeorm';
import { Clock, connectToServe, Database, dataSourceOptions, type Settings } from '../platform';
import { Unchecked } from '../reconciliation';

/** For a command that needs only MySQL. */
export async function withDatabase<T>(
  settings: Pick<Settings, 'mysqlUrl'>,
  work: (database: Database, source: DataSource) => Promise<T>,
): Promise<T> {
  const options = dataSourceOptions({ ...settings, mysqlPoolSize: 2 });
  const source = await connectToServe({ ...options, entities: [Unchecked] });
  return work(new Database(source, new Clock(source)), source).finally(() => source.destroy());
}
