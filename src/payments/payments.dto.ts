import { SaleFilter } from '../orders';
import { is, Optional, Required } from '../platform';

export class WalletPaymentDto {
  /** The total that the user saw. At any other the payment is refused. */
  @Optional(is.price)
  expectedTotal?: number;
}

export class PaymentReportDto {
  /** Any name but `wallet`, such as `wechat`, `alipay` or `stripe`. */
  @Required(is.text(64))
  provider!: string;

  /** The provider's id for this payment. */
  @Required(is.text(255))
  reference!: string;

  /** What the provider took, in minor units. */
  @Required(is.money)
  amount!: number;

  /** The provider's own time, which can save an order that expired meanwhile. Now by default, and at the latest. */
  @Optional(is.time)
  paidAt?: Date;
}

export class PaymentsQuery extends SaleFilter {
  @Optional(is.text(64))
  provider?: string;

  @Optional(is.id)
  orderId?: string;
}
