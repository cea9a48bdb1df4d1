import { type BeforeApplicationShutdown, Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { Counter } from 'prom-client';
import { Chores, Clock, Database, distinct, newId, Outage, sum } from '../platform';
import { type SubjectName, SubjectsRepository } from '../reports';
import { type Attempt, SHED } from './attempt.entity';
import { AttemptsRepository } from './attempts.repository';
import { Backlog, shed, type WaitingRow } from './backlog';

const INTERVAL_MS = 500;
const ROWS_PER_BATCH = 500;
/** Of the time that passes. A busy process or a slow MySQL makes a batch take longer, and so its rest too. */
const SHARE = 1 / 20;
/** An erasure's digest is kept for a day, so a row that waited for long might name a user who is gone. */
const MAX_WAIT_MS = 3_600_000;
const GOODBYE_MS = 2_000;

const attempts = new Counter({
  name: 'qiang_attempts_total',
  help: "Refusals that were written for their user's timeline (kept), or only counted for lack of room or time (shed).",
  labelNames: ['outcome'],
});
for (const outcome of ['kept', 'shed']) attempts.inc({ outcome }, 0);

/** Notes each refusal in memory, and writes it to MySQL when there is time. No answer waits for it. */
@Injectable()
export class AttemptRecorder implements OnModuleInit, BeforeApplicationShutdown {
  private readonly logger = new Logger(AttemptRecorder.name);
  private readonly backlog = new Backlog();
  private timer?: NodeJS.Timeout;
  private writing?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly chores: Chores,
    private readonly subjects: SubjectsRepository,
    private readonly attempts: AttemptsRepository,
  ) {}

  note(subjectId: string, code: string, userId: string): void {
    if (subjectId === SHED) return;
    const nowMs = this.clock.now().getTime();
    this.backlog.add(subjectId, code, userId, { count: 1, firstMs: nowMs, lastMs: nowMs });
  }

  onModuleInit(): void {
    this.timer = setInterval(() => {
      if (this.backlog.isEmpty) return;
      this.writing ??= this.chores.pace(() => this.step(), SHARE).finally(() => (this.writing = undefined));
    }, INTERVAL_MS);
  }

  /** What cannot be written in time is shed, which leaves few rows. */
  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    const endMs = performance.now() + GOODBYE_MS;
    await this.writing;
    while (performance.now() < endMs && (await this.step()));
    this.backlog.putBack(this.backlog.take(Number.MAX_SAFE_INTEGER).map(shed));
    while (await this.step());
  }

  /** Returns whether to go on at once. A write that fails may have happened, so its rows are shed and not repeated. */
  private async step(): Promise<boolean> {
    if (this.backlog.isEmpty) return false;
    const oldestMs = this.clock.now().getTime() - MAX_WAIT_MS;
    let rows = this.backlog.take(ROWS_PER_BATCH).map((row) => (row.firstMs < oldestMs ? shed(row) : row));
    try {
      const ids = distinct(rows.map(({ subjectId }) => subjectId));
      const subjects = await this.database.session((sql) => this.subjects.among(sql, ids));
      const known = rows.filter(({ subjectId }) => subjectId === SHED || subjects.has(subjectId));
      rows = known.map(shed);
      await this.write(known.map((row) => attemptOf(row, subjects.get(row.subjectId))));
      return !this.backlog.isEmpty;
    } catch (error) {
      if (!(error instanceof Outage)) this.logger.error(error);
      this.backlog.putBack(rows);
      return false;
    }
  }

  private async write(rows: Attempt[]): Promise<void> {
    if (rows.length === 0) return;
    await this.database.transaction((tx) => this.attempts.add(tx, rows));
    const shedCount = sum(rows, ({ userId, count }) => (userId === SHED ? count : 0));
    attempts.inc({ outcome: 'shed' }, shedCount);
    attempts.inc({ outcome: 'kept' }, sum(rows, ({ count }) => count) - shedCount);
  }
}

function attemptOf(row: WaitingRow, subject: SubjectName | undefined): Attempt {
  const { userId, subjectId, code, count } = row;
  const [firstAt, lastAt] = [new Date(row.firstMs), new Date(row.lastMs)];
  return { userId, subjectId, code, id: newId(lastAt), kind: subject?.kind ?? null, count, firstAt, lastAt };
}
