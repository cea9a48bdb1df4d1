import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { advanceChore, Database, idFloor, isId, positionOfChore } from '../../platform';
import { Auditor } from './auditor';
import { addToBacklog, backlogAfter, clearFromBacklog } from './backlog.repository';
import { changedBetween, endOfChanges, subjectsOf } from './changes.repository';
import { unsettledAmong } from './live-subjects.repository';

/** Longer than a batch may take, so that its rows are committed. A sale from a slower import is noted at its first order. */
const LAG_MS = 10_000;
const CHANGES_PER_STEP = 2_000;
const SUBJECTS_PER_STEP = 200;
const RECHECK_FAILED_MS = 600_000;
const SHARE_OF_TIME = 1 / 3;

/** Notes what has changed, and audits each subject once it is settled. Only what fails is then remembered. */
@Injectable()
export class AuditCron {
  /** How far the round through the backlog has got. */
  private afterId = '';

  constructor(
    private readonly database: Database,
    private readonly auditor: Auditor,
  ) {}

  @Cron(CronExpression.EVERY_5_SECONDS, { waitForCompletion: true })
  async run(): Promise<void> {
    const step = async () => (await this.noteChanges()) || this.checkSettled();
    await this.auditor.pace('audit', step, SHARE_OF_TIME);
  }

  /** Returns whether there are more. Wallets and the ledger never end, so they are checked at once. */
  private async noteChanges(): Promise<boolean> {
    const { changed, before, isBehind } = await this.database.snapshot(async (sql) => {
      const from = await positionOfChore(sql, 'audit');
      const latest = idFloor(new Date(sql.now.getTime() - LAG_MS));
      const end = (await endOfChanges(sql, from, CHANGES_PER_STEP)) ?? latest;
      const before = end < latest ? end : latest;
      return { changed: await changedBetween(sql, from, before), before, isBehind: end < latest };
    });
    const { ledger, wallet, ...ending } = changed;
    await this.auditor.cleanAmong(subjectsOf({ ledger, wallet }));
    await this.database.transaction(async (tx) => {
      await addToBacklog(tx, subjectsOf(ending));
      await advanceChore(tx, 'audit', before);
    });
    return isBehind;
  }

  /** Returns whether the round goes on. */
  private async checkSettled(): Promise<boolean> {
    const due = await this.database.snapshot(async (sql) => {
      const backlog = await backlogAfter(sql, this.afterId, SUBJECTS_PER_STEP);
      this.afterId = backlog[SUBJECTS_PER_STEP - 1]?.subjectId ?? '';
      if (backlog.length === 0) return [];
      const unsettled = await unsettledAmong(sql, backlog.map(({ subjectId }) => subjectId).filter(isId));
      const failedBeforeMs = sql.now.getTime() - RECHECK_FAILED_MS;
      return backlog.filter(
        ({ subjectId, failedAt }) => !unsettled.has(subjectId) && Number(failedAt) < failedBeforeMs,
      );
    });
    const clean = await this.auditor.cleanAmong(due);
    if (clean.length > 0) await this.database.session((sql) => clearFromBacklog(sql, clean));
    return this.afterId !== '';
  }
}
