import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import type { WinnerSource, WinRow } from '../gate';
import { given, indexBy, pairsIn, range, type Sql, type Tx } from '../platform';
import { type Buyer, type KeyName, nameOfBuyer, PurchaseKey } from '../seckill';
import { Order } from './order.entities';

export type PurchaseRef = Pick<Order, 'saleId' | 'userId' | 'purchaseId'>;

export const nameOfKey = ({ saleId, userId, digest }: KeyName) => `${saleId}:${digest}:${userId}`;

/**
 * A purchase has no table of its own. One that wins is a row in `orders`, with its `Idempotency-Key` in
 * `purchase_keys`, and one that settlement turns down is a row in `rejections`.
 */
@Injectable()
export class PurchasesRepository implements WinnerSource {
  readonly holders = { from: 'holdings FORCE INDEX (PRIMARY)', column: 'saleId' };

  @InjectRepository(Order) private readonly orders!: Repository<Order>;

  /** One statement for each table, however many purchases there are. They leave with the commit. */
  queueInsert(tx: Tx, orders: Order[], keys: PurchaseKey[]): void {
    tx.queueInsert(Order, orders);
    tx.queueInsert(PurchaseKey, keys);
  }

  /** By purchase id. The same unique index keeps a purchase from ever having two orders. */
  async ordersOf(sql: Sql, purchases: PurchaseRef[]): Promise<Map<string, Order>> {
    const orders = await sql.rowsIn<Order>(
      'SELECT * FROM orders FORCE INDEX (one_per_purchase) WHERE (saleId, userId, purchaseId) IN (?)',
      purchases.map(({ saleId, userId, purchaseId }) => [saleId, userId, purchaseId]),
    );
    return indexBy(orders, ({ purchaseId }) => purchaseId);
  }

  /** Those that are used, by `nameOfKey`. */
  async usedKeys(sql: Sql, names: KeyName[]): Promise<Map<string, PurchaseKey>> {
    const keys = await sql.rowsIn<PurchaseKey>(
      'SELECT * FROM purchase_keys FORCE INDEX (PRIMARY) WHERE (saleId, userId, digest) IN (?)',
      names.map(({ saleId, userId, digest }) => [saleId, userId, digest]),
    );
    return indexBy(keys, nameOfKey);
  }

  /** The order of each buyer's open purchase, by `nameOfBuyer`. */
  async openOrdersOf(sql: Sql, buyers: Buyer[]): Promise<Map<string, Order>> {
    const [condition, values] = pairsIn(buyers, 'saleId', 'userId', 'h.');
    const orders = await sql.rows<Order>(
      `SELECT o.* FROM holdings h STRAIGHT_JOIN orders o
         ON o.userId = h.userId AND o.saleId = h.saleId AND o.purchaseId = h.openPurchaseId WHERE ${condition}`,
      values,
    );
    return indexBy(orders, nameOfBuyer);
  }

  winsAfter(sql: Sql, saleId: string, id: string | number, limit: number): Promise<WinRow[]> {
    return sql.rows(
      'SELECT userId, quantity AS weight, id AS `cursor` FROM orders FORCE INDEX (by_sale) WHERE saleId = ? AND id > ? ORDER BY id LIMIT ?',
      [saleId, id, limit],
    );
  }

  /** Newest first. */
  ordersOfBuyer(sql: Sql, { saleId, userId }: Buyer, take: number, beforeId?: string): Promise<Order[]> {
    const where = given({ saleId, userId, purchaseId: range(undefined, beforeId) });
    return sql.use(this.orders).find({ where, order: { purchaseId: 'DESC' }, take });
  }
}
