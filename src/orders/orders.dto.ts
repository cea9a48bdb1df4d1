import { isSolution } from '../access';
import { is, type Metadata, Nullable, Optional, PeriodQuery, Required } from '../platform';
import { MAX_UNITS } from '../seckill';
import { DELIVERY_STATUSES, type DeliveryStatus } from './order.entities';
import { ORDER_STATUSES, type OrderStatus } from './transitions';

export class PurchaseDto {
  /** 1 by default. */
  @Optional(is.integer(1, MAX_UNITS))
  quantity?: number;

  /** The unit price that the user saw. At any other the purchase is refused. */
  @Optional(is.price)
  expectedPrice?: number;

  /** Carried on to the order. */
  @Nullable(is.metadata)
  metadata?: Metadata | null;

  /** A solved challenge, as ALTCHA's payload. */
  @Nullable(isSolution)
  solution?: string | null;

  /** From the user's place in the sale's waiting room. */
  @Nullable(is.text(100))
  pass?: string | null;
}

export class RestockDto {
  /** How many of the order's units go back on sale. */
  @Required(is.integer(1, MAX_UNITS))
  quantity!: number;
}

export class CloseSaleDto {
  /** Also cancels the orders that await payment. */
  @Optional(is.boolean)
  cancelUnpaid?: boolean;
}

export class BlockDto {
  /** Also cancels the orders that await payment. */
  @Optional(is.boolean)
  cancelUnpaid?: boolean;
}

export class BlockManyDto extends BlockDto {
  @Required(is.listOf(is.userId, 10_000))
  userIds!: string[];
}

export class SaleFilter extends PeriodQuery {
  @Optional(is.id)
  saleId?: string;

  @Optional(is.id)
  promotionId?: string;
}

export class OrdersQuery extends SaleFilter {
  @Optional(is.userId)
  userId?: string;

  @Optional(is.oneOf(ORDER_STATUSES))
  status?: OrderStatus;

  /** An order keeps it when it is cancelled or expires, so name a `status` too. */
  @Optional(is.oneOf(DELIVERY_STATUSES))
  deliveryStatus?: DeliveryStatus;
}
