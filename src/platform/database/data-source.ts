import type { Pool, PoolConnection, TypeCast } from 'mysql2';
import { DataSource, type DataSourceOptions, type QueryRunner } from 'typeorm';
import { migrations } from '../../../migrations';
import { type Settings, SetupError } from '../config/settings';
import { findDialect, dialectOf, SESSION_TIMEOUT_SECONDS, Vitess } from './dialect';
import { hasSequence, requireSettings } from './vitess-schema';
import { proveLocks } from './lock-proof';
import { proveFreshReads } from './read-proof';

/** The pool retires an idle connection well before the server would. */
const IDLE_TIMEOUT_MS = 2_500;
const STALE_MS = (SESSION_TIMEOUT_SECONDS - 1) * 1_000;
const POOL_QUEUE_LIMIT = 2_000;

/** VARBINARY columns hold exact text, so they are read as text. */
const readBytesAsText: TypeCast = (field, next) =>
  field.type === 'VAR_STRING' ? field.string('utf8') : next();

export function dataSourceOptions(settings: Pick<Settings, 'mysqlUrl' | 'mysqlPoolSize'>): DataSourceOptions {
  return {
    type: 'mysql',
    database: decodeURIComponent(new URL(settings.mysqlUrl).pathname.slice(1)),
    timezone: 'Z',
    charset: 'utf8mb4',
    bigNumberStrings: false,
    trace: false,
    multipleStatements: true,
    connectTimeout: 3_000,
    poolSize: settings.mysqlPoolSize,
    migrations,
    extra: {
      uri: settings.mysqlUrl,
      decimalNumbers: true,
      typeCast: readBytesAsText,
      queueLimit: POOL_QUEUE_LIMIT,
      // mysql2 retires idle connections only if this is below the pool's size.
      maxIdle: settings.mysqlPoolSize - 1,
      idleTimeout: IDLE_TIMEOUT_MS,
      gracefulEnd: true,
    },
  };
}

export async function connect(options: DataSourceOptions): Promise<DataSource> {
  const source = await new DataSource(options).initialize().catch((error: Error & { code?: string }) => {
    throw new SetupError(`Cannot connect to MySQL at MYSQL_URL: ${error.message || error.code}`);
  });
  await findDialect(source).catch(closing(source));
  return source;
}

/** Connects for serving: every session gets its settings, and the schema must be up to date. */
export async function connectToServe(options: DataSourceOptions): Promise<DataSource> {
  const source = await connect(options);
  const dialect = dialectOf(source);
  const pool = (source.driver as unknown as { pool: Pool }).pool;
  pool.on('connection', (connection) => {
    for (const statement of dialect.sessionSetup)
      connection.query(statement, (error) => error && connection.destroy());
  });
  skipStaleConnections(pool);
  await checkReady(source).catch(closing(source));
  return source;
}

/**
 * mysql2 retires idle connections on a timer, which cannot fire while the process is busy, as it is for seconds when it
 * starts on a slow machine. The first query after that would get a connection that the server has ended.
 */
function skipStaleConnections(pool: Pool): void {
  const take = pool.getConnection.bind(pool);
  pool.getConnection = (callback) =>
    take((error, connection: PoolConnection & { lastActiveTime?: number }) => {
      if (error || Date.now() - Number(connection.lastActiveTime) < STALE_MS)
        return void callback(error, connection);
      connection.destroy();
      pool.getConnection(callback);
    });
}

async function checkReady(source: DataSource): Promise<void> {
  const dialect = dialectOf(source);
  // TypeORM opened one connection before the listener was there.
  const first = source.createQueryRunner();
  for (const statement of dialect.sessionSetup) await first.query(statement);
  const { due, unknown } = await migrationsOf(first);
  if (dialect instanceof Vitess) {
    await requireSettings(first, dialect);
    if (!(await hasSequence(first, dialect))) due.push('the sequence of events');
  }
  await first.release();
  if (unknown.length > 0)
    throw new SetupError(
      `A newer Qiang has migrated this database. Migrations unknown: ${unknown.join(', ')}`,
    );
  if (due.length > 0) throw new SetupError(`Run \`qiang migrate\` first. Migrations due: ${due.join(', ')}`);
  await proveLocks(source);
  await proveFreshReads(source);
}

/** Compares the names of the migrations that the database has had with those of this build. */
export async function migrationsOf(
  runner: QueryRunner,
): Promise<Record<'applied' | 'due' | 'unknown', string[]>> {
  const rows = (await runner.hasTable('migrations'))
    ? ((await runner.query('SELECT name FROM migrations')) as { name: string }[])
    : [];
  const applied = rows.map(({ name }) => name);
  const known = migrations.map(({ name }) => name);
  return {
    applied,
    due: known.filter((name) => !applied.includes(name)),
    unknown: applied.filter((name) => !known.includes(name)),
  };
}

const closing = (source: DataSource) => async (error: unknown) => {
  await source.destroy();
  throw error;
};
