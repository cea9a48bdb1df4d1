import { Injectable } from '@nestjs/common';
import { sortedBy, Sql, Tx } from '../platform';
import { RefusalCount } from './refusal-count.entity';

@Injectable()
export class RefusalsRepository {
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
