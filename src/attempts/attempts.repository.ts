import { Injectable } from '@nestjs/common';
import { erasureDigestOf, idFloor, sortedBy, type Sql, timeOfId, type Tx } from '../platform';
import { Attempt, keptSince } from './attempt.entity';

const ROWS_PER_DELETE = 2_000;

const ADDING = `count = count + VALUES(count), id = GREATEST(id, VALUES(id)),
  firstAt = LEAST(firstAt, VALUES(firstAt)), lastAt = GREATEST(lastAt, VALUES(lastAt))`;

export type Refusals = Omit<Attempt, 'userId' | 'kind'>;

@Injectable()
export class AttemptsRepository {
  /**
   * Leaves out the users who were erased while their rows waited. It looks for erasures after the insert, so one that
   * it does not see yet finds these rows locked when it runs its `eraseLate`.
   */
  async add(tx: Tx, rows: Attempt[]): Promise<void> {
    // All processes lock in one order.
    const sorted = sortedBy(rows, ({ userId, subjectId, code }) => `${userId}\0${subjectId}\0${code}`);
    tx.queueInsert(Attempt, sorted, ADDING);
    const oldest = new Date(Math.min(...rows.map(({ firstAt }) => firstAt.getTime())));
    const erasures = await tx.rows<{ digest: string; createdAt: Date }>(
      'SELECT digest, createdAt FROM erasures WHERE id >= ? ORDER BY id',
      [idFloor(oldest)],
    );
    if (erasures.length === 0) return;
    const erasedAt = new Map(erasures.map(({ digest, createdAt }) => [digest, createdAt]));
    for (const { userId } of rows) {
      const at = erasedAt.get(erasureDigestOf(userId));
      if (at) tx.queueDelete(Attempt, 'userId = ? AND firstAt <= ?', [userId, at]);
    }
  }

  /** Newest first. */
  ofUser(sql: Sql, userId: string, limit: number): Promise<Refusals[]> {
    return sql.rows(
      `SELECT id, subjectId, code, count, firstAt, lastAt FROM attempts FORCE INDEX (PRIMARY)
       WHERE userId = ? AND id >= ? ORDER BY id DESC LIMIT ?`,
      [userId, keptSince(sql.now), limit],
    );
  }

  /** What settlement has turned down, newest first, each as a count of one. */
  async rejectionsOf(sql: Sql, userId: string, limit: number): Promise<Refusals[]> {
    const rows = await sql.rows<Pick<Refusals, 'id' | 'subjectId' | 'code'>>(
      `SELECT entryId AS id, subjectId, reason AS code FROM rejections FORCE INDEX (of_user)
       WHERE userId = ? AND entryId >= ? ORDER BY entryId DESC LIMIT ?`,
      [userId, keptSince(sql.now), limit],
    );
    return rows.map((row) => ({ ...row, count: 1, firstAt: timeOfId(row.id), lastAt: timeOfId(row.id) }));
  }

  /** Deletes one batch of those that are too old, and returns whether more may be left. */
  async purge(sql: Sql): Promise<boolean> {
    const statement = 'DELETE FROM attempts WHERE id < ? ORDER BY id LIMIT ?';
    return (await sql.run(statement, [keptSince(sql.now), ROWS_PER_DELETE])) >= ROWS_PER_DELETE;
  }
}
