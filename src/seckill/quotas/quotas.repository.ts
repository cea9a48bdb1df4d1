import { Injectable } from '@nestjs/common';
import { idsOf, overwriting, pairsIn, RepositoryOf, sortedBy, type Sql, type Tx } from '../../platform';
import { Quota, QuotaHolding, type QuotaUser } from './quota.entities';

@Injectable()
export class QuotasRepository extends RepositoryOf(Quota) {
  async idsOfPromotion(sql: Sql, promotionId: string): Promise<string[]> {
    return idsOf(await sql.rows('SELECT id FROM quotas WHERE promotionId = ?', [promotionId]));
  }

  async holdingsOf(sql: Sql, users: QuotaUser[]): Promise<QuotaHolding[]> {
    if (users.length === 0) return [];
    const [condition, values] = pairsIn(users, 'quotaId', 'userId');
    return sql.rows(`SELECT * FROM quota_holdings FORCE INDEX (PRIMARY) WHERE ${condition}`, values);
  }

  /** It fails if one of them exists. */
  queueNewHoldings(tx: Tx, holdings: Set<QuotaHolding>): void {
    tx.queueInsert(
      QuotaHolding,
      sortedBy([...holdings], ({ userId }) => userId),
    );
  }

  queueHoldings(tx: Tx, holdings: Set<QuotaHolding>): void {
    tx.queueInsert(QuotaHolding, [...holdings], overwriting('units'));
  }
}
