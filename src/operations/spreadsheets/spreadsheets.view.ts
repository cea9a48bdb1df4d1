import { ApiProperty } from '@nestjs/swagger';
import { type Sale, type Stock, termsView } from '../../seckill';
import type { PlannedSale } from './plan';
import { REMARKS } from './remarks';

export class PlannedReleaseView {
  quantity!: number;
  at!: Date;
}

/** All that a sheet says of a sale, in a form that does not depend on how the sheet was written. */
export class SalePlanView {
  sku!: string;
  title!: string;
  /** In minor units. */
  price!: number;
  listPrice!: number | null;
  imageUrl!: string | null;
  startsAt!: Date;
  endsAt!: Date;
  visibleAt!: Date | null;
  perUserLimit!: number;
  paymentWindowSeconds!: number;
  paymentGraceSeconds!: number;
  strategy!: 'redis' | 'database';
  challenge!: boolean;
  releases!: PlannedReleaseView[];
}

export class ImportedSaleView extends SalePlanView {
  /** Null for a sale that a dry run would create. */
  id!: string | null;
  /** `unchanged` if an earlier import made it. */
  outcome!: 'created' | 'unchanged';
  /** Its rows in the sheet. */
  rows!: number[];
}

export class SheetWarningView {
  row!: number | null;
  /** Its header, unless the warning is about a whole row. */
  column!: string | null;
  field!: string;
  /** The errors of a sheet have these codes too. */
  @ApiProperty({ type: String, enum: Object.keys(REMARKS) })
  code!: string;
  /** What the message names, such as `cell` or the `other` row. */
  @ApiProperty({ type: 'object', additionalProperties: { oneOf: [{ type: 'string' }, { type: 'integer' }] } })
  values!: Record<string, string | number>;
  message!: string;
}

export class ImportView {
  dryRun!: boolean;
  /** If a promotion was asked for. Null for one that a dry run would create. */
  promotionId!: string | null;
  /** The currency that prices were read in. */
  currency!: string;
  /** How many sales were created, or would be. */
  created!: number;
  /** How many had been imported before. */
  unchanged!: number;
  /** The headers that name nothing that Qiang knows. */
  ignoredColumns!: string[];
  /** What is allowed, and yet may not be what was meant. */
  warnings!: SheetWarningView[];
  sales!: ImportedSaleView[];
}

/** Its JSON is stored and compared as text, so a new field needs a place among the `LATER_FIELDS` of `earlier-sales.ts`. */
export function salePlanView(stock: Stock): SalePlanView {
  return {
    ...termsView(stock.sale),
    releases: stock.releases
      .map((release) => ({ quantity: release.quantity, at: stock.timeOf(release) }))
      .sort((a, b) => a.at.getTime() - b.at.getTime()),
  };
}

export function importedSaleView(
  { stock, dto, rows }: PlannedSale,
  earlier: Pick<Sale, 'id' | 'perUserLimit'> | undefined,
  dryRun: boolean,
): ImportedSaleView {
  const id = earlier?.id ?? (dryRun ? null : stock.sale.id);
  const perUserLimit = dto.perUserLimit ?? (earlier ?? stock.sale).perUserLimit;
  return { id, outcome: earlier ? 'unchanged' : 'created', rows, ...salePlanView(stock), perUserLimit };
}
