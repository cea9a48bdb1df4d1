import { IsNull, MoreThan, Not } from 'typeorm';
import { newId, Sql } from '../../platform';
import { type AuditSubject, Unchecked } from './audit.entities';

export async function addToBacklog(
  sql: Sql,
  subjects: AuditSubject[],
  failedAt: Date | null = null,
): Promise<void> {
  if (subjects.length === 0) return;
  const stamp = newId(sql.now);
  await sql.run(
    `INSERT INTO audit_backlog (subjectId, kind, stamp, failedAt) VALUES ?
     ON DUPLICATE KEY UPDATE stamp = VALUES(stamp), failedAt = COALESCE(VALUES(failedAt), failedAt)`,
    [subjects.map(({ subjectId, kind }) => [subjectId, kind, stamp, failedAt])],
  );
}

export function backlogAfter(sql: Sql, after: string, take: number): Promise<Unchecked[]> {
  return sql.of(Unchecked).find({ where: { subjectId: MoreThan(after) }, order: { subjectId: 'ASC' }, take });
}

export async function backlogOfKind(sql: Sql, kind: string, take: number): Promise<string[]> {
  return (await sql.of(Unchecked).find({ where: { kind }, take })).map(({ subjectId }) => subjectId);
}

export async function clearFromBacklog(sql: Sql, subjects: Unchecked[]): Promise<void> {
  if (subjects.length === 0) return;
  await sql.run('DELETE FROM audit_backlog WHERE (subjectId, kind, stamp) IN (?)', [
    subjects.map(({ subjectId, kind, stamp }) => [subjectId, kind, stamp]),
  ]);
}

export function countFailedSubjects(sql: Sql): Promise<number> {
  return sql.of(Unchecked).countBy({ failedAt: Not(IsNull()) });
}
