import { chunks, type Sql } from '../platform';
import type { LedgerEntry } from '../wallets';

const PER_READ = 500;
const ROWS_PER_READ = 10_000;
const ENTRIES = `ledger_entries FORCE INDEX (by_account) WHERE account = 'wallet' AND holder IN (?)`;

/** One user's wins from one network. */
export interface Haul {
  userId: string;
  network: string | null;
  wins: number;
  amount: number;
  firstId: string;
}

type Entry = Pick<LedgerEntry, 'holder' | 'kind' | 'packetId' | 'createdAt'>;

export function largestHauls(sql: Sql, rainId: string, limit: number): Promise<Haul[]> {
  return sql.rows(
    `SELECT userId, network, COUNT(*) AS wins, SUM(amount) AS amount, MIN(id) AS firstId
     FROM rain_wins WHERE rainId = ? GROUP BY userId, network ORDER BY 4 DESC, 5 LIMIT ?`,
    [rainId, limit],
  );
}

export const firstEntriesOf = (sql: Sql, userIds: string[]) =>
  readAll<Entry>(sql, `SELECT holder, createdAt FROM ${ENTRIES} AND number = 1`, userIds);

export const debitsOf = (sql: Sql, userIds: string[], since: Date) =>
  readAll<Entry>(
    sql,
    `SELECT holder, number, kind, packetId, createdAt FROM ${ENTRIES} AND amount < 0 AND createdAt >= ? ORDER BY number`,
    userIds,
    since,
  );

export const claimantsOf = (sql: Sql, packetIds: string[]) =>
  readAll<{ packetId: string; userId: string }>(
    sql,
    'SELECT packetId, userId FROM claims WHERE packetId IN (?)',
    packetIds,
  );

export async function takenBackFrom(sql: Sql, rainId: string): Promise<number> {
  const statement = `SELECT COALESCE(SUM(amount), 0) FROM ledger_entries WHERE account = 'rain' AND holder = ? AND kind = 'taken_back'`;
  return Number((await sql.values<number>(statement, [rainId]))[0]);
}

async function readAll<Row>(sql: Sql, statement: string, ids: string[], ...more: unknown[]): Promise<Row[]> {
  const parts: Row[][] = [];
  for (const some of chunks(ids, PER_READ))
    parts.push(await sql.rows<Row>(`${statement} LIMIT ${ROWS_PER_READ}`, [some, ...more]));
  return parts.flat();
}
