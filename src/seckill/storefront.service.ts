import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { IsNull, LessThanOrEqual, Or } from 'typeorm';
import { UserLane } from '../access';
import {
  Batcher,
  Clock,
  Database,
  indexBy,
  mapPage,
  newestFirst,
  type Page,
  type PageQuery,
  present,
  refuse,
  type Result,
} from '../platform';
import { Sale } from './sale.entities';
import { saleView, type SaleView } from './sales.view';
import { Stock } from './stock';

/** Leaves the rest of the promised second to the read itself. */
const FRESH_MS = 500;

/**
 * The public view of sales. Rows are cached and the view is computed from them for each request, so a
 * start or a release shows on its millisecond. A crowd that misses together shares one read.
 */
@Injectable()
export class StorefrontService {
  private readonly reads = new Batcher((ids: string[]) => this.read(ids), { lanes: 2, size: 500 });
  private readonly unknown = new LRUCache<string, true>({ max: 50_000 });
  /** `ignoreFetchAbort` does not cover `undefined`: a fetch of it that was evicted meanwhile would reject. */
  private readonly sales = new LRUCache<string, Stock | 'unknown'>({
    max: 5_000,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (id) => this.reads.add(id),
  });
  private readonly pages = new LRUCache<string, Page<Stock>, PageQuery>({
    max: 50,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => this.lane.run(() => this.readPage(context)),
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly lane: UserLane,
  ) {}

  async find(id: string): Promise<Result<SaleView>> {
    const stock = this.unknown.has(id) ? 'unknown' : present(await this.sales.fetch(id));
    const now = this.clock.now();
    return stock !== 'unknown' && stock.isVisible(now.getTime()) ? saleView(stock, now) : refuse('not_found');
  }

  async list(query: PageQuery): Promise<Page<SaleView>> {
    const page = present(await this.pages.fetch(`${query.limit}:${query.cursor}`, { context: query }));
    const now = this.clock.now();
    return mapPage(page, (stock) => saleView(stock, now));
  }

  /** An id is only handed out after its commit, so one that is unknown stays unknown. */
  private async read(ids: string[]): Promise<(Stock | 'unknown')[]> {
    const stocks = indexBy(await this.database.session((sql) => Stock.read(sql, ids)), ({ sale }) => sale.id);
    for (const id of ids) if (!stocks.has(id)) this.unknown.set(id, true);
    return ids.map((id) => stocks.get(id) ?? 'unknown');
  }

  private readPage(query: PageQuery): Promise<Page<Stock>> {
    return this.database.session(async (sql) => {
      const page = await newestFirst(sql, Sale, { visibleAt: Or(IsNull(), LessThanOrEqual(sql.now)) }, query);
      return { ...page, items: await Stock.of(sql, page.items) };
    });
  }
}
