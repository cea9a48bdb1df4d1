import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { pairsIn, RepositoryOf, type Sql, type Tx } from '../platform';
import { Stray, type StrayName } from './stray.entity';

const UNSETTLED = ['open', 'refunding', 'reinstating'];

@Injectable()
export class StraysRepository extends RepositoryOf(Stray) {
  /** Oldest first. */
  unsettled(sql: Sql): Promise<Stray[]> {
    return sql.use(this.table).find({ where: { status: In(UNSETTLED) }, order: { id: 'ASC' } });
  }

  countOpen(sql: Sql): Promise<number> {
    return sql.use(this.table).countBy({ status: 'open' });
  }

  /** The references of those that an operator has settled outside the books. */
  async closedAmong(sql: Sql, names: StrayName[]): Promise<Set<string>> {
    if (names.length === 0) return new Set();
    const [condition, values] = pairsIn(names, 'provider', 'reference');
    const statement = `SELECT reference FROM strays WHERE status IN ('refunded', 'dismissed') AND (${condition})`;
    return new Set(await sql.values(statement, values));
  }

  queueKeep(tx: Tx, strays: Stray[]): void {
    tx.queueInsert(Stray, strays, 'status = status');
  }

  queueSave(tx: Tx, stray: Stray): void {
    this.queueUpdate(tx, [stray], ['status', 'refundedAmount', 'attempt', 'reason']);
  }
}
