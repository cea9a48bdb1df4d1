import { is, Nullable, Optional, PeriodQuery, Required } from '../platform';
import { REFUND_STATUSES, type RefundStatus } from './refund.entity';

export class RefundDto {
  /** By default all that is left of the payment. It is required if `restockQuantity` is only some of the order's units. */
  @Optional(is.money)
  amount?: number;

  /** How many of the order's units go back on sale. None by default. */
  @Optional(is.integer(0, 1e9))
  restockQuantity?: number;

  @Nullable(is.text(500, 0))
  note?: string | null;
}

export class CompleteRefundDto {
  /** The provider's name for the money going back. */
  @Required(is.text(255))
  reference!: string;

  @Nullable(is.text(500))
  note?: string | null;
}

export class FailRefundDto {
  /** Why the provider refused. */
  @Required(is.text(500))
  note!: string;

  /** The provider's name for the attempt that failed. To undo a completion, it must be that one's. */
  @Nullable(is.text(255))
  reference?: string | null;
}

export class RefundsQuery extends PeriodQuery {
  @Optional(is.oneOf(REFUND_STATUSES))
  status?: RefundStatus;

  @Optional(is.id)
  orderId?: string;

  @Optional(is.id)
  packetId?: string;
}

export class AdminRefundsQuery extends RefundsQuery {
  @Optional(is.id)
  saleId?: string;

  @Optional(is.id)
  promotionId?: string;

  @Optional(is.userId)
  userId?: string;

  /** The provider's id for the payment that is given back. */
  @Optional(is.text(255))
  paymentReference?: string;

  /** Whether Qiang pays it itself. With a `status` of `pending` or `failed` the default is `false`, and otherwise `any`. */
  @Optional(is.oneOf(['true', 'false', 'any']))
  automatic?: 'true' | 'false' | 'any';
}
