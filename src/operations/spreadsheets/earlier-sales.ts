import { groupBy, type Mistake, present, sortedBy } from '../../platform';
import type { ImportedSale } from './imported-sale.entity';
import type { PlannedSale } from './plan';
import { remark } from './remarks';
import type { Term } from './sale-edit';
import { looseSku, type SaleRow } from './sale-imports.repository';
import { planText, planTexts, readPlan } from './stored-plan';

/** A sale that was closed before it sold anything has loaded no stock that counts. */
export const stillCounts = ({ closedAt, held }: SaleRow) => !closedAt || held > 0;

const overlaps = (row: SaleRow, { stock: { sale } }: PlannedSale) =>
  !row.closedAt && row.startsAt < sale.endsAt && sale.startsAt < row.endsAt;

/** The stored sales of a sheet's products, which decide whether a planned sale would load stock twice. */
export class EarlierSales {
  private readonly repeated: Map<PlannedSale, SaleRow | undefined>;
  /** Those that the sheet does not repeat exactly. */
  private readonly othersBySku: Map<string, SaleRow[]>;

  constructor(
    rows: SaleRow[],
    private readonly planned: PlannedSale[],
    private readonly fileDigest: string,
  ) {
    const texts = planned.map(planTexts);
    const plans = new Set<string | null>(texts.flat());
    const byPlan = groupBy(rows, ({ plan }) => plan);
    // A sale that was replaced has the same plan as its successor, whose id is later.
    const repeatOf = (index: number) =>
      sortedBy(
        present(texts[index]).flatMap((text) => byPlan.get(text) ?? []),
        ({ id }) => id,
      ).at(-1);
    this.repeated = new Map(planned.map((each, index) => [each, repeatOf(index)]));
    this.othersBySku = groupBy(
      rows.filter((row) => !plans.has(row.plan) && stillCounts(row)),
      ({ sku }) => looseSku(sku),
    );
  }

  /** The sale that was made from the very same plan, whatever has become of it. */
  saleOf(planned: PlannedSale): SaleRow | undefined {
    return this.repeated.get(planned);
  }

  /** The sales whose rows have changed since: by sku and start, or, for an edit, as the only one that overlaps. */
  changedSales(mayEdit: boolean): Map<PlannedSale, SaleRow> {
    const found = new Map<PlannedSale, SaleRow>();
    const unknown = this.planned.filter((planned) => !this.saleOf(planned));
    for (const planned of this.planned) {
      const repeated = this.saleOf(planned);
      // A row may have gone back to the plan of a closed sale, whose successor is then the one to edit.
      if (repeated && (stillCounts(repeated) || !mayEdit)) continue;
      const startsAt = planned.stock.sale.startsAt.toISOString();
      const twin = this.othersOf(planned).find(({ plan }) => plan && readPlan(plan).startsAt === startsAt);
      if (twin) found.set(planned, twin);
    }
    const taken = new Set(found.values());
    for (const planned of mayEdit ? unknown.filter((each) => !found.has(each)) : []) {
      const [row, another] = this.othersOf(planned).filter(
        (each) => overlaps(each, planned) && !taken.has(each),
      );
      if (!row?.plan || another || row.fileDigest === this.fileDigest) continue;
      found.set(planned, row);
      taken.add(row);
    }
    return found;
  }

  /** Why a plan that is new may not be stored. */
  objectionsTo(planned: PlannedSale, now: Date): [Term, Mistake][] {
    const { endsAt, raffleClosesAt } = planned.stock.sale;
    const others = this.othersOf(planned);
    const sameFile = others.find(({ fileDigest }) => fileDigest === this.fileDigest);
    const overlapping = others.find((row) => overlaps(row, planned));
    if (sameFile) return [['startsAt', remark('same_file_imported', { saleId: sameFile.id })]];
    if (overlapping) return [['startsAt', remark('overlaps_sale', { saleId: overlapping.id })]];
    if (endsAt <= now) return [['endsAt', remark('already_over')]];
    return raffleClosesAt && raffleClosesAt <= now ? [['raffle', remark('already_over')]] : [];
  }

  recordOf(planned: PlannedSale): ImportedSale {
    const { id, sku, followsLimitAt } = planned.stock.sale;
    const plan = planText(planned, followsLimitAt !== null);
    return { saleId: id, looseSku: looseSku(sku), fileDigest: this.fileDigest, plan };
  }

  private othersOf({ stock }: PlannedSale): SaleRow[] {
    return this.othersBySku.get(looseSku(stock.sale.sku)) ?? [];
  }
}
