import { Injectable } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Database } from '../platform';
import { Order } from './order.entities';
import { OrderLifecycle } from './order-lifecycle';

const BATCH_SIZE = 500;
const MAX_BATCHES_PER_RUN = 1_000;

/** Expires unpaid orders. It needs only MySQL, and any number of workers may run it at once. */
@Injectable()
export class OrderExpiry {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: OrderLifecycle,
  ) {}

  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async run(): Promise<void> {
    for (let batch = 0; batch < MAX_BATCHES_PER_RUN; batch++) {
      // Orders that another worker holds are skipped, so a batch is only the last if it is nearly empty.
      if ((await this.expireSome()) < BATCH_SIZE / 2) return;
    }
  }

  /** The due index is read without locks, so that orders are only ever locked by id, as payment does. */
  private expireSome(): Promise<number> {
    return this.database.transaction(async (tx) => {
      const due = await tx.rows<Pick<Order, 'id'>>(
        `SELECT id FROM orders FORCE INDEX (by_due) WHERE status = 'awaiting_payment' AND payBy <= ? ORDER BY payBy LIMIT ?`,
        [tx.now, BATCH_SIZE],
      );
      const orders = await tx.lock(
        Order,
        due.map(({ id }) => id),
        'skip',
      );
      return (await this.lifecycle.advance(tx, orders, 'expire')).length;
    });
  }
}
