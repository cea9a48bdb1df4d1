import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { byId, Clock, Database, present, refuse, type Result, type Sql } from '../platform';
import { FRESH_MS, SalesRepository, saleView, type Stock } from '../seckill';
import type { Promotion } from './promotion.entity';
import { MAX_SALES } from './promotions.dto';
import { PromotionsRepository } from './promotions.repository';
import { promotionView, type PromotionView } from './promotions.view';
import { isRemoved } from './slots';

interface Showing {
  promotion: Promotion;
  stocks: Stock[];
}

/** The public view of promotions. Rows are cached as a sale's are. */
@Injectable()
export class ShopWindowService {
  private readonly readOne = this.database.batchedRead((sql, ids: string[]) => this.read(sql, ids));
  private readonly showings = new LRUCache<string, Showing | 'unknown'>({
    max: 5_000,
    maxSize: 10 * MAX_SALES,
    sizeCalculation: (showing) => (showing === 'unknown' ? 1 : showing.stocks.length),
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (id) => this.readOne(id),
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly promotions: PromotionsRepository,
    private readonly sales: SalesRepository,
  ) {}

  /** A promotion with no visible sale is not found. */
  async find(id: string): Promise<Result<PromotionView>> {
    const showing = this.showings.get(id) ?? present(await this.showings.fetch(id));
    if (showing === 'unknown') return refuse('not_found');
    const now = this.clock.now();
    const visible = showing.stocks.filter(
      (stock) => stock.isVisible(now.getTime()) && !isRemoved(showing.promotion, stock.sale),
    );
    if (visible.length === 0) return refuse('not_found');
    const sales = visible.map((stock) => saleView(stock, now));
    return promotionView(showing.promotion, visible, sales, now);
  }

  private async read(sql: Sql, ids: string[]): Promise<(Showing | 'unknown')[]> {
    const promotions = byId(await this.promotions.findAll(sql, ids));
    return Promise.all(
      ids.map(async (id) => {
        const promotion = promotions.get(id);
        return promotion ? { promotion, stocks: await this.sales.stocksOfPromotion(sql, id) } : 'unknown';
      }),
    );
  }
}
