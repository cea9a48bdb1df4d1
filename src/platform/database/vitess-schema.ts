import { setTimeout as sleep } from 'node:timers/promises';
import type { QueryRunner } from 'typeorm';
import { SetupError } from '../config/settings';
import { tableNames } from '../features/table';
import { Vitess } from './dialect';
import { isUntrackedColumn } from './errors';
import { SEQUENCE, sequenceKeyspaceOf } from './vschema';

const TRACKING_WAIT_MS = 60_000;
const TRACKING_POLL_MS = 100;
const NUMBERS_PER_MS = 1_000;
const NUMBERS_PER_WRITE = 10_000;

export async function requireVschema(runner: QueryRunner): Promise<void> {
  const rows = (await runner.query('SHOW VSCHEMA TABLES')) as { Tables: string }[];
  const known = rows.map(({ Tables }) => Tables);
  const missing = tableNames().filter((table) => !known.includes(table));
  if (missing.length > 0)
    throw new SetupError(
      `Apply what \`qiang vschema\` prints first. The VSchema lacks ${missing.join(', ')}.`,
    );
}

/** It stands in for the events' AUTO_INCREMENT. Starting from the clock, it is past any that one server gave out. */
export async function makeSequence(runner: QueryRunner, { keyspace }: Vitess): Promise<void> {
  const table = `${sequenceKeyspaceOf(keyspace)}.${SEQUENCE}`;
  const columns = 'id INT NOT NULL PRIMARY KEY, next_id BIGINT NOT NULL, cache BIGINT NOT NULL';
  await runner.query(`CREATE TABLE IF NOT EXISTS ?? (${columns}) COMMENT 'vitess_sequence'`, [table]);
  await runner.query('INSERT IGNORE INTO ?? (id, next_id, cache) VALUES (0, ?, ?)', [
    table,
    Date.now() * NUMBERS_PER_MS,
    NUMBERS_PER_WRITE,
  ]);
}

export async function hasSequence(runner: QueryRunner, { keyspace }: Vitess): Promise<boolean> {
  const tables = (await runner.query('SHOW TABLES FROM ??', [sequenceKeyspaceOf(keyspace)])) as object[];
  return tables.some((row) => Object.values(row).includes(SEQUENCE));
}

/** Each shard takes a change of schema by itself, so one that was away may have missed some. */
export async function requireEqualShards(runner: QueryRunner, vitess: Vitess): Promise<void> {
  const schemas = new Set<string>();
  for (const shard of vitess.shards) {
    const [before, after] = vitess.only(shard);
    await runner.query(before.join(';'));
    const parts = (await runner.query(
      `SELECT table_name, column_name, column_type FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN (?)
       UNION SELECT table_name, index_name, column_name FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name IN (?)
       ORDER BY 1, 2, 3`,
      [tableNames(), tableNames()],
    )) as object[];
    schemas.add(JSON.stringify(parts));
    await runner.query(after.join(';'));
  }
  if (schemas.size > 1)
    throw new SetupError(
      'The shards have different tables. `vtctldclient ValidateSchemaKeyspace` shows what to mend.',
    );
}

/** vtgate hears of new columns a moment after the shards have them, and `SELECT *` leaves them out until then. */
export async function outwaitTracking(runner: QueryRunner): Promise<void> {
  const deadlineMs = performance.now() + TRACKING_WAIT_MS;
  for (const table of tableNames()) {
    const rows = (await runner.query(`SHOW COLUMNS FROM ${table}`)) as { Field: string }[];
    const columns = rows.map(({ Field }) => Field);
    const isKnown = () =>
      runner
        .query(`SELECT *, ?? FROM ${table} ORDER BY ?? LIMIT 0`, [columns, columns[0]])
        .then(Boolean, () => false);
    while (!(await isKnown())) {
      if (performance.now() > deadlineMs)
        throw new SetupError(
          `vtgate has not heard of the columns of ${table}. Qiang needs its --schema-change-signal.`,
        );
      await sleep(TRACKING_POLL_MS);
    }
  }
}

/** A migration may name a column that the one before it has just added, so this has the runner wait for vtgate then. */
export function outwaitNewColumns(runner: QueryRunner): void {
  const query = runner.query.bind(runner) as (...args: unknown[]) => Promise<never>;
  runner.query = async (...args: unknown[]) => {
    for (const deadlineMs = performance.now() + TRACKING_WAIT_MS; ; await sleep(TRACKING_POLL_MS)) {
      try {
        return await query(...args);
      } catch (error) {
        if (!isUntrackedColumn(error) || performance.now() > deadlineMs) throw error;
      }
    }
  };
}

/** Rows that were copied from one MySQL without `qiang prepare-shards` would be lost to their subjects, or could be paid twice. */
export async function requirePreparedRows(runner: QueryRunner): Promise<void> {
  const count = async (rows: string) =>
    ((await runner.query(`SELECT COUNT(*) AS n FROM ${rows}`)) as [{ n: number }])[0].n;
  const unprepared =
    Math.max((await count('payments')) - (await count('payment_references')), 0) +
    (await count(`payments WHERE saleId = ''`)) +
    (await count(`refunds WHERE subjectId = ''`));
  if (unprepared > 0)
    throw new SetupError(
      'Some payments or refunds were copied before `qiang prepare-shards` had seen them. Run it on the old MySQL, and move the tables again.',
    );
}

/** vtgate may be told to drop a session's settings, and drops those that the first shard has already. */
export async function requireSettings(runner: QueryRunner, vitess: Vitess): Promise<void> {
  for (const shard of vitess.shards) {
    const [before, after] = vitess.only(shard);
    const statements = [...before, Vitess.HAS_SETTINGS, ...after].join(';');
    const [, [found]] = (await runner.query(statements)) as [unknown, unknown[]];
    if (!found)
      throw new SetupError(
        `The session settings of Qiang do not reach ${shard}. Give all shards the same defaults, and vtgate --enable-system-settings.`,
      );
  }
}
