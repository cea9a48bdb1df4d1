import { ApiProperty } from '@nestjs/swagger';
import { audienceView, EarlyAccessView, type Stock, termsView } from '../../seckill';
import { REMARKS } from './remarks';

export class PlannedReleaseView {
  quantity!: number;
  at!: Date;
}

export class PlannedRaffleView {
  closesAt!: Date;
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
  group!: string | null;
  earlyAccess!: EarlyAccessView | null;
  raffle!: PlannedRaffleView | null;
  waitingList!: boolean;
  releases!: PlannedReleaseView[];
}

export class ImportedSaleView extends SalePlanView {
  /** Null for a sale that a dry run would create. */
  id!: string | null;
  /** `unchanged` if an earlier import made it so. `refused` if the sale's rules refused its edit, and a warning says why. */
  outcome!: 'created' | 'unchanged' | 'edited' | 'refused';
  /** The fields that an edit changes, from their values in `before` to those here. */
  changed!: string[];
  /** The sale before its edit. */
  before!: SalePlanView | null;
  /** The sale that is closed, so that this one can take its place in the promotion. */
  replaces!: string | null;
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
  /** How many were edited, or would be. */
  edited!: number;
  /** How many refused their edit. */
  refused!: number;
  /** The headers that name nothing that Qiang knows. */
  ignoredColumns!: string[];
  /** What is allowed, and yet may not be what was meant. */
  warnings!: SheetWarningView[];
  sales!: ImportedSaleView[];
}

/** Its JSON is stored and compared as text, so a new field needs a place among the `LATER_FIELDS` of `stored-plan.ts`. */
export function salePlanView(stock: Stock): SalePlanView {
  const { raffleClosesAt, waitingListAt } = stock.sale;
  const { group, earlyAccess } = audienceView(stock.sale);
  return {
    ...termsView(stock.sale),
    group,
    earlyAccess,
    raffle: raffleClosesAt && { closesAt: raffleClosesAt },
    waitingList: waitingListAt !== null,
    releases: stock.releases
      .map((release) => ({ quantity: release.quantity, at: stock.timeOf(release) }))
      .sort((a, b) => a.at.getTime() - b.at.getTime()),
  };
}
