import { Inject, Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Counter } from 'prom-client';
import { EventPurge } from '../../events';
import {
  Chores,
  Clock,
  Database,
  DAY_MS,
  declaredTables,
  present,
  type Settings,
  SETTINGS,
} from '../../platform';
import { liveAmong } from '../../reconciliation';
import { PurgeRepository, SUBJECTS_PER_READ } from './purge.repository';

/** Old rows are seldom in memory, so a step may have to read a page of each index for each of its rows. */
const STEP_TIMEOUT_MS = 40_000;

const purgedRows = new Counter({
  name: 'qiang_purged_rows_total',
  help: 'Rows that were deleted for being older than RETENTION_DAYS. A row of events holds up to 250.',
  labelNames: ['table'],
});

/** Deletes what is older than `RETENTION_DAYS`, a batch of each table in turn. */
@Injectable()
export class PurgeCron {
  /** How far the round through the subjects with rejections has got. */
  private afterId = '';

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly chores: Chores,
    private readonly rows: PurgeRepository,
    private readonly events: EventPurge,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Cron(CronExpression.EVERY_5_SECONDS, { waitForCompletion: true })
  async run(): Promise<void> {
    const { retentionDays } = this.settings;
    if (retentionDays === null) return;
    const before = new Date(this.clock.now().getTime() - retentionDays * DAY_MS);
    const oldest = (table: string) =>
      this.database.session((sql) => this.rows.deleteOldest(sql, table, before), STEP_TIMEOUT_MS);
    const tables = declaredTables().filter(({ isPurged }) => isPurged);
    const steps = [
      async () => counted('events', await this.events.step(before)),
      ...tables.map(
        ({ name }) =>
          async () =>
            counted(name, await oldest(name)),
      ),
      () => this.purgeRejections(before),
    ];
    await this.chores.paceAlone('purge', async () => {
      const step = present(steps.shift());
      if (await step()) steps.push(step);
      return steps.length > 0;
    });
  }

  /** A replayed entry needs its rejection, so that stays until its subject's end is old too. */
  private async purgeRejections(before: Date): Promise<boolean> {
    const { ids, deleted } = await this.database.transaction(async (tx) => {
      const ids = await this.rows.rejectedSubjectsAfter(tx, this.afterId);
      const live = await liveAmong(tx, ids, before);
      const ended = ids.filter((id) => !live.has(id));
      return { ids, deleted: ended.length > 0 ? await this.rows.deleteRejections(tx, ended, before) : 0 };
    }, STEP_TIMEOUT_MS);
    if (counted('rejections', deleted)) return true;
    this.afterId = ids[SUBJECTS_PER_READ - 1] ?? '';
    return ids.length === SUBJECTS_PER_READ;
  }
}

function counted(table: string, rows: number): boolean {
  purgedRows.inc({ table }, rows);
  return rows > 0;
}
