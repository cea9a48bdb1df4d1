import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { BLOCK_DELAY_MS, BlocklistService } from '../access';
import { chunks, Database, Refusal, type Result } from '../platform';
import { Order } from './order.entities';
import { OrderLifecycle } from './order-lifecycle';
import type { BlockDto } from './orders.dto';
import type { BlockingView } from './orders.view';

const CANCEL_BATCH = 500;

@Injectable()
export class BlockingService {
  constructor(
    private readonly database: Database,
    private readonly blocklist: BlocklistService,
    private readonly lifecycle: OrderLifecycle,
  ) {}

  async block(userIds: string[], { cancelUnpaid }: BlockDto): Promise<Result<BlockingView>> {
    const added = await this.blocklist.set(userIds, 'blocked');
    if (added instanceof Refusal) return added;
    return { added, cancelledOrders: cancelUnpaid ? await this.cancelUnpaid(userIds) : 0 };
  }

  private async cancelUnpaid(userIds: string[]): Promise<number> {
    // Otherwise a bot could buy the returned units again, through a process that has not heard yet.
    await sleep(BLOCK_DELAY_MS);
    const unpaid = await this.database.session((sql) =>
      sql.rows<Pick<Order, 'id'>>(
        `SELECT id FROM orders WHERE userId IN (?) AND status = 'awaiting_payment'`,
        [userIds],
      ),
    );
    let cancelled = 0;
    for (const ids of chunks(
      unpaid.map(({ id }) => id),
      CANCEL_BATCH,
    )) {
      const orders = await this.database.transaction(async (tx) =>
        this.lifecycle.advance(tx, await tx.lock(Order, ids), 'cancel'),
      );
      cancelled += orders.length;
    }
    return cancelled;
  }
}
