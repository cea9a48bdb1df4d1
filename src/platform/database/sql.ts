import { escape, escapeId, format, type ResultSetHeader } from 'mysql2';
import type { ObjectLiteral, QueryRunner, Repository } from 'typeorm';
import { distinct, groupBy, idsOf, present } from '../collections';
import { instantAt } from '../instant';
import type { Clock } from './clock';
import type { Locking } from './locking';
import { Pipeline } from './pipeline';
import { Dialect, dialectOf } from './dialect';
import { shardKeyOf, liesWithSubject, isSpread } from './vschema';

export type Entity<T> = new () => T;
export type WhenBusy = 'wait' | 'skip';
type SqlValue = string | number | Date | null;
export type FieldOf<T> = keyof T & string;

/** One MySQL session. Rows come back in the shape of their entity: columns are named as its fields. */
export class Sql {
  /** MySQL's time when the session began, or when it last got a lock. */
  now: Date;
  /** On Vitess, the subjects that all its orders, payments and refunds belong to, if that is known. */
  subjectIds?: string[];
  protected readonly pipeline: Pipeline;
  protected readonly dialect: Dialect;

  constructor(
    protected readonly runner: QueryRunner,
    protected readonly clock: Clock,
  ) {
    this.now = clock.now();
    this.pipeline = new Pipeline(runner);
    this.dialect = dialectOf(runner.dataSource);
  }

  get isSharded(): boolean {
    return this.dialect.shards.length > 0;
  }

  rows<T>(statement: string, parameters?: unknown[]): Promise<T[]> {
    return this.pipeline.ask(bind(this.dialect.expand(statement), parameters));
  }

  /** For a statement whose one parameter is a list. An empty list finds nothing, and MySQL is not asked. */
  rowsIn<T>(statement: string, list: unknown[]): Promise<T[]> {
    return list.length === 0 ? Promise.resolve([]) : this.rows(statement, [list]);
  }

  /** For a statement that selects one column. */
  async values<T = string>(statement: string, parameters?: unknown[]): Promise<T[]> {
    return (await this.rows<Record<string, T>>(statement, parameters)).flatMap((row) => Object.values(row));
  }

  /** Returns how many rows the statement matched. */
  async run(statement: string, parameters?: unknown[]): Promise<number> {
    return (await this.pipeline.ask<ResultSetHeader>(bind(this.dialect.expand(statement), parameters)))
      .affectedRows;
  }

  /** In the order of the shards. No server sees a deadlock that spans two, so statements that may wait go in that order. */
  byShard<T>(items: T[], keyOf: (item: T) => string): T[][] {
    return this.dialect.byShard(items, keyOf);
  }

  /** One more condition, for a statement that finds rows by another column than their shard key. */
  onOwnShards(table: string): string {
    const key = shardKeyOf(table);
    return this.subjectIds && liesWithSubject(table) && key !== 'id'
      ? `AND ${key} IN (${escape(this.subjectIds)})`
      : '';
  }

  /** The same as `use`, for code that Nest does not inject into. */
  of<T extends ObjectLiteral>(entity: Entity<T>): Repository<T> {
    return this.use(this.runner.dataSource.getRepository(entity));
  }

  /** The repository on this session: within its deadline and its transaction, and after whatever is queued. */
  use<T extends ObjectLiteral>(repository: Repository<T>): Repository<T> {
    const { runner, pipeline, dialect } = this;
    const query = (...[statement, ...rest]: Parameters<QueryRunner['query']>) =>
      pipeline.flush().then(() => runner.query(dialect.expand(statement), ...rest));
    const inOrder = Object.assign(Object.create(runner) as QueryRunner, { query });
    return runner.dataSource.createEntityManager(inOrder).withRepository(repository);
  }
}

/**
 * A session inside a transaction. A queued write is one statement for any number of rows. It travels with the
 * next read or with the commit, and that is where its error is thrown.
 */
export class Tx extends Sql {
  readonly followUps: (() => unknown)[] = [];
  /** What `lock` does by default about a row that someone else has locked. */
  whenBusy: WhenBusy = 'wait';
  /** The ids of the rows that `lock` skipped. */
  readonly skipped = new Set<string>();
  /** The subject of the first row that it locked. Its events, and whatever else may lie on any shard, go there. */
  home?: string;
  private readonly appended = new Map<Entity<object>, object[]>();
  private readonly lastSteps: (() => unknown)[] = [];

  begin(timeoutMs: number): void {
    for (const statement of this.dialect.begin(timeoutMs)) this.pipeline.queue(statement);
  }

  /** Sends ahead what would not fit beside the commit, or all of it, since until then a failure can be retried. */
  async prepareCommit(sendsAll: boolean): Promise<void> {
    for (const [entity, rows] of this.appended) this.queueInsert(entity, rows);
    if (sendsAll || this.pipeline.isOverflowing) await this.pipeline.flush();
  }

  async end(how: 'COMMIT' | 'ROLLBACK'): Promise<void> {
    if (how === 'ROLLBACK') this.pipeline.discard();
    const lastSteps = how === 'COMMIT' ? this.lastSteps.map((step) => step()) : [];
    await Promise.all([...lastSteps, this.run(how)]);
  }

  /**
   * The statements that `step` asks for, before any `await`, come last and share a message with the commit. So a lock
   * that it takes is held for no round trip. The commit cannot depend on what it reads, except through `queueGuard`.
   */
  atCommit(step: () => unknown): void {
    this.lastSteps.push(step);
  }

  /** Fails the transaction if a row meets the condition. SQL can raise no error by itself, so this overflows a number. */
  queueGuard<T>(entity: Entity<T>, condition: string, parameters: unknown[]): void {
    const table = this.tableOf(entity);
    const overflow = `~0 + LENGTH(${shardKeyOf(table)})`;
    this.pipeline.queue(bind(`SELECT ${overflow} FROM ${table} WHERE ${condition}`, parameters));
  }

  /** Runs after the commit and before the caller goes on. An outage in it is ignored. */
  afterCommit(followUp: () => unknown): void {
    this.followUps.push(followUp);
  }

  /** `key` is the table's primary key. An id may be named more than once. `docs/architecture.md` has the lock order. */
  lock<Key extends string, T extends Record<Key, string>>(
    entity: Entity<T>,
    key: Key,
    ids: string[],
    whenBusy = this.whenBusy,
  ): Locking<T[]> {
    return this.readForUpdate(entity, key, distinct(ids), whenBusy) as Locking<T[]>;
  }

  /** Keeps a new row until the commit, which inserts all those of its table at once. */
  append<T extends object>(entity: Entity<T>, row: T): void {
    const rows = this.appended.get(entity);
    if (rows) rows.push(row);
    else this.appended.set(entity, [row]);
  }

  /** `onDuplicate` is the assignment list for rows whose key exists. Vitess refuses one that sets the shard key. */
  queueInsert<T extends object>(entity: Entity<T>, rows: T[], onDuplicate?: string): void {
    if (rows[0] === undefined) return;
    const table = this.tableOf(entity);
    // A column that is left out is NULL too, and costs MySQL no parsing.
    const isNeeded = (column: FieldOf<T>) =>
      onDuplicate !== undefined || rows.some((row) => row[column] !== null);
    const columns = (Object.keys(rows[0]) as FieldOf<T>[]).filter(isNeeded);
    const otherwise = onDuplicate ? `ON DUPLICATE KEY UPDATE ${onDuplicate}` : '';
    const shardKey = shardKeyOf(table) as FieldOf<T>;
    // Rows that may exist are locked by this.
    const parts =
      onDuplicate && isSpread(table) ? this.byShard(rows, (row) => String(row[shardKey])) : [rows];
    for (const part of parts)
      this.pipeline.queue(
        `INSERT INTO ${table} (${escapeId(columns)}) VALUES ${valuesOf(part, columns)} ${otherwise}`,
      );
  }

  queueDelete(entity: Entity<object>, condition: string, parameters: unknown[]): void {
    this.pipeline.queue(bind(`DELETE FROM ${this.tableOf(entity)} WHERE ${condition}`, parameters));
  }

  /** Writes back the named columns of rows that this transaction has locked. */
  queueUpdate<T extends { id: string }>(entity: Entity<T>, rows: T[], columns: FieldOf<T>[]): void {
    if (rows[0] === undefined) return;
    const [first] = rows;
    const parameters: unknown[] = [];
    const assignments = columns.map((column) => {
      const uniform = rows.every((row) => row[column] === first[column]);
      parameters.push(column, ...(uniform ? [first[column]] : rows.flatMap((row) => [row.id, row[column]])));
      return uniform ? '?? = ?' : `?? = CASE id ${'WHEN ? THEN ? '.repeat(rows.length)} END`;
    });
    const table = this.tableOf(entity);
    const statement = `UPDATE ${table} FORCE INDEX (PRIMARY) SET ${assignments.join(', ')} WHERE id IN (?) ${this.onOwnShards(table)}`;
    this.pipeline.queue(bind(statement, [...parameters, idsOf(rows)]));
  }

  private async readForUpdate<T>(entity: Entity<T>, key: FieldOf<T>, ids: string[], whenBusy: WhenBusy) {
    if (ids.length === 0) return [];
    const table = this.tableOf(entity);
    // On a small table the optimiser would scan, and wait for the locks of rows that it does not need.
    const from = `${table} FORCE INDEX (PRIMARY) WHERE ${key} IN (?) ${this.onOwnShards(table)} ORDER BY ${key}`;
    const statement = `SELECT * FROM ${from} FOR UPDATE ${whenBusy === 'skip' ? 'SKIP LOCKED' : ''}`;
    const parts = whenBusy === 'wait' && key === shardKeyOf(table) ? this.byShard(ids, String) : [ids];
    const rows = (await Promise.all(parts.map((part) => this.rows<T>(statement, [part])))).flat();
    if (rows[0] && liesWithSubject(table)) this.home ??= String(rows[0][shardKeyOf(table) as FieldOf<T>]);
    this.now = instantAt(this.clock.now().getTime());
    if (whenBusy === 'wait' || rows.length === ids.length) return rows;

    // A row that was skipped looks like one that does not exist, until it is read without a lock.
    const lockedIds = new Set(rows.map((row) => String(row[key])));
    const missing = ids.filter((id) => !lockedIds.has(id));
    const busy = await this.rowsIn<T>(`SELECT ${key} FROM ${from}`, missing);
    for (const row of busy) this.skipped.add(String(row[key]));
    return rows;
  }

  private tableOf(entity: Entity<unknown>): string {
    return this.runner.dataSource.getMetadata(entity).tableName;
  }
}

/** Every session's `sql_mode` is set by Qiang, so the library's default escaping is the right one. */
function bind(statement: string, parameters?: unknown[]): string {
  return format(statement, parameters as SqlValue[], true, 'Z');
}

/** In a batch most columns repeat the row above, and escaping them again was the largest cost of an insert. */
function valuesOf<T>(rows: T[], columns: FieldOf<T>[]): string {
  const above: unknown[] = [];
  const literals: string[] = [];
  const tuples: string[] = [];
  for (const row of rows) {
    for (let place = 0; place < columns.length; place++) {
      const value = row[columns[place] as FieldOf<T>];
      if (value === above[place] && tuples.length > 0) continue;
      above[place] = value;
      literals[place] = escape(value as SqlValue, true, 'Z');
    }
    tuples.push(literals.join());
  }
  return `(${tuples.join('),(')})`;
}

/** The condition for rows that are named by two columns, as one `IN` list for each value of the first. */
export function pairsIn<T>(
  rows: T[],
  first: FieldOf<T>,
  second: FieldOf<T>,
  table = '',
): [string, unknown[]] {
  const groups = [...groupBy(rows, (row) => row[first])];
  const tests = groups.map(() => `(${table}${first} = ? AND ${table}${second} IN (?))`);
  const values = groups.flatMap(([value, own]): unknown[] => [value, own.map((row) => row[second])]);
  if (groups.length < 2) return [tests.join(), values];
  // Vitess finds the shards by this list, and not by the alternatives.
  return [`${table}${first} IN (?) AND (${tests.join(' OR ')})`, [groups.map(([value]) => value), ...values]];
}

/** For `queueInsert`: a row whose key exists takes the new values of these columns. */
export const overwriting = (...names: string[]) => names.map((name) => `${name} = VALUES(${name})`).join();

/** For a statement that uses a value several times: turns each `:name` into a parameter. */
export function named(statement: string, values: Record<string, unknown>): [string, unknown[]] {
  const parameters: unknown[] = [];
  const text = statement.replace(/(?<=[ (]):(\w+)/g, (_, name: string) => {
    parameters.push(present(values[name]));
    return '?';
  });
  return [text, parameters];
}
