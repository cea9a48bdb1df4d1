import { Injectable } from '@nestjs/common';
import type { Order } from '../orders';
import type { Sql } from '../platform';

const MAX_ORDERS_READ = 1_000;

@Injectable()
export class DeliveryRepository {
  /** An index of its own would slow every purchase, so this looks only at the unpaid orders that fall due first. */
  async countAwaitingApproval(sql: Sql): Promise<number> {
    const unpaid = await sql.rows<Pick<Order, 'deliveryStatus'>>(
      `SELECT deliveryStatus, heldUntil, payBy FROM orders FORCE INDEX (by_due)
       WHERE status = 'awaiting_payment' ORDER BY heldUntil, payBy LIMIT ?`,
      [MAX_ORDERS_READ],
    );
    return unpaid.filter(({ deliveryStatus }) => deliveryStatus === 'awaiting_approval').length;
  }
}
