import { CheckoutDto } from '../checkouts';
import { is, Optional, PeriodQuery, Required } from '../platform';
import { TOP_UP_STATUSES, type TopUpStatus } from './top-up.entity';

export class TopUpDto extends CheckoutDto {
  @Required(is.money)
  amount!: number;
}

export class TopUpRefundDto {
  /** By default all of the top-up that is unspent. */
  @Optional(is.money)
  amount?: number;
}

export class TopUpsQuery extends PeriodQuery {
  @Optional(is.oneOf(TOP_UP_STATUSES))
  status?: TopUpStatus;
}

export class AdminTopUpsQuery extends TopUpsQuery {
  @Optional(is.userId)
  userId?: string;

  /** The provider's id for the payment. */
  @Optional(is.text(255))
  reference?: string;
}
