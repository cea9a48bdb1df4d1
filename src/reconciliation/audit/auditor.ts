import { Injectable, Logger } from '@nestjs/common';
import { Journal, PARTITIONS } from '../../gate';
import { type Chore, Chores, Database, distinct, ignoreOutage, sum } from '../../platform';
import { check, scopeFor } from './audit';
import type { AuditSubject } from './audit.entities';
import type { AuditStateView } from './audit.view';
import { addToBacklog, countFailedSubjects } from './backlog.repository';
import { findFullAudit } from './full-audit.repository';

/** With this many entries in the journals a rush is on, and the audit waits for its end. */
const RUSH_DEPTH = 50;

/** What the workers' everyday and full audits have in common: when they may run, and how a fault is noted. */
@Injectable()
export class Auditor {
  private readonly logger = new Logger(Auditor.name);

  constructor(
    private readonly database: Database,
    private readonly chores: Chores,
    private readonly journal: Journal,
  ) {}

  state(): Promise<AuditStateView> {
    return this.database.session(async (sql) => ({
      fullPassFinishedAt: (await findFullAudit(sql)).finishedAt,
      failedSubjects: await countFailedSubjects(sql),
    }));
  }

  pace(chore: Chore, step: () => Promise<boolean>, shareOfTime: number): Promise<void> {
    return this.chores.paceAlone(chore, async () => !(await this.isRushOn()) && step(), shareOfTime);
  }

  /** Checks them together, and by halves if that fails, until the ones at fault are found and noted. */
  async cleanAmong<T extends AuditSubject>(subjects: T[]): Promise<T[]> {
    if (subjects.length === 0) return [];
    const violations = await check(this.database, scopeFor(subjects));
    if (violations.length === 0) return subjects;
    if (subjects.length > 1) {
      const half = Math.ceil(subjects.length / 2);
      return [
        ...(await this.cleanAmong(subjects.slice(0, half))),
        ...(await this.cleanAmong(subjects.slice(half))),
      ];
    }
    await this.database.session((sql) => addToBacklog(sql, subjects, sql.now));
    this.logger.error({
      msg: 'The audit found a fault',
      invariants: distinct(violations.map(({ invariant }) => invariant)),
    });
    return [];
  }

  private async isRushOn(): Promise<boolean> {
    const backlogs = await Promise.all(PARTITIONS.map((partition) => this.journal.backlog(partition))).catch(
      ignoreOutage,
    );
    return sum(backlogs ?? [], ({ depth }) => depth) >= RUSH_DEPTH;
  }
}
