import { Injectable } from '@nestjs/common';
import { idFloor, indexBy, overwriting, pairsIn, RepositoryOf, type Sql, type Tx } from '../platform';
import { TopUp } from './top-up.entity';

const CHANGING = overwriting(
  ...['amount', 'status', 'handout', 'reference', 'paidAt', 'outsideRefunds', 'refundedOutsideAt'],
  ...['disputeStatus', 'disputedAmount', 'disputedAt', 'disputeSeenAt', 'heldAmount', 'chargedBackAmount'],
);

@Injectable()
export class TopUpsRepository extends RepositoryOf(TopUp) {
  named(sql: Sql, keys: Pick<TopUp, 'userId' | 'id'>[]): Promise<TopUp[]> {
    const [condition, values] = pairsIn(keys, 'userId', 'id');
    return sql.rows(`SELECT * FROM top_ups WHERE ${condition}`, values);
  }

  /** By reference. */
  async ofReferences(sql: Sql, provider: string, references: string[]): Promise<Map<string | null, TopUp>> {
    const statement =
      'SELECT * FROM top_ups FORCE INDEX (by_reference) WHERE reference IN (?) AND provider = ?';
    return indexBy(await sql.rows<TopUp>(statement, [references, provider]), ({ reference }) => reference);
  }

  paidAfter(sql: Sql, { userId, id }: TopUp): Promise<TopUp[]> {
    return sql.rows(`SELECT * FROM top_ups WHERE userId = ? AND id > ? AND status = 'paid'`, [userId, id]);
  }

  /** The user of each open top-up that was made since then. */
  usersOfOpen(sql: Sql, userIds: string[], since: Date): Promise<string[]> {
    return sql.values(
      `SELECT userId FROM top_ups FORCE INDEX (PRIMARY) WHERE userId IN (?) AND id >= ? AND status = 'open'`,
      [userIds, idFloor(since)],
    );
  }

  queueSave(tx: Tx, topUps: TopUp[]): void {
    tx.queueInsert(TopUp, topUps, CHANGING);
  }
}
