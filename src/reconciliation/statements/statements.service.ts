import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { DateTime } from 'luxon';
import {
  Clock,
  Database,
  DAY_MS,
  fromJsonText,
  invalid,
  onlyPage,
  type Page,
  present,
  type Refusal,
  refuse,
  type Result,
  sum,
} from '../../platform';
import {
  firstOpenDay,
  type Provider,
  Providers,
  ProviderTasks,
  ProviderTasksRepository,
  STATEMENT_READY_AFTER,
  type Task,
  type TaskOutcome,
} from '../../providers';
import { QUARTER_HOUR_MS, type QuarterSums } from './statement.entity';
import { StatementCheck } from './statement-check';
import { StatementsRepository } from './statements.repository';
import type { StatementDifferenceView, StatementView } from './statements.view';

/** So that a weekend without workers skips none. */
const DAYS_BACK = [1, 2, 3];

/** WeChat Pay has no older bill. */
const DAYS_KEPT = 88;

/** An operator may ask before the day is whole, and a bill that is late looks like an empty one. */
const finalAt = (start: DateTime, lineCount: number) =>
  start
    .plus({ days: lineCount > 0 ? 1 : 2 })
    .plus(STATEMENT_READY_AFTER)
    .toJSDate();

/** What one check has read in a provider's books. */
export interface CheckedDay {
  provider: string;
  startsAt: Date;
  endsAt: Date;
  checkedAt: Date;
  /** The provider had closed the day when it was checked. */
  isFinal: boolean;
  quarters: { at: Date; sums: QuarterSums[number] }[];
}

const statementTask = (provider: string, day: string): Task => ({
  ownerId: provider,
  id: day,
  kind: 'statement',
  provider,
});

/** Checks each provider's books against ours, once a day and when an operator asks. */
@Injectable()
export class StatementsService implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly statements: StatementsRepository,
    private readonly check: StatementCheck,
    private readonly providers: Providers,
    private readonly tasks: ProviderTasks,
    private readonly taskRows: ProviderTasksRepository,
  ) {}

  onModuleInit(): void {
    this.tasks.handle('statement', (task) => this.pursue(task));
  }

  @Cron(CronExpression.EVERY_10_SECONDS, { waitForCompletion: true })
  async setDueChecks(): Promise<void> {
    for (const provider of this.providers.all.filter(({ statements }) => statements)) {
      const days = this.recentDays(provider);
      const checked = await this.database.session((sql) =>
        this.statements.differencesOn(sql, provider.name, days),
      );
      const due = days.filter((day) => !checked.has(day)).map((day) => statementTask(provider.name, day));
      if (due.length > 0) await this.database.transaction((tx) => this.taskRows.queueSetIfNew(tx, due));
    }
  }

  async request(provider: string, day: string): Promise<Refusal | undefined> {
    if (!this.providers.find(provider)?.statements) return refuse('not_found');
    const age = this.ageInDays(this.startOf(provider, day));
    if (age < 0 || age > DAYS_KEPT)
      return invalid('day', 'not_a_day', `must be today or within the last ${DAYS_KEPT} days`, {
        days: DAYS_KEPT,
      });
    await this.database.transaction((tx) => this.taskRows.queueSet(tx, [statementTask(provider, day)]));
    return undefined;
  }

  async list(provider: string): Promise<Result<Page<StatementView>>> {
    if (!this.providers.find(provider)) return refuse('not_found');
    const rows = await this.database.session((sql) => this.statements.latest(sql, provider));
    return onlyPage(
      rows.map(({ startsAt: _, sums: __, ...row }) => ({
        ...row,
        differences: present(fromJsonText<StatementDifferenceView[]>(row.differences)),
      })),
    );
  }

  /** The checks of every provider's days that reach into this period, oldest first. */
  async checkedWithin(from: Date, to: Date): Promise<CheckedDay[]> {
    const earliest = new Date(from.getTime() - DAY_MS);
    const rows = await this.database.session((sql) => this.statements.startingBetween(sql, earliest, to));
    return rows.map(({ provider, lineCount, checkedAt, ...row }) => {
      const startsAt = present(row.startsAt);
      const after = (ms: number) => new Date(startsAt.getTime() + ms);
      const quarters = Object.entries(present(fromJsonText<QuarterSums>(row.sums))).map(
        ([quarter, sums]) => ({
          at: after(Number(quarter) * QUARTER_HOUR_MS),
          sums,
        }),
      );
      const isFinal = checkedAt >= finalAt(DateTime.fromJSDate(startsAt).toUTC(), lineCount);
      // No provider counts its days in a zone whose clocks change.
      return { provider, startsAt, endsAt: after(DAY_MS), checkedAt, isFinal, quarters };
    });
  }

  /** The total over the days that the daily check covers. */
  async recentDifferences(name: string): Promise<number> {
    const days = this.recentDays(present(this.providers.find(name)));
    const counts = await this.database.session((sql) => this.statements.differencesOn(sql, name, days));
    return sum([...counts.values()], Number);
  }

  private recentDays(provider: Provider): string[] {
    const open = firstOpenDay(provider, this.clock.now());
    return DAYS_BACK.map((days) => open.minus({ days }).toFormat('yyyy-MM-dd'));
  }

  private ageInDays(start: DateTime): number {
    return DateTime.fromJSDate(this.clock.now()).diff(start).as('days');
  }

  private startOf(provider: string, day: string): DateTime {
    return DateTime.fromISO(day, { zone: this.providers.find(provider)?.statements?.zone });
  }

  private async pursue({ provider, id: day }: Task): Promise<TaskOutcome> {
    const start = this.startOf(provider, day);
    if (this.ageInDays(start) > DAYS_KEPT) return 'done';
    const { lineCount, differenceCount, differences, sums } = await this.check.run(provider, start);
    const statement = { provider, day, lineCount, differenceCount, differences: JSON.stringify(differences) };
    const figures = { startsAt: start.toJSDate(), sums: JSON.stringify(sums) };
    await this.database.transaction((tx) =>
      this.statements.queueSave(tx, { ...statement, ...figures, checkedAt: tx.now }),
    );
    const againAt = finalAt(start, lineCount);
    return againAt > this.clock.now() ? againAt : 'done';
  }
}
