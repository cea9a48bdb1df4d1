import { Inject, Injectable } from '@nestjs/common';
import { createHash } from 'node:crypto';
import {
  Answer,
  chunks,
  Clock,
  Currency,
  Database,
  indexBy,
  invalid,
  PROBLEMS,
  Refusal,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
  type Tx,
  zoneNamed,
} from '../../platform';
import { PromotionsService } from '../../promotions';
import { Drand, SalesRepository, SalesService, type Stock } from '../../seckill';
import type { Chain } from '../../verifier';
import { Comparison } from './comparison';
import { EarlierSales, stillCounts } from './earlier-sales';
import { firstByRow, type Flaw, flawInRow, refuseSheet } from './flaws';
import { importedSaleView } from './imported-sale-view';
import { type Plan, Planner } from './plan';
import { remark } from './remarks';
import { SaleEditsService } from './sale-edits.service';
import { SaleImportsRepository } from './sale-imports.repository';
import { readSheet, type Sheet } from './sheet';
import { promotionOf, type SheetPromotion } from './sheet-promotion';
import type { ImportQuery } from './spreadsheets.dto';
import type { ImportView } from './spreadsheets.view';
import { warningsOf } from './warnings';

const TIMEOUT_MS = 60_000;
const SALES_PER_QUERY = 1_000;

/** A file that has been read, and what was asked of it. */
interface Upload {
  sheet: Sheet;
  plan: Plan;
  fileDigest: string;
  query: ImportQuery;
}

interface Checked {
  earlier: EarlierSales;
  comparison: Comparison;
  promotion?: SheetPromotion;
}

@Injectable()
export class SaleImportsService {
  private readonly currency: Currency;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly imports: SaleImportsRepository,
    private readonly stocks: SalesRepository,
    private readonly sales: SalesService,
    private readonly promotions: PromotionsService,
    private readonly edits: SaleEditsService,
    private readonly drand: Drand,
  ) {
    this.currency = new Currency(settings.currency);
  }

  /** Stores all the new sales of a sheet, or none. Then it edits those that have changed, if that was asked for. */
  async load(file: Buffer, query: ImportQuery): Promise<Result<Answer<ImportView>>> {
    const upload = await this.read(file, query);
    if (upload instanceof Refusal) return upload;
    const preview = await this.database.transaction((tx) => this.check(tx, upload), TIMEOUT_MS);
    if (preview instanceof Refusal) return preview;
    const { steps } = preview.comparison;
    const chain = await this.drand.chainFor(
      steps.flatMap(({ stored, planned }) => (stored ? [] : planned.dto)),
    );
    if (chain instanceof Refusal) return chain;
    if (query.dryRun) return new Answer(200, this.viewOf(upload, preview, preview));

    await this.edits.close(steps.flatMap(({ replaces }) => replaces?.id ?? []));
    const done = await this.database.transaction((tx) => this.create(tx, upload, chain), TIMEOUT_MS);
    if (done instanceof Refusal) return done;
    const edits = query.edit ? done.comparison.steps.flatMap(({ edit }) => edit ?? []) : [];
    const view = this.viewOf(upload, preview, done, await this.edits.apply(edits, upload.fileDigest));
    return new Answer(view.created > 0 ? 201 : 200, view);
  }

  private async read(file: Buffer, query: ImportQuery): Promise<Result<Upload>> {
    const { timeZone, dateOrder, encoding, allowFree } = query;
    if (query.perUserLimit && !query.promotion)
      return invalid('promotion', 'required', 'must be given with a limit over the promotion');
    const sheet = await readSheet(file, encoding);
    if (sheet instanceof Refusal) return sheet;
    const stated = { zone: timeZone ? zoneNamed(timeZone) : undefined, dateOrder, allowFree };
    const plan = await new Planner(sheet, this.currency, stated, this.clock.now()).plan();
    return { sheet, plan, fileDigest: createHash('sha256').update(file).digest('hex'), query };
  }

  private async check(tx: Tx, { sheet, plan, fileDigest, query }: Upload): Promise<Result<Checked>> {
    const { promotion: title, perUserLimit } = query;
    await this.database.outwaitCommits();
    const skus = plan.sales.map(({ stock }) => stock.sale.sku);
    // Closing a sale that was imported by itself makes way for one in a promotion.
    const rows = (await this.imports.salesOf(tx, skus)).filter(
      (row) => !title || row.promotionId || stillCounts(row),
    );
    const earlier = new EarlierSales(rows, plan.sales, fileDigest);
    const apart = title ? rows.filter(({ promotionId }) => !promotionId) : [];
    const ids = [...earlier.changedSales(query.edit).values(), ...apart].map(({ id }) => id);
    const comparison = new Comparison(
      sheet,
      plan.sales,
      earlier,
      await this.stocksOf(tx, ids),
      query,
      tx.now,
    );
    const flaws = [...plan.flaws, ...comparison.flaws];
    if (flaws.length > 0) return refuseSheet(flaws);
    const promotion = title
      ? promotionOf(sheet, comparison.steps, { title, perUserLimit }, tx.now)
      : undefined;
    return promotion instanceof Refusal ? promotion : { earlier, comparison, promotion };
  }

  private async create(tx: Tx, upload: Upload, chain: Chain | undefined): Promise<Result<Checked>> {
    await this.imports.takeTurn(tx);
    const checked = await this.check(tx, upload);
    if (checked instanceof Refusal) return checked;
    const { earlier, comparison, promotion } = checked;
    if (comparison.steps.some(({ replaces }) => replaces))
      return refuse('try_again', 'Another import has made some of these sales meanwhile.');
    const fresh = comparison.steps.flatMap(({ stored, planned }) => (stored ? [] : planned));
    const [stocks, records] = [fresh.map(({ stock }) => stock), fresh.map((sale) => earlier.recordOf(sale))];
    if (promotion?.promotionPlan) this.promotions.add(tx, promotion.promotionPlan, chain);
    else this.sales.add(tx, stocks, chain);
    this.imports.queueInsert(tx, records);
    return checked;
  }

  private async stocksOf(tx: Tx, ids: string[]): Promise<Map<string, Stock>> {
    const stocks: Stock[] = [];
    for (const some of chunks(ids, SALES_PER_QUERY)) stocks.push(...(await this.stocks.stocksOf(tx, some)));
    return indexBy(stocks, ({ sale }) => sale.id);
  }

  /** Only the preview knows which sales were replaced, since they are closed afterwards. */
  private viewOf(
    upload: Upload,
    preview: Checked,
    done: Checked,
    refusals = new Map<string, Refusal>(),
  ): ImportView {
    const { dryRun } = upload.query;
    const { promotion, comparison } = done;
    const sales = comparison.steps.map((step, index) =>
      importedSaleView(
        { ...step, replaces: preview.comparison.steps[index]?.replaces },
        dryRun,
        refusals.has(step.stored?.id ?? ''),
      ),
    );
    const refused = comparison.steps.flatMap(({ stored, planned }) => {
      const refusal = stored && refusals.get(stored.id);
      return refusal
        ? flawInRow(planned.firstRow, remark('edit_refused', { reason: reasonOf(refusal) }))
        : [];
    });
    const countOf = (outcome: string) => sales.filter((sale) => sale.outcome === outcome).length;
    return {
      dryRun,
      promotionId: dryRun && promotion?.promotionPlan ? null : (promotion?.id ?? null),
      currency: this.currency.code,
      created: countOf('created'),
      unchanged: countOf('unchanged'),
      edited: countOf('edited'),
      refused: countOf('refused'),
      ignoredColumns: upload.sheet.ignoredColumns,
      warnings: firstByRow([...refused, ...preview.comparison.warnings, ...this.warningsOf(upload)]),
      sales,
    };
  }

  private warningsOf({ sheet, plan }: Upload): Flaw[] {
    return warningsOf(sheet, plan.sales, (stock) =>
      this.sales
        .warningsOf(stock)
        .map(({ code, provider, minimum }) =>
          remark(code, { provider, minimum: this.currency.toMajorUnits(minimum) }),
        ),
    );
  }
}

function reasonOf({ code, fields: { detail, errors } }: Refusal): string {
  return detail ?? errors?.map(({ field, message }) => `${field} ${message}`).join('; ') ?? PROBLEMS[code][1];
}
