import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { UserBulkhead } from '../access';
import {
  Clock,
  Database,
  indexBy,
  mapPage,
  type Page,
  present,
  refuse,
  type Result,
  type Sql,
  sum,
  toPage,
} from '../platform';
import { ListingsRepository } from './listings.repository';
import type { StorefrontQuery } from './sales.dto';
import { SalesRepository } from './sales.repository';
import { saleView, type SaleView } from './sales.view';
import type { Stock } from './stock';

/** Leaves the rest of the promised second to the read itself. */
export const FRESH_MS = 500;
/** A first page is read in the smallest of these sizes that has room, so that any `limit` finds one of two in the cache. */
const PAGE_SIZES = [50, 500];
const CACHED_PAGE_ROWS = 10_000;

/**
 * The public view of sales. Rows are cached and the view is computed from them for each request, so a
 * start or a release shows on its millisecond. A crowd that misses together shares one read.
 */
@Injectable()
export class StorefrontService {
  private readonly readOne = this.database.batchedRead((sql, ids: string[]) => this.read(sql, ids), Infinity);
  private readonly unknown = new LRUCache<string, true>({ max: 50_000 });
  /** `ignoreFetchAbort` does not cover `undefined`: a fetch of it that was evicted meanwhile would reject. */
  private readonly stocks = new LRUCache<string, Stock | 'unknown'>({
    max: 5_000,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (id) => this.readOne(id),
  });
  private readonly pages = new LRUCache<string, Page<Stock>, StorefrontQuery>({
    max: 200,
    maxSize: CACHED_PAGE_ROWS,
    sizeCalculation: ({ items }) => 1 + sum(items, ({ releases }) => 1 + releases.length),
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) =>
      this.bulkhead.run(() => this.database.session((sql) => this.readPage(sql, context))),
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly sales: SalesRepository,
    private readonly listings: ListingsRepository,
    private readonly bulkhead: UserBulkhead,
  ) {}

  async find(id: string): Promise<Result<SaleView>> {
    const stock = this.unknown.has(id) ? 'unknown' : present(await this.stocks.fetch(id));
    const now = this.clock.now();
    return stock !== 'unknown' && stock.isVisible(now.getTime()) ? saleView(stock, now) : refuse('not_found');
  }

  async list(query: StorefrontQuery): Promise<Page<SaleView>> {
    // Anyone can miss the cache with a new cursor, so a later page must cost no more than its answer shows.
    const limit = query.cursor ? query.limit : present(PAGE_SIZES.find((size) => size >= query.limit));
    const key = JSON.stringify([limit, query.cursor, query.promotionId, query.sku, query.status]);
    const read = present(await this.pages.fetch(key, { context: { ...query, limit } }));
    const page =
      read.items.length > query.limit ? toPage(read.items, query.limit, ({ sale }) => sale.id) : read;
    const now = this.clock.now();
    return mapPage(page, (stock) => saleView(stock, now));
  }

  private async readPage(sql: Sql, query: StorefrontQuery): Promise<Page<Stock>> {
    const page = await this.listings.page(sql, query);
    const stocks = indexBy(await this.sales.stocksOf(sql, page.items), ({ sale }) => sale.id);
    return mapPage(page, (id) => present(stocks.get(id)));
  }

  /** An id is only handed out after its commit, so one that is unknown stays unknown. */
  private async read(sql: Sql, ids: string[]): Promise<(Stock | 'unknown')[]> {
    const stocks = indexBy(await this.sales.stocksOf(sql, ids), ({ sale }) => sale.id);
    for (const id of ids) if (!stocks.has(id)) this.unknown.set(id, true);
    return ids.map((id) => stocks.get(id) ?? 'unknown');
  }
}
