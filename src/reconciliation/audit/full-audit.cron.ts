import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Clock, Database, keyAhead, LAST_ID, present } from '../../platform';
import type { FullAudit } from './audit.entities';
import { Auditor } from './auditor';
import {
  advanceFullAudit,
  findFullAudit,
  idsAfter,
  missingFromEntries,
  sumOfEntries,
} from './full-audit.repository';
import { KINDS } from './kinds';

const PASS_EVERY_MS = 86_400_000;
const SHARE_OF_TIME = 1 / 10;
const ENTRIES_PER_STEP = 5_000;
const MAX_SUBJECTS_PER_STEP = 512;
/** A step that is quicker is followed by one of twice as many subjects, and a slower one by one of half as many. */
const STEP_MS = 500;

/** Where a kind's next step starts. Nothing at the kind's end. */
type Next = Pick<FullAudit, 'position' | 'ledgerSum'> | undefined;

/** Goes through every subject once a day, changed or not, and stores its position after each step. */
@Injectable()
export class FullAuditCron {
  private size = 16;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly auditor: Auditor,
  ) {}

  @Cron(CronExpression.EVERY_5_SECONDS, { waitForCompletion: true })
  async run(): Promise<void> {
    if (this.isDue(await this.database.session(findFullAudit)))
      await this.auditor.pace('full-audit', () => this.step(), SHARE_OF_TIME);
  }

  private isDue({ kind, startedAt }: FullAudit): boolean {
    return kind !== null || Number(startedAt) + PASS_EVERY_MS <= this.clock.now().getTime();
  }

  /** Returns whether the pass goes on. */
  private async step(): Promise<boolean> {
    const pass = await this.database.session(findFullAudit);
    if (!this.isDue(pass)) return false;
    const changes =
      pass.kind === null
        ? { kind: present(KINDS[0]), startedAt: this.clock.now() }
        : await this.checkNext(pass.kind, pass);
    await this.database.session((sql) => advanceFullAudit(sql, pass, changes));
    return true;
  }

  private async checkNext(kind: string, pass: FullAudit): Promise<Partial<FullAudit>> {
    const next =
      kind === 'ledger' ? await this.checkEntries(pass) : await this.checkSubjects(kind, pass.position);
    if (next) return next;
    const nextKind = KINDS[KINDS.indexOf(kind) + 1] ?? null;
    return {
      kind: nextKind,
      position: '',
      ledgerSum: 0,
      ...(nextKind === null && { finishedAt: this.clock.now() }),
    };
  }

  private async checkSubjects(kind: string, after: string): Promise<Next> {
    const [size, startMs] = [this.size, performance.now()];
    // If this step fails, say by running out of time, the next is the smallest.
    this.size = 1;
    const ids = await this.database.snapshot((sql) => idsAfter(sql, kind, after, size));
    await this.auditor.cleanAmong(ids.map((subjectId) => ({ kind, subjectId })));
    const position = ids[size - 1];
    const isQuick = performance.now() - startMs < STEP_MS;
    this.size = isQuick ? Math.min(size + ids.length, MAX_SUBJECTS_PER_STEP) : Math.ceil(size / 2);
    return position === undefined ? undefined : { position, ledgerSum: 0 };
  }

  /** A transfer that commits meanwhile can put the running sum off, so a sum that is not zero is taken again in one piece. */
  private async checkEntries({ position, ledgerSum: before }: FullAudit): Promise<Next> {
    const { end, ledgerSum, suspects } = await this.database.snapshot(async (sql) => {
      const end = (await keyAhead(sql, 'ledger_entries', 'id', position, ENTRIES_PER_STEP)) ?? LAST_ID;
      const ledgerSum = before + (await sumOfEntries(sql, position, end));
      return { end, ledgerSum, suspects: await missingFromEntries(sql, position, end) };
    });
    if (end === LAST_ID && ledgerSum !== 0) suspects.push({ kind: 'ledger', subjectId: 'ledger' });
    await this.auditor.cleanAmong(suspects);
    return end === LAST_ID ? undefined : { position: end, ledgerSum };
  }
}
