import { is, Optional, PeriodQuery } from '../../platform';

export class ActionsQuery extends PeriodQuery {
  /** Only this operator's actions. */
  @Optional(is.text(64))
  operator?: string;

  /** Only the actions on this sale, packet, order, refund or user. */
  @Optional(is.text(128))
  target?: string;

  /** Like `target`, and for an order also the actions on its refunds. */
  @Optional(is.text(128))
  about?: string;

  /** Only the requests with this `X-Request-Id`. */
  @Optional(is.text(128))
  requestId?: string;
}
