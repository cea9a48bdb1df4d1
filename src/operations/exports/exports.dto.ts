import { is, Optional } from '../../platform';

export class ExportQuery {
  /** Only what was created at this time or later. */
  @Optional(is.time)
  from?: Date;

  /** Only what was created before this time. */
  @Optional(is.time)
  to?: Date;

  /** Only what belongs to this sale's orders. */
  @Optional(is.id)
  saleId?: string;

  /** Only what belongs to the orders of this promotion's sales. */
  @Optional(is.id)
  promotionId?: string;

  /** Of the times in the file. A header such as `createdAtUtc` is then `createdAt (Asia/Shanghai)`. */
  @Optional(is.timeZone)
  timeZone?: string;
}
