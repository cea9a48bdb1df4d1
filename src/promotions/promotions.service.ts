import { Injectable } from '@nestjs/common';
import {
  type Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  idsOf,
  mapPage,
  type Page,
  type PeriodQuery,
  present,
  Refusal,
  refuse,
  type Result,
  type Sql,
  type Tx,
} from '../platform';
import { Drand, QuotasRepository, SalesRepository, SalesService, type Stock } from '../seckill';
import type { Chain } from '../verifier';
import { PromotionPlan } from './promotion-plan';
import type { Promotion } from './promotion.entity';
import type { CreatePromotionDto } from './promotions.dto';
import { PromotionsRepository } from './promotions.repository';
import {
  type AdminPromotionView,
  type PromotionSummaryView,
  promotionView,
  summaryView,
} from './promotions.view';
import { isRemoved } from './slots';

const READ_TIMEOUT_MS = 5_000;

/** Creates promotions, and shows them to operators. */
@Injectable()
export class PromotionsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly promotions: PromotionsRepository,
    private readonly quotas: QuotasRepository,
    private readonly sales: SalesRepository,
    private readonly salesService: SalesService,
    private readonly drand: Drand,
  ) {}

  async create(key: IdempotencyKey, dto: CreatePromotionDto): Promise<Result<Answer<AdminPromotionView>>> {
    const chain = await this.drand.chainFor(dto.sales);
    return this.idempotency.once(key, {
      create: (tx, id) => {
        const plan = PromotionPlan.create(id, dto, tx.now);
        if (plan instanceof Refusal) return plan;
        if (chain instanceof Refusal) return chain;
        this.add(tx, plan, chain);
        return this.viewOf(tx, plan.promotion, plan.stocks);
      },
      find: async (_sql, id) => present(await this.show(id)),
    });
  }

  /** Stores a promotion that `PromotionPlan.create` made, and opens its gates after the commit. */
  add(tx: Tx, { promotion, quotas, stocks }: PromotionPlan, chain?: Chain): void {
    this.promotions.queueInsert(tx, [promotion]);
    this.quotas.queueInsert(tx, quotas);
    this.salesService.add(tx, stocks, chain);
  }

  async find(id: string): Promise<Result<AdminPromotionView>> {
    return (await this.show(id)) ?? refuse('not_found');
  }

  list(query: PeriodQuery): Promise<Page<PromotionSummaryView>> {
    return this.database.session(async (sql) => {
      const page = await this.promotions.page(sql, {}, query);
      const spans = await this.promotions.spansOf(sql, idsOf(page.items));
      return mapPage(page, (promotion) => summaryView(promotion, present(spans.get(promotion.id)), sql.now));
    });
  }

  show(id: string): Promise<AdminPromotionView | undefined> {
    return this.database.snapshot(async (sql) => {
      const promotion = await this.promotions.find(sql, id);
      if (!promotion) return undefined;
      const stocks = await this.sales.stocksOfPromotion(sql, id);
      return this.viewOf(
        sql,
        promotion,
        stocks.filter(({ sale }) => !isRemoved(promotion, sale)),
      );
    }, READ_TIMEOUT_MS);
  }

  private async viewOf(sql: Sql, promotion: Promotion, stocks: Stock[]): Promise<AdminPromotionView> {
    return promotionView(promotion, stocks, await this.salesService.viewsOf(sql, stocks), sql.now);
  }
}
