import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { GateStore, Journal, outwaitJournals } from '../gate';
import { CancellationsService } from '../orders';
import { Chores, Clock, Database, ignoreOutage, isRehearsed } from '../platform';
import { saleSubject } from '../seckill';
import { REHEARSED_TABLES, RehearsalsRepository } from './rehearsals.repository';
import { Vitals } from './vitals';

const ROWS_PER_STEP = 1_000;
const SHARE_OF_TIME = 1 / 2;

/** Removes rehearsals. Any step may be repeated, or run in two processes at once. */
@Injectable()
export class RemovalService {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly chores: Chores,
    private readonly rehearsals: RehearsalsRepository,
    private readonly cancellations: CancellationsService,
    private readonly journal: Journal,
    private readonly gates: GateStore,
    private readonly vitals: Vitals,
  ) {}

  /** It runs whatever `REHEARSALS` says, since that may have been turned off before the last one was gone. */
  @Cron(CronExpression.EVERY_10_SECONDS, { waitForCompletion: true })
  async removeExpired(): Promise<void> {
    for (const id of await this.database.session((sql) => this.rehearsals.expiredIds(sql)))
      await this.remove(id);
  }

  /** Works for one turn, and returns whether all is gone. */
  async remove(id: string): Promise<boolean> {
    if (!isRehearsed(id)) throw new Error(`${id} is a real sale`);
    return (
      (await this.stop(id)
        .then(() => this.deleteRows(id))
        .catch(ignoreOutage)) ?? false
    );
  }

  /** Afterwards no purchase is on its way and no order falls due, so no worker will look for a row that is gone. */
  private async stop(id: string): Promise<void> {
    await this.cancellations.closeSale(id, {}, 'rehearsal');
    await this.vitals.end(id);
    await outwaitJournals(this.journal, this.clock.now());
    await this.cancellations.cancelUnpaidOf(id, 'rehearsal');
  }

  private async deleteRows(id: string): Promise<boolean> {
    const left = [...REHEARSED_TABLES];
    await this.chores.pace(async () => {
      const [table = ''] = left;
      const deleted = await this.database.transaction((tx) =>
        this.rehearsals.deleteRows(tx, id, table, ROWS_PER_STEP),
      );
      if (deleted < ROWS_PER_STEP) left.shift();
      return left.length > 0;
    }, SHARE_OF_TIME);
    if (left.length > 0) return false;
    await this.gates.drop(saleSubject(id));
    await this.database.session((sql) => this.rehearsals.delete(sql, id));
    return true;
  }
}
