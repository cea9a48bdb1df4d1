import { Injectable } from '@nestjs/common';
import { declaredTables, named, sortedBy, Sql, Tx } from '../platform';
import { RefusalCount } from './refusal-count.entity';

@Injectable()
export class RefusalsRepository {
  /** Those whose refusals are counted. */
  subjectsAmong(sql: Sql, ids: string[]): Promise<string[]> {
    const tables = declaredTables().filter(({ countsRefusals }) => countsRefusals);
    const selects = tables.map(({ name }) => `SELECT id FROM ${name} WHERE id IN (:ids)`);
    return sql.values(...named(selects.join(' UNION '), { ids }));
  }

  queueAdd(tx: Tx, rows: RefusalCount[]): void {
    tx.queueInsert(
      RefusalCount,
      sortedBy(rows, ({ subjectId, code }) => subjectId + code),
      'count = count + VALUES(count)',
    );
  }

  /** By code, the most frequent first. */
  async totalsOf(sql: Sql, subjectIds: string[]): Promise<Record<string, number>> {
    const rows = await sql.rowsIn<RefusalCount>(
      'SELECT code, SUM(count) AS count FROM refusal_counts WHERE subjectId IN (?) GROUP BY code ORDER BY 2 DESC, code',
      subjectIds,
    );
    return Object.fromEntries(rows.map(({ code, count }) => [code, count]));
  }
}
