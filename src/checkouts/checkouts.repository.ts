import { Injectable } from '@nestjs/common';
import type { Order } from '../orders';
import { byId, overwriting, pairsIn, type Sql, type Tx } from '../platform';
import { idInNumber } from '../providers';
import { Checkout } from './checkout.entity';

@Injectable()
export class CheckoutsRepository {
  /** Oldest first. */
  ofOrders(sql: Sql, orders: Pick<Order, 'id' | 'saleId'>[]): Promise<Checkout[]> {
    if (orders.length === 0) return Promise.resolve([]);
    const keys = orders.map(({ id, saleId }) => ({ saleId, orderId: id }));
    const [condition, values] = pairsIn(keys, 'saleId', 'orderId');
    return sql.rows(
      `SELECT * FROM checkouts FORCE INDEX (PRIMARY) WHERE ${condition} ORDER BY saleId, orderId, id`,
      values,
    );
  }

  /** Finds checkouts by id. An id starts with its order's, so the result also has those orders' other checkouts. */
  async named(sql: Sql, names: { saleId: string; id: string }[]): Promise<Map<string, Checkout>> {
    const orders = names.map(({ saleId, id }) => ({ saleId, id: idInNumber(id) }));
    return byId(await this.ofOrders(sql, orders));
  }

  queueSave(tx: Tx, checkouts: Checkout[]): void {
    tx.queueInsert(Checkout, checkouts, overwriting('handout', 'expiresAt', 'turnAt', 'withdrawnAt'));
  }
}
