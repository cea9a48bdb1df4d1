import { ApiProperty } from '@nestjs/swagger';

export class TotalsView {
  /** Orders, whatever became of them. The next four add up to it. */
  ordered!: number;
  /** Also those that were refunded since, and free ones. */
  paid!: number;
  expired!: number;
  cancelled!: number;
  awaitingPayment!: number;
  /** The totals of the paid orders, before refunds. */
  revenue!: number;
  /** What of `revenue` was refunded, whether or not it has reached the buyers. */
  refunded!: number;
  /** What of `refunded` has not. */
  owed!: number;
}

/** Late, duplicate and wrong payments. They are refunded in full, and are no part of `revenue`, `refunded` or `owed`. */
export class UnappliedView {
  received!: number;
  owed!: number;
}

export class TimeToPayView {
  median!: number;
  p90!: number;
}

export class OrdersPointView {
  /** The start of the step. */
  at!: Date;
  ordered!: number;
  paid!: number;
}

export class SaleReportView extends TotalsView {
  unapplied!: UnappliedView;
  /** When its last release first sold out. Units may have come back since. */
  soldOutAt!: Date | null;
  /** From its opening. A promotion's is that of its slowest sale. */
  msToSellOut!: number | null;
  /** From an order to its payment, in whole seconds. */
  secondsToPay!: TimeToPayView | null;
  /** Of purchases and tickets, by code. It may be a little too low, and is never too high. */
  @ApiProperty({ type: 'object', additionalProperties: { type: 'integer' } })
  refusals!: Record<string, number>;
  stepSeconds!: number;
  /** From the first order to the last order or payment, in about 120 steps at most. */
  series!: OrdersPointView[];
}

export class SaleTotalsView extends TotalsView {
  saleId!: string;
  sku!: string;
  startsAt!: Date;
  soldOutAt!: Date | null;
}

export class PromotionReportView extends SaleReportView {
  sales!: SaleTotalsView[];
}
