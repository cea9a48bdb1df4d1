import { distinct, present, Sql } from '../../platform';
import { type AuditSubject, FullAudit } from './audit.entities';
import { AUDITS, declared } from './kinds';

const ID = 'full-audit';

export function findFullAudit(sql: Sql): Promise<FullAudit> {
  return sql.of(FullAudit).findOneByOrFail({ id: ID });
}

/** Changes nothing if another worker, or an erasure, has moved it meanwhile. */
export async function advanceFullAudit(
  sql: Sql,
  from: FullAudit,
  changes: Partial<FullAudit>,
): Promise<void> {
  await sql.of(FullAudit).update({ id: ID, position: from.position, ledgerSum: from.ledgerSum }, changes);
}

/** The next ids of a kind that any of its tables has, in MySQL's order. */
export async function idsAfter(sql: Sql, kind: string, after: string, limit: number): Promise<string[]> {
  const reads = declared('ids', kind).map(([table, column, where = 'TRUE']) =>
    sql.values(
      `SELECT DISTINCT ${column} FROM ${table} WHERE ${where} AND ${column} > ? ORDER BY ${column} LIMIT ?`,
      [after, limit],
    ),
  );
  const ids = distinct((await Promise.all(reads)).flat());
  return ids.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))).slice(0, limit);
}

const ENTRIES = 'ledger_entries FORCE INDEX (PRIMARY) WHERE id > ? AND id <= ?';

export async function sumOfEntries(sql: Sql, after: string, end: string): Promise<number> {
  return present(
    (await sql.values<number>(`SELECT COALESCE(SUM(amount), 0) FROM ${ENTRIES}`, [after, end]))[0],
  );
}

/** The rows, such as orders, that these entries pay for and that do not exist. No subject leads to them. */
export async function missingFromEntries(sql: Sql, after: string, end: string): Promise<AuditSubject[]> {
  const missing: AuditSubject[] = [];
  for (const { kind, paidFor } of AUDITS) {
    if (!paidFor) continue;
    const [table, column] = paidFor;
    const ids = await sql.values(`SELECT DISTINCT ${column} FROM ${ENTRIES} AND ${column} IS NOT NULL`, [
      after,
      end,
    ]);
    const found = new Set(await sql.values(`SELECT id FROM ${table} WHERE id IN (?)`, [['', ...ids]]));
    missing.push(...ids.filter((id) => !found.has(id)).map((subjectId) => ({ kind, subjectId })));
  }
  return missing;
}
