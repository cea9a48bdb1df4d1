import { Injectable } from '@nestjs/common';
import type { Sql } from '../platform';

const MAX_ORDERS_READ = 10_000;

@Injectable()
export class DeliveryRepository {
  /** An index of its own would slow every purchase, so this looks only at the unpaid orders that fall due first. */
  async countAwaitingApproval(sql: Sql): Promise<number> {
    const [count] = await sql.values<number>(
      `SELECT COUNT(*) FROM (
         SELECT deliveryStatus, heldUntil, payBy FROM orders FORCE INDEX (by_due)
         WHERE status = 'awaiting_payment' ORDER BY heldUntil, payBy LIMIT ?
       ) unpaid WHERE deliveryStatus = 'awaiting_approval'`,
      [MAX_ORDERS_READ],
    );
    return count ?? 0;
  }
}
