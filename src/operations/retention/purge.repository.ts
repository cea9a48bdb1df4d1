import { Injectable } from '@nestjs/common';
import { seal } from '../../gate';
import { Outage, Sql, Tx } from '../../platform';
import { liveAmong } from '../../reconciliation';

const ROWS_PER_DELETE = 1_000;
export const SUBJECTS_PER_READ = 200;

/** Each `delete` method takes one small batch, and returns how many rows that was. */
@Injectable()
export class PurgeRepository {
  /** Ids start with their time, so old rows are at the start. */
  async deleteOldest(sql: Sql, table: string, before: Date): Promise<number> {
    const first = `SELECT id, createdAt FROM ${table} ORDER BY id LIMIT ?`;
    const ids = await sql.values(`SELECT id FROM (${first}) oldest WHERE createdAt < ?`, [
      ROWS_PER_DELETE,
      before,
    ]);
    return ids.length === 0 ? 0 : sql.run(`DELETE FROM ${table} WHERE id IN (?)`, [ids]);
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
