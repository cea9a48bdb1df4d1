import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Database, idsOf, type Tx } from '../platform';
import { ListingsRepository } from './listings.repository';
import { SalesRepository } from './sales.repository';

/** Few, because purchases need the same locks. */
const SALES_PER_STEP = 200;

/** Updates the listing of sales that became visible, started or ended. Without it the public list is right, but slower. */
@Injectable()
export class RelistingCron {
  constructor(
    private readonly database: Database,
    private readonly sales: SalesRepository,
    private readonly listings: ListingsRepository,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    for (;;) {
      const ids = await this.database.session((sql) => this.listings.outOfDate(sql, SALES_PER_STEP));
      if (ids.length === 0) return;
      const relisted = await this.database.transaction((tx) => this.relist(tx, ids));
      if (ids.length < SALES_PER_STEP || relisted === 0) return;
    }
  }

  /** A sale that someone else has locked is left for later. */
  private async relist(tx: Tx, ids: string[]): Promise<number> {
    const locked = idsOf(await this.sales.lock(tx, ids, 'skip'));
    await this.listings.relist(tx, locked);
    return locked.length;
  }
}
