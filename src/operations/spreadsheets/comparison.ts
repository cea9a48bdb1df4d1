import { type Mistake, present } from '../../platform';
import type { Stock } from '../../seckill';
import { columnsFor } from './columns';
import type { EarlierSales } from './earlier-sales';
import type { Flaw } from './flaws';
import type { PlannedSale } from './plan';
import { remark } from './remarks';
import { SaleEdit, type Term } from './sale-edit';
import type { SaleRow } from './sale-imports.repository';
import { flawAt, type Sheet } from './sheet';
import type { ImportQuery } from './spreadsheets.dto';

/** What an import does about one of its sales. With no `stored` sale it creates one. */
export interface Step {
  planned: PlannedSale;
  stored?: SaleRow;
  edit?: SaleEdit;
  /** A sale that is closed, to be made again in the promotion. A sale's id places it beside its promotion, so it cannot join one. */
  replaces?: SaleRow;
}

/** Compares a sheet's sales with those that are stored. */
export class Comparison {
  readonly flaws: Flaw[] = [];
  readonly warnings: Flaw[] = [];
  readonly steps: Step[];
  private readonly changed: Map<PlannedSale, SaleRow>;

  constructor(
    private readonly sheet: Sheet,
    sales: PlannedSale[],
    private readonly earlier: EarlierSales,
    /** By id, those that the sheet may change. */
    private readonly stocks: Map<string, Stock>,
    private readonly query: ImportQuery,
    private readonly now: Date,
  ) {
    this.changed = earlier.changedSales(query.edit);
    this.steps = sales.map((planned) => this.stepFor(planned));
    this.checkAdditions();
  }

  private stepFor(planned: PlannedSale): Step {
    const changed = this.changed.get(planned);
    const stored = changed ?? this.earlier.saleOf(planned);
    if (!stored) {
      this.report(planned, this.earlier.objectionsTo(planned, this.now));
      return { planned };
    }
    if (this.query.promotion && !stored.promotionId) return this.replace(planned, stored);
    return changed ? this.edit(planned, changed) : { planned, stored };
  }

  private edit(planned: PlannedSale, stored: SaleRow): Step {
    const edit = new SaleEdit(stored, planned, present(this.stocks.get(stored.id)));
    const values = { saleId: stored.id };
    const objections = edit.objections(this.now);
    const dropped = this.droppedColumnsOf(edit);
    if (objections.length > 0) this.report(planned, objections);
    else if (dropped.length > 0) this.flaws.push(...dropped);
    else if (!this.query.edit)
      this.report(
        planned,
        edit.changed.map((term) => [
          term,
          remark(term === 'releases' ? 'releases_changed_since_import' : 'changed_since_import', values),
        ]),
      );
    return { planned, stored, edit };
  }

  private replace(planned: PlannedSale, replaces: SaleRow): Step {
    const stock = present(this.stocks.get(replaces.id));
    const { sale, opensAt } = stock;
    this.flaws.push(...this.droppedColumnsOf(new SaleEdit(replaces, planned, stock)));
    const values = { saleId: sale.id };
    if (!this.query.edit) this.report(planned, [['sku', remark('imported_apart', values)]]);
    else if (opensAt <= this.now || sale.taken + sale.ticketCount > 0)
      this.report(planned, [['sku', remark('opened_apart', values)]]);
    else if (sale.editedAt)
      this.warnings.push(this.flawOf(planned, 'sku', remark('replaces_edited_sale', values)));
    return { planned, replaces };
  }

  /** Otherwise a sheet without its `group` column would open the sale to everyone. A limit can follow from the price. */
  private droppedColumnsOf({ row, planned, changed, changesTimedRelease }: SaleEdit): Flaw[] {
    const fields = changed
      .filter((term) => !this.columnOf(term) && term !== 'perUserLimit')
      .map((term) => present(columnsFor(term)[0]));
    if (changesTimedRelease && !this.sheet.columns.has('releaseAt')) fields.push('releaseAt');
    const mistake = remark('column_dropped', { saleId: row.id });
    return fields.map((field) => flawAt(this.sheet, planned.firstRow, field, mistake));
  }

  /** A sheet makes a promotion, but cannot add to one. */
  private checkAdditions(): void {
    const promotionId = this.steps.find(({ stored }) => stored?.promotionId)?.stored?.promotionId;
    if (!promotionId) return;
    const { promotion } = this.query;
    const mistake = remark(promotion ? 'not_in_promotion' : 'made_outside_promotion', { promotionId });
    for (const { planned, stored } of this.steps)
      if (promotion ? stored?.promotionId !== promotionId : !stored)
        (promotion ? this.flaws : this.warnings).push(this.flawOf(planned, 'sku', mistake));
  }

  private report(planned: PlannedSale, objections: [Term, Mistake][]): void {
    this.flaws.push(...objections.map(([term, mistake]) => this.flawOf(planned, term, mistake)));
  }

  private flawOf({ firstRow }: PlannedSale, term: Term, mistake: Mistake): Flaw {
    return flawAt(this.sheet, firstRow, this.columnOf(term) ?? present(columnsFor(term)[0]), mistake);
  }

  private columnOf(term: Term) {
    return columnsFor(term).find((field) => this.sheet.columns.has(field));
  }
}
