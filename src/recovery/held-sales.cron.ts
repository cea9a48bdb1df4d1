import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { Database, Hold } from '../platform';
import { SaleControlService } from '../seckill';
import { BooksRepository } from './books.repository';

const SALES_AT_ONCE = 4;

/** Settlement refuses everyone during a hold. This pauses the sales too, so that their pages, gates and rooms say so. */
@Injectable()
export class HeldSalesCron {
  /** A process that starts cannot know. */
  private mayBePaused = true;

  constructor(
    private readonly database: Database,
    private readonly hold: Hold,
    private readonly books: BooksRepository,
    private readonly sales: SaleControlService,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    const { isOn } = this.hold;
    if (!isOn && !this.mayBePaused) return;
    this.mayBePaused = true;
    const ids = await this.database.session((sql) =>
      isOn ? this.books.salesToPause(sql) : this.books.salesPausedByHold(sql),
    );
    await pLimit(SALES_AT_ONCE).map(ids, (id) => this.sales.setHeld(id, isOn));
    this.mayBePaused = isOn;
  }
}
