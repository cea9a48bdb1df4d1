import { Inject, Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { BLOCK_DELAY_MS, BlocklistService } from '../access';
import { Journal, outwaitJournals } from '../gate';
import {
  Bulkhead,
  Clock,
  Database,
  Refusal,
  refuseAliases,
  type Result,
  type Settings,
  SETTINGS,
} from '../platform';
import { CancellationsService } from './cancellations.service';
import type { BlockDto } from './orders.dto';
import { OrdersRepository } from './orders.repository';
import type { BlockingView } from './orders.view';

@Injectable()
export class BlockingService {
  private readonly bulkhead: Bulkhead;

  constructor(
    private readonly clock: Clock,
    private readonly journal: Journal,
    private readonly database: Database,
    private readonly blocklist: BlocklistService,
    private readonly orders: OrdersRepository,
    private readonly cancellations: CancellationsService,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.bulkhead = new Bulkhead(settings.mysqlPoolSize);
  }

  async block(
    userIds: string[],
    { cancelUnpaid }: BlockDto,
    operator: string,
  ): Promise<Result<BlockingView>> {
    const added =
      refuseAliases('userIds', userIds) ??
      (await this.bulkhead.run(() => this.blocklist.set(userIds, 'blocked')));
    if (added instanceof Refusal) return added;
    return { added, cancelledOrders: cancelUnpaid ? await this.cancelUnpaid(userIds, operator) : 0 };
  }

  private async cancelUnpaid(userIds: string[], operator: string): Promise<number> {
    // Otherwise a bot could buy the returned units again, through a process that has not heard yet.
    await sleep(BLOCK_DELAY_MS);
    // A pending purchase would become an order afterwards. If one may be left, the operator is told to ask again.
    const [settling] = await Promise.allSettled([outwaitJournals(this.journal, this.clock.now())]);
    const unpaid = () => this.database.session((sql) => this.orders.unpaidOfUsers(sql, userIds));
    const count = await this.cancellations.cancelAll(await this.bulkhead.run(unpaid), {
      reason: 'blocked',
      operator,
    });
    if (settling.status === 'rejected') throw settling.reason;
    return count;
  }
}
