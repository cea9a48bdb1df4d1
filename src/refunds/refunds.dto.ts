import { is, Optional, PeriodQuery, Required } from '../platform';
import { REFUND_STATUSES, type RefundStatus } from './refund.entity';

export class RefundDto {
  /** By default all that is left of the payment. */
  @Optional(is.money)
  amount?: number | null;

  /** How many of the order's units go back on sale. None by default. */
  @Optional(is.integer(0, 1e9))
  restockQuantity?: number | null;

  @Optional(is.text(500, 0))
  note?: string | null;
}

export class CompleteRefundDto {
  /** The provider's name for the money going back. */
  @Required(is.text(255))
  reference!: string;
}

export class FailRefundDto {
  /** Why the provider refused. */
  @Required(is.text(500))
  note!: string;
}

export class RefundsQuery extends PeriodQuery {
  @Optional(is.oneOf(REFUND_STATUSES))
  status?: RefundStatus;

  @Optional(is.id)
  orderId?: string;

  @Optional(is.id)
  packetId?: string;
}
