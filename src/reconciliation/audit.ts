import { type Database, refuse, type Result, type Sql } from '../platform';
import type { AuditQuery } from './audit.dto';
import type { AuditView, ViolationView } from './audit.view';
import type { Topic } from './invariant';
import { INVARIANTS } from './invariants';

const MAX_VIOLATIONS_PER_INVARIANT = 100;

/** Checks every invariant in one snapshot, so it is safe under load. It never reads Redis. */
export function audit(database: Database, { saleId, packetId }: AuditQuery): Promise<Result<AuditView>> {
  return database.snapshot(async (sql) => {
    if (saleId && !(await exists(sql, 'sales', saleId)))
      return refuse('not_found', 'No sale has that saleId.');
    if (packetId && !(await exists(sql, 'packets', packetId)))
      return refuse('not_found', 'No packet has that packetId.');
    const whole = !saleId && !packetId;
    const violations = [
      ...(whole ? await check(sql, 'ledger') : []),
      ...(whole || packetId ? await check(sql, 'packet', packetId) : []),
      ...(whole || saleId ? await check(sql, 'sale', saleId) : []),
    ];
    return { ok: violations.length === 0, violations };
  });
}

async function exists(sql: Sql, table: string, id: string): Promise<boolean> {
  return (await sql.rows('SELECT 1 FROM ?? WHERE id = ?', [table, id])).length > 0;
}

async function check(sql: Sql, topic: Topic, onlyId?: string): Promise<ViolationView[]> {
  const violations: ViolationView[] = [];
  for (const { name, query } of INVARIANTS[topic]) {
    const ids: unknown[] = [];
    const narrowed = query.replace(/@only\(([\w.]+)\)/g, (_, column: string) =>
      onlyId && ids.push(onlyId) ? `${column} = ?` : 'TRUE',
    );
    const rows = await sql.rows<Omit<ViolationView, 'invariant'>>(
      `${narrowed} LIMIT ${MAX_VIOLATIONS_PER_INVARIANT}`,
      ids,
    );
    violations.push(...rows.map((row) => ({ invariant: name, ...row, subject: String(row.subject) })));
  }
  return violations;
}
