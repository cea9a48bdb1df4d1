import { Injectable } from '@nestjs/common';
import { indexBy, type Sql, type Tx } from '../platform';
import { Payee } from './payout.entities';

@Injectable()
export class PayeesRepository {
  async ofUsers(sql: Sql, userIds: string[]): Promise<Map<string, Payee>> {
    const rows = await sql.rowsIn<Payee>(
      'SELECT * FROM payees WHERE userId IN (?) AND account IS NOT NULL',
      userIds,
    );
    return indexBy(rows, ({ userId }) => userId);
  }

  /** The payees of these users, and those that have one of these accounts. */
  inTheWayOf(sql: Sql, payees: Pick<Payee, 'userId' | 'provider' | 'account'>[]): Promise<Payee[]> {
    const columns = (['userId', 'provider', 'account'] as const).map((name) =>
      payees.map((each) => each[name]),
    );
    return sql.rows(
      'SELECT * FROM payees WHERE userId IN (?) OR (provider IN (?) AND account IN (?))',
      columns,
    );
  }

  /** It fails if someone else has just taken one of the accounts. A batch is then tried again, and finds that. */
  queueReplace(tx: Tx, earlierUserIds: string[], payees: Payee[]): void {
    if (earlierUserIds.length > 0) tx.queueDelete(Payee, 'userId IN (?)', [earlierUserIds]);
    tx.queueInsert(Payee, payees);
  }

  queueDelete(tx: Tx, userId: string): void {
    tx.queueDelete(Payee, 'userId = ?', [userId]);
  }
}
