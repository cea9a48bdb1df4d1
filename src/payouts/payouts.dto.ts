import { is, Nullable, Optional, PeriodQuery, Required } from '../platform';
import { PAYOUT_STATUSES, type PayoutStatus } from './payout.entities';

export class PayeeDto {
  /** One that `GET /v1/providers` lists. */
  @Required(is.text(64))
  provider!: string;

  /** WeChat's `openid`, Alipay's user id, open id, email address or phone number, or Stripe's connected account. */
  @Required(is.text(128))
  account!: string;

  /** The holder's real name, which the provider checks. WeChat Pay needs it from ¥2,000, and Alipay with an email address or a phone number. */
  @Nullable(is.text(50))
  name?: string | null;
}

export class PayoutDto {
  @Required(is.money)
  amount!: number;
}

export class PayoutsQuery extends PeriodQuery {
  @Optional(is.oneOf(PAYOUT_STATUSES))
  status?: PayoutStatus;
}

export class AdminPayoutsQuery extends PayoutsQuery {
  @Optional(is.userId)
  userId?: string;

  /** The refunds of this top-up. */
  @Optional(is.id)
  topUpId?: string;
}
