import { Injectable } from '@nestjs/common';
import { LessThanOrEqual, MoreThan } from 'typeorm';
import { declaredTable, idsOf, type Page, type PageQuery, RepositoryOf, type Sql, toPage } from '../platform';
import { Rehearsal } from './rehearsal.entity';
import type { RehearsalOrderView } from './rehearsals.view';

/**
 * All that a rehearsal can write to, each by its shard key. The sale goes first, so that nothing more is made for it.
 * Then a row goes before the one that it names, since a late request may still be reading them.
 */
export const REHEARSED_TABLES = [
  'sales',
  'releases',
  'purchase_keys',
  'holdings',
  'orders',
  'paid_units',
  'passes',
  'ranks',
  'tickets',
  'rooms',
  'rejections',
  'sealed_subjects',
];

@Injectable()
export class RehearsalsRepository extends RepositoryOf(Rehearsal) {
  running(sql: Sql): Promise<Rehearsal | null> {
    return sql.use(this.table).findOneBy({ expiresAt: MoreThan(sql.now) });
  }

  async expiredIds(sql: Sql): Promise<string[]> {
    return idsOf(await sql.use(this.table).findBy({ expiresAt: LessThanOrEqual(sql.now) }));
  }

  async expire(sql: Sql, id: string): Promise<void> {
    await sql.use(this.table).update({ id, expiresAt: MoreThan(sql.now) }, { expiresAt: sql.now });
  }

  async delete(sql: Sql, id: string): Promise<void> {
    await sql.use(this.table).delete({ id });
  }

  /** Oldest first. */
  async ordersOf(sql: Sql, id: string, { cursor = '', limit }: PageQuery): Promise<Page<RehearsalOrderView>> {
    const orders = await sql.rows<RehearsalOrderView>(
      'SELECT id, userId, status FROM orders FORCE INDEX (by_sale) WHERE saleId = ? AND id > ? ORDER BY id LIMIT ?',
      [id, cursor, limit + 1],
    );
    return toPage(orders, limit, (order) => order.id);
  }

  /** Returns how many it deleted. */
  deleteRows(sql: Sql, id: string, table: string, limit: number): Promise<number> {
    return sql.run('DELETE FROM ?? WHERE ?? = ? LIMIT ?', [table, declaredTable(table).shardKey, id, limit]);
  }
}
