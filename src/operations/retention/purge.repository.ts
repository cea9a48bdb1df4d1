import { Injectable } from '@nestjs/common';
import { seal } from '../../gate';
import { Outage, Sql, Tx } from '../../platform';
import { liveAmong } from '../../reconciliation';

/** In a rush a step is mostly its trips to MySQL, and the rest after it grows with those. So few rows would be slow. */
const ROWS_PER_DELETE = 7_500;
export const SUBJECTS_PER_READ = 200;

/** Each `delete` method takes one batch, and returns how many rows that was. */
@Injectable()
export class PurgeRepository {
  /** Ids start with their time, so old rows are at the start. */
  async deleteOldest(sql: Sql, table: string, before: Date): Promise<number> {
    const first = `SELECT id, createdAt FROM ${table} ORDER BY id LIMIT ?`;
    const [last] = await sql.values<string | null>(
      `SELECT MAX(id) FROM (${first}) oldest WHERE createdAt < ?`,
      [ROWS_PER_DELETE, before],
    );
    return last ? sql.run(`DELETE FROM ${table} WHERE id <= ? AND createdAt < ?`, [last, before]) : 0;
  }

  rejectedSubjectsAfter(sql: Sql, afterId: string): Promise<string[]> {
    return sql.values(
      'SELECT DISTINCT subjectId FROM rejections WHERE subjectId > ? ORDER BY subjectId LIMIT ?',
      [afterId, SUBJECTS_PER_READ],
    );
  }

  async deleteRejections(tx: Tx, subjectIds: string[], before: Date): Promise<number> {
    await seal(tx, subjectIds);
    if ((await liveAmong(tx, subjectIds, before)).size > 0)
      throw new Outage('A subject was reopened during its purge');
    return tx.run('DELETE FROM rejections WHERE subjectId IN (?) AND createdAt < ? LIMIT ?', [
      subjectIds,
      before,
      ROWS_PER_DELETE,
    ]);
  }
}
