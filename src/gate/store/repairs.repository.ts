import { Injectable } from '@nestjs/common';
import { isRehearsed, newId, RepositoryOf, type Sql } from '../../platform';
import type { Subject } from '../entry';
import { Repair } from '../gate.entities';
import { driftFindings, rebuildSeconds } from '../gate.metrics';

export type Finding = Subject & Pick<Repair, 'finding' | 'action'>;

export const MISSING = { finding: 'Redis had no gate', action: 'rebuilt' } as const;

@Injectable()
export class RepairsRepository extends RepositoryOf(Repair) {
  /** Lists and counts the repairs that were made since `startedAt`. */
  async record(sql: Sql, findings: Finding[], startedAt: Date): Promise<Repair[]> {
    const durationMs = Math.max(sql.now.getTime() - startedAt.getTime(), 0);
    const real = findings.filter(({ subjectId }) => !isRehearsed(subjectId));
    const repairs = real.map(({ kind, subjectId, finding, action }) => {
      driftFindings.inc({ kind });
      rebuildSeconds.observe({ kind }, durationMs / 1_000);
      return { id: newId(sql.now), kind, subjectId, finding, action, durationMs, createdAt: sql.now };
    });
    if (repairs.length > 0) await sql.use(this.table).insert(repairs);
    return repairs;
  }
}
