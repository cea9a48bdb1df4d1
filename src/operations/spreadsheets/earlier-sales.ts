import { fromJsonText, groupBy, indexBy, type Mistake, present } from '../../platform';
import type { Field } from './columns';
import type { ImportedSale } from './imported-sale.entity';
import type { PlannedSale } from './plan';
import { remark, type Remark } from './remarks';
import { looseSku, type SaleRow } from './sale-imports.repository';
import { salePlanView, type SalePlanView } from './spreadsheets.view';

interface Objection extends Mistake {
  field: Field;
}

/** The fields that the first release's plans lack, with their defaults. A stored plan leaves such a default out. */
const LATER_FIELDS = new Map<string, unknown>([['paymentGraceSeconds', 0]]);

/** A plan is stored with a limit of `null` if its sale follows a promotion's. */
function planText({ stock }: PlannedSale, followsLimit: boolean): string {
  const fields = Object.entries({
    ...salePlanView(stock),
    ...(followsLimit && { perUserLimit: null }),
  }).filter(([name, value]) => value !== LATER_FIELDS.get(name));
  return JSON.stringify(Object.fromEntries(fields));
}

/** The ways in which an earlier import may have stored this plan. */
function planTexts(planned: PlannedSale): string[] {
  return (planned.dto.perUserLimit ? [false] : [false, true]).map((follows) => planText(planned, follows));
}

/** The stored sales of a sheet's products, which decide whether a planned sale would load stock twice. */
export class EarlierSales {
  private readonly byPlan: Map<string | null, SaleRow>;
  /** Those that the sheet does not repeat exactly. */
  private readonly othersBySku: Map<string, SaleRow[]>;

  constructor(
    rows: SaleRow[],
    planned: PlannedSale[],
    private readonly fileDigest: string,
  ) {
    const plans = new Set<string | null>(planned.flatMap(planTexts));
    this.byPlan = indexBy(rows, ({ plan }) => plan);
    this.othersBySku = groupBy(
      rows.filter(({ plan }) => !plans.has(plan)),
      ({ sku }) => looseSku(sku),
    );
  }

  /** The sale that was made from the very same plan, whatever has become of it. */
  saleOf(planned: PlannedSale): SaleRow | undefined {
    return planTexts(planned)
      .map((text) => this.byPlan.get(text))
      .find(Boolean);
  }

  /** Why a plan that is new may not be stored. */
  objectionsTo({ stock, dto }: PlannedSale, now: Date): Objection[] {
    const { sku, startsAt, endsAt } = stock.sale;
    // A sale that was closed before it sold anything has loaded no stock that counts.
    const others = (this.othersBySku.get(looseSku(sku)) ?? []).filter(
      ({ closedAt, held }) => !closedAt || held,
    );
    const twin = others.find(({ plan }) => fromJsonText(plan)?.startsAt === startsAt.toISOString());
    if (twin) return changesFrom(twin, salePlanView(stock), dto.perUserLimit ?? null);

    const sameFile = others.find(({ fileDigest }) => fileDigest === this.fileDigest);
    const overlapping = others.find(
      (sale) => !sale.closedAt && sale.startsAt < endsAt && startsAt < sale.endsAt,
    );
    if (sameFile) return [rivalry(sameFile, 'same_file_imported')];
    if (overlapping) return [rivalry(overlapping, 'overlaps_sale')];
    return endsAt <= now ? [{ field: 'endsAt', ...remark('already_over') }] : [];
  }

  recordOf(planned: PlannedSale): ImportedSale {
    const { id, sku, followsLimitAt } = planned.stock.sale;
    const plan = planText(planned, followsLimitAt !== null);
    return { saleId: id, looseSku: looseSku(sku), fileDigest: this.fileDigest, plan };
  }
}

function changesFrom({ id, plan }: SaleRow, now: SalePlanView, namedLimit: number | null): Objection[] {
  const then = {
    ...Object.fromEntries(LATER_FIELDS),
    ...present(fromJsonText<Record<string, unknown>>(plan)),
  };
  return Object.entries(then.perUserLimit === null ? { ...now, perUserLimit: namedLimit } : now)
    .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(then[name]))
    .map(([name]) =>
      name === 'releases'
        ? { field: 'quantity', ...remark('releases_changed_since_import', { saleId: id }) }
        : { field: name as Field, ...remark('changed_since_import', { saleId: id }) },
    );
}

function rivalry({ id }: SaleRow, reason: Remark): Objection {
  return { field: 'startsAt', ...remark(reason, { saleId: id }) };
}
