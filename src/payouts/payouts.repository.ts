import { Injectable } from '@nestjs/common';
import { idFloor, overwriting, pairsIn, RepositoryOf, type Sql, type Tx } from '../platform';
import { Payout, type PayoutStatus } from './payout.entities';

const CHANGING = overwriting(
  ...['status', 'reason', 'confirmation', 'reference', 'attempt', 'liveRequests'],
  ...['sentAt', 'rejectedAt', 'endedAt'],
);

export const IS_UNDER_WAY = `status IN ('in_review', 'pending', 'awaiting_user')`;

@Injectable()
export class PayoutsRepository extends RepositoryOf(Payout) {
  named(sql: Sql, keys: Pick<Payout, 'userId' | 'id'>[]): Promise<Payout[]> {
    const [condition, values] = pairsIn(keys, 'userId', 'id');
    return sql.rows(`SELECT * FROM payouts WHERE ${condition}`, values);
  }

  /** What each user has asked to be paid since then, less what failed, and how much of that in payouts up to `smallUpTo`. */
  async totalsSince(sql: Sql, userIds: string[], since: Date, smallUpTo: number) {
    const rows = await sql.rows<{ userId: string; total: number; small: number }>(
      `SELECT userId, SUM(amount) AS total, SUM(IF(amount <= ?, amount, 0)) AS small FROM payouts FORCE INDEX (PRIMARY)
       WHERE userId IN (?) AND id >= ? AND status <> 'failed' AND topUpId IS NULL GROUP BY userId`,
      [smallUpTo, userIds, idFloor(since)],
    );
    return new Map(
      rows.map(({ userId, total, small }) => [userId, { total: Number(total), small: Number(small) }]),
    );
  }

  /** The refunds of these top-ups that have not failed. */
  refundsOf(sql: Sql, topUps: Pick<Payout, 'userId' | 'id'>[]): Promise<Payout[]> {
    if (topUps.length === 0) return Promise.resolve([]);
    const keys = topUps.map(({ userId, id }) => ({ userId, topUpId: id }));
    const [condition, values] = pairsIn(keys, 'userId', 'topUpId');
    return sql.rows(`SELECT * FROM payouts WHERE ${condition} AND status <> 'failed'`, values);
  }

  /** How many are under way in each status, and the first of them. */
  underWay(sql: Sql): Promise<{ status: PayoutStatus; count: number; amount: number; firstId: string }[]> {
    return sql.rows(
      `SELECT status, COUNT(*) AS count, SUM(amount) AS amount, MIN(id) AS firstId
       FROM payouts FORCE INDEX (by_status) WHERE ${IS_UNDER_WAY} GROUP BY status`,
    );
  }

  queueSave(tx: Tx, payouts: Payout[]): void {
    tx.queueInsert(Payout, payouts, CHANGING);
  }
}
