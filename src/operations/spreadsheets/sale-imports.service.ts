import { Inject, Injectable } from '@nestjs/common';
import { createHash } from 'node:crypto';
import {
  Answer,
  Clock,
  Currency,
  Database,
  invalid,
  Refusal,
  type Result,
  type Settings,
  SETTINGS,
  type Tx,
  zoneNamed,
} from '../../platform';
import { type PromotionPlan, PromotionsService } from '../../promotions';
import { SalesService } from '../../seckill';
import { EarlierSales } from './earlier-sales';
import { refuseSheet } from './flaws';
import { type PlannedSale, Planner } from './plan';
import { remark } from './remarks';
import { SaleImportsRepository } from './sale-imports.repository';
import { flawAt, readSheet } from './sheet';
import { promotionOf } from './sheet-promotion';
import type { ImportQuery } from './spreadsheets.dto';
import { importedSaleView, type ImportView } from './spreadsheets.view';
import { warningsOf } from './warnings';

const TIMEOUT_MS = 60_000;

@Injectable()
export class SaleImportsService {
  private readonly currency: Currency;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly imports: SaleImportsRepository,
    private readonly sales: SalesService,
    private readonly promotions: PromotionsService,
  ) {
    this.currency = new Currency(settings.currency);
  }

  /** Stores all the new sales of a sheet, or none. */
  async load(file: Buffer, query: ImportQuery): Promise<Result<Answer<ImportView>>> {
    const { dryRun, timeZone, dateOrder, encoding, allowFree, promotion: title, perUserLimit } = query;
    if (perUserLimit && !title)
      return invalid('promotion', 'required', 'must be given with a limit over the promotion');
    const sheet = await readSheet(file, encoding);
    if (sheet instanceof Refusal) return sheet;
    const stated = { zone: timeZone ? zoneNamed(timeZone) : undefined, dateOrder, allowFree };
    const plan = await new Planner(sheet, this.currency, stated, this.clock.now()).plan();
    const warnings = warningsOf(sheet, plan.sales, (stock) =>
      this.sales
        .warningsOf(stock)
        .map(({ code, provider, minimum }) =>
          remark(code, { provider, minimum: this.currency.toMajorUnits(minimum) }),
        ),
    );
    const fileDigest = createHash('sha256').update(file).digest('hex');

    return this.database.transaction(async (tx) => {
      if (!dryRun) await this.imports.takeTurn(tx);
      await this.database.outwaitCommits();
      const skus = plan.sales.map(({ stock }) => stock.sale.sku);
      const earlier = new EarlierSales(await this.imports.salesOf(tx, skus), plan.sales, fileDigest);
      const fresh = plan.sales.filter((sale) => !earlier.saleOf(sale));
      const conflicts = fresh.flatMap((sale) =>
        earlier
          .objectionsTo(sale, tx.now)
          .map(({ field, ...mistake }) => flawAt(sheet, sale.firstRow, field, mistake)),
      );
      if (plan.flaws.length + conflicts.length > 0) return refuseSheet([...plan.flaws, ...conflicts]);
      const promotion = title
        ? promotionOf(sheet, plan.sales, earlier, { title, perUserLimit }, tx.now)
        : undefined;
      if (promotion instanceof Refusal) return promotion;
      if (!dryRun) this.store(tx, fresh, earlier, promotion?.promotionPlan);

      return new Answer(dryRun || fresh.length === 0 ? 200 : 201, {
        dryRun,
        promotionId: dryRun && promotion?.promotionPlan ? null : (promotion?.id ?? null),
        currency: this.currency.code,
        created: fresh.length,
        unchanged: plan.sales.length - fresh.length,
        ignoredColumns: sheet.ignoredColumns,
        warnings,
        sales: plan.sales.map((sale) => importedSaleView(sale, earlier.saleOf(sale), dryRun)),
      });
    }, TIMEOUT_MS);
  }

  private store(tx: Tx, fresh: PlannedSale[], earlier: EarlierSales, promotionPlan?: PromotionPlan): void {
    const [stocks, records] = [fresh.map(({ stock }) => stock), fresh.map((sale) => earlier.recordOf(sale))];
    if (promotionPlan) this.promotions.add(tx, promotionPlan);
    else this.sales.add(tx, stocks);
    this.imports.queueInsert(tx, records);
  }
}
