import type { Pool, TypeCast } from 'mysql2';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { migrations } from '../../../migrations';
import { type Settings, SetupError } from '../config/settings';

/** A frozen process loses its session, and with it its row locks, after this long. */
const SESSION_TIMEOUT_SECONDS = 5;
const LOCK_WAIT_SECONDS = 3;
/** The pool retires an idle connection well before the server would. */
const IDLE_TIMEOUT_MS = 2_500;
const POOL_QUEUE_LIMIT = 2_000;

const SESSION_SETUP = [
  `SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,
    wait_timeout = ${SESSION_TIMEOUT_SECONDS}, net_write_timeout = ${SESSION_TIMEOUT_SECONDS},
    net_read_timeout = ${SESSION_TIMEOUT_SECONDS}, innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS}`,
  // A read before a lock must not hide rows from the checks after it, and gap locks would deadlock.
  'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
];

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
  return new DataSource(options).initialize().catch((error: Error & { code?: string }) => {
    throw new SetupError(`Cannot connect to MySQL at MYSQL_URL: ${error.message || error.code}`);
  });
}

/** Connects for serving: every session gets the settings above, and the schema must be up to date. */
export async function connectToServe(options: DataSourceOptions): Promise<DataSource> {
  const source = await connect(options);
  const pool = (source.driver as unknown as { pool: Pool }).pool;
  pool.on('connection', (connection) => {
    for (const statement of SESSION_SETUP)
      connection.query(statement, (error) => error && connection.destroy());
  });
  // TypeORM opened one connection before the listener was there.
  const first = source.createQueryRunner();
  for (const statement of SESSION_SETUP) await first.query(statement);
  const applied = (await first.hasTable('migrations'))
    ? ((await first.query('SELECT name FROM migrations')) as { name: string }[])
    : [];
  await first.release();

  const due = migrations.filter((migration) => !applied.some(({ name }) => name === migration.name));
  if (due.length === 0) return source;
  await source.destroy();
  throw new SetupError(
    `Run \`qiang migrate\` first. Migrations due: ${due.map(({ name }) => name).join(', ')}`,
  );
}
