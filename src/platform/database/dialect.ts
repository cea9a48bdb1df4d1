import type { DataSource } from 'typeorm';
import { groupBy } from '../collections';
import { SetupError } from '../config/settings';
import { isUnknownStatement } from './errors';
import { keyspaceIdOf, SHARD_BITS } from './vschema';

/** A frozen process loses its session, and with it its row locks, after this long. */
export const SESSION_TIMEOUT_SECONDS = 5;
const LOCK_WAIT_SECONDS = 3;
/** On Vitess, the locks of a frozen process or a dead vtgate stay for their transaction's limit. This one keeps G5. */
export const SAFE_LIMIT_MS = 10_000;

const SETTINGS = `time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,
  innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS}`;
/** A read before a lock must not hide rows from the checks after it, and gap locks would deadlock. */
const READ_COMMITTED = 'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED';
/** It holds for a statement that writes on several shards by itself, too. */
const SAFE_LIMIT = `SET transaction_timeout = ${SAFE_LIMIT_MS}`;
const SNAPSHOT = 'START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY';

/** Aurora's readers set only `innodb_read_only`. Naming a table makes it fail if any shard is away. */
export const IF_WRITABLE = `SELECT 1 FROM event_cursors
  WHERE CONCAT(@@read_only) IN ('0', 'OFF') AND CONCAT(@@innodb_read_only) IN ('0', 'OFF')`;

/** In a statement, `@sharded(text)` is that text on Vitess, and nothing on one server. */
const SHARDED = /@sharded\(([^()]*)\)/g;

/** A tablet's consolidator gives a read the result of an equal one that began earlier, perhaps before our last commit. */
const NOT_CONSOLIDATED = '/*vt+ CONSOLIDATOR=disabled */';
/** vtgate takes a statement's directives from there. No setting of a session stands for this one. */
const FIRST_SELECT = /^[\s(]*SELECT\b/;

/** The statements that go before and after some work. */
export type Bracket = [before: string[], after: string[]];

/** How statements differ between one MySQL or MariaDB server and Vitess. `docs/operations/vitess.md` has the reasons. */
export interface Dialect {
  /** In the order of their ranges, as `USE` names them. One server has none. */
  readonly shards: string[];
  readonly sessionSetup: string[];
  begin(timeoutMs: number): string[];
  snapshot(timeoutMs: number): Bracket;
  /** For a statement that has no values in it yet. */
  expand(statement: string): string;
  shardOf(key: string): number;
  /** In the order of the shards. */
  byShard<T>(items: T[], keyOf: (item: T) => string): T[][];
  refresh(): Promise<void>;
}

const ONE_SERVER: Dialect = {
  shards: [],
  sessionSetup: [
    `SET ${SETTINGS}, wait_timeout = ${SESSION_TIMEOUT_SECONDS}, net_write_timeout = ${SESSION_TIMEOUT_SECONDS},
      net_read_timeout = ${SESSION_TIMEOUT_SECONDS}`,
    READ_COMMITTED,
  ],
  begin: () => ['START TRANSACTION'],
  snapshot: () => [['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', SNAPSHOT], ['COMMIT']],
  expand: (statement) => statement.replace(SHARDED, ''),
  shardOf: () => 0,
  byShard: (items) => [items],
  refresh: () => Promise.resolve(),
};

export class Vitess implements Dialect {
  /** The rows of a result come as they are found, so that vtgate holds none of them. */
  static readonly STREAMING: Bracket = [[`SET workload = 'olap'`], [`SET workload = 'oltp'`]];
  /** On one shard: the transactions across shards that it leads, from before their first commit until after their last. */
  static readonly COMMITTING = 'SELECT dtid FROM _vt.dt_state';

  static readonly HAS_SETTINGS = `SELECT 1 FROM DUAL WHERE @@transaction_isolation = 'READ-COMMITTED'
    AND @@innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS} AND @@time_zone = '+00:00'`;

  shards: string[] = [];
  readonly sessionSetup = [`SET ${SETTINGS}, transaction_mode = 'twopc'`, READ_COMMITTED, SAFE_LIMIT];
  /** Where the range of each shard starts, in hex. */
  private starts: string[] = [];

  constructor(private readonly source: DataSource) {}

  /** vtgate ignores `wait_timeout`, so a frozen process loses its locks by this limit. */
  begin(timeoutMs: number): string[] {
    return [`SET transaction_timeout = ${timeoutMs}`, 'START TRANSACTION'];
  }

  /** A level lasts for the session here, and a COMMIT would have two phases though nothing was written. */
  snapshot(timeoutMs: number): Bracket {
    const settings = `SET transaction_isolation = 'REPEATABLE-READ', transaction_timeout = ${timeoutMs}`;
    return [
      [settings, SNAPSHOT],
      ['ROLLBACK', READ_COMMITTED, SAFE_LIMIT],
    ];
  }

  /** The statements in between go to that shard as they are. */
  only(shard: string): Bracket {
    return [[`USE \`${shard}\``], [`USE \`${this.keyspace}\``]];
  }

  expand(statement: string): string {
    return statement.replace(SHARDED, '$1').replace(FIRST_SELECT, `$& ${NOT_CONSOLIDATED}`);
  }

  shardOf(key: string): number {
    const keyspaceId = keyspaceIdOf(key);
    return this.starts.findLastIndex((start) => start <= keyspaceId);
  }

  byShard<T>(items: T[], keyOf: (item: T) => string): T[][] {
    const groups = groupBy(items, (item) => this.shardOf(keyOf(item)));
    return [...groups].sort(([a], [b]) => a - b).map(([, own]) => own);
  }

  async refresh(): Promise<void> {
    const rows = await this.source.query<{ Shards: string }[]>('SHOW VITESS_SHARDS');
    const shards = rows.map(({ Shards }) => Shards).filter((shard) => shard.startsWith(`${this.keyspace}/`));
    const starts = shards.map((shard) => /\/([0-9a-f]*)-/.exec(shard)?.[1] ?? '');
    if (shards.length === 0)
      throw new SetupError(`Vitess serves no keyspace ${this.keyspace}, which MYSQL_URL names.`);
    if (starts.some((start) => start.length > 2 || parseInt(start || '0', 16) % 2 ** (8 - SHARD_BITS) !== 0))
      throw new SetupError(
        `The shards of Vitess must be whole 32nds of the key range, and are ${shards.join(', ')}.`,
      );
    [this.shards, this.starts] = [shards.map((shard) => shard.replace('/', ':')), starts];
  }

  get keyspace(): string {
    return String(this.source.options.database);
  }
}

const dialects = new WeakMap<DataSource, Dialect>();

/** It is asked of the server and not set, since a forgotten setting would let money commit in part. */
export async function findDialect(source: DataSource): Promise<void> {
  const vitess = new Vitess(source);
  await vitess.refresh().then(
    () => dialects.set(source, vitess),
    (error: unknown) => {
      if (!isUnknownStatement(error)) throw error;
    },
  );
}

export const dialectOf = (source: DataSource): Dialect => dialects.get(source) ?? ONE_SERVER;
