import { Injectable } from '@nestjs/common';
import { distinct, LAST_ID, named, notRehearsed, type Page, type Sql, toPage, type Tx } from '../platform';
import { SALE_STATUSES } from './sale.entities';
import type { StorefrontQuery } from './sales.dto';

/** `Stock.isVisible` and `Stock.status` in SQL. They must agree. */
const LISTING_NOW = `CASE WHEN visibleAt > :now THEN 'hidden' WHEN closedAt IS NOT NULL OR endsAt <= :now THEN 'ended'
  WHEN startsAt > :now THEN 'scheduled' WHEN pausedAt IS NULL THEN 'open' ELSE 'paused' END`;

/**
 * Finds the sales of the public list without reading others. A status depends on the time, which no index can. So
 * MySQL keeps each sale's `listing` as of its `listedAt`, with the `relistAt` from which that is out of date. A worker
 * lists such sales again, and until then they are judged one by one.
 */
@Injectable()
export class ListingsRepository {
  /** The ids of the visible sales, newest first. */
  async page(sql: Sql, query: StorefrontQuery): Promise<Page<string>> {
    const { promotionId, sku, status, limit, cursor = LAST_ID } = query;
    const statuses = status ? [status] : SALE_STATUSES;
    const filters = [
      'id < :cursor',
      notRehearsed('id'),
      ...(promotionId ? ['promotionId = :promotionId'] : []),
      ...(sku ? ['sku = :sku'] : []),
    ];
    const values = { promotionId, sku, statuses, cursor, now: sql.now, count: limit + 1 };
    const select = (index: string, condition: string, listing?: string) => {
      const where = [condition, ...filters].join(' AND ');
      const statement = `SELECT id FROM sales FORCE INDEX (${index}) WHERE ${where} ORDER BY id DESC LIMIT :count`;
      return sql.values(...named(statement, { ...values, listing }));
    };

    const index = promotionId ? 'by_promotion_listing' : sku ? 'by_sku_listing' : 'by_listing';
    // Those that are out of date are read first, so that one which is listed again meanwhile is not missed.
    const found = await Promise.all([
      select('by_relisting', `relistAt <= :now AND ${LISTING_NOW} IN (:statuses)`),
      ...statuses.map((listing) =>
        select(index, 'listing = :listing AND (relistAt IS NULL OR relistAt > :now)', listing),
      ),
    ]);
    return toPage(distinct(found.flat()).sort().reverse(), limit, (id) => id);
  }

  outOfDate(sql: Sql, limit: number): Promise<string[]> {
    const statement = 'SELECT id FROM sales FORCE INDEX (by_relisting) WHERE relistAt <= ? LIMIT ?';
    return sql.values(statement, [sql.now, limit]);
  }

  /** `tx` must hold their locks. */
  async relist(tx: Tx, ids: string[]): Promise<void> {
    if (ids.length > 0)
      await tx.run('UPDATE sales FORCE INDEX (PRIMARY) SET listedAt = ? WHERE id IN (?)', [tx.now, ids]);
  }
}
