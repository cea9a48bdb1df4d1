import { Injectable } from '@nestjs/common';
import { Checkout, LOST_HANDOUT } from '../checkouts';
import type { Payout } from '../payouts';
import { type Sql, type Tx } from '../platform';

export const PAYOUTS_PER_READ = 200;

type PaidCheckout = Pick<Checkout, 'saleId' | 'orderId' | 'id' | 'provider' | 'amount'>;

/** What a recovery reads and writes in other features' tables. */
@Injectable()
export class BooksRepository {
  salesToPause(sql: Sql): Promise<string[]> {
    return sql.values('SELECT id FROM sales WHERE endsAt > ? AND closedAt IS NULL AND pausedAt IS NULL', [
      sql.now,
    ]);
  }

  salesPausedByHold(sql: Sql): Promise<string[]> {
    return sql.values(
      'SELECT id FROM sales WHERE pausedAt IS NOT NULL AND ownPausedAt IS NULL AND promotionPausedAt IS NULL',
    );
  }

  /** The next of those that, by the books, no provider has heard of. */
  unsentPayouts(sql: Sql, afterId: string): Promise<Payout[]> {
    return sql.rows(
      `SELECT * FROM payouts FORCE INDEX (by_status)
       WHERE status IN ('in_review', 'pending') AND liveRequests = 0 AND id > ? ORDER BY id LIMIT ?`,
      [afterId, PAYOUTS_PER_READ],
    );
  }

  /** These were paid, so they were handed out, though the books may lack that or the whole row. */
  queuePaidCheckouts(tx: Tx, paid: PaidCheckout[]): void {
    const rows = paid.map(({ saleId, orderId, id, provider, amount }): Checkout => ({
      ...{
        saleId,
        orderId,
        id,
        provider,
        amount,
        channel: '',
        title: '',
        openId: null,
        handout: LOST_HANDOUT,
      },
      ...{ expiresAt: tx.now, turnAt: null, withdrawnAt: tx.now, createdAt: tx.now },
    }));
    tx.queueInsert(Checkout, rows, 'handout = COALESCE(handout, VALUES(handout))');
  }
}
