import { is, type Metadata, Nullable, Optional, PageQuery, PeriodQuery, Required } from '../platform';
import { DeliveryTermsDto } from './delivery/delivery-terms.dto';
import { SALE_STATUSES, SALE_STRATEGIES, type SaleStatus, type SaleStrategy } from './sale.entities';

export const MAX_RELEASES = 100;
export const MAX_UNITS = 1e9;

const YEAR_SECONDS = 366 * 86_400;

const units = is.integer(1, MAX_UNITS);

export class ReleaseDto {
  @Required(units)
  quantity!: number;

  /** By default as soon as possible: at the start, or now if that has passed. */
  @Optional(is.time)
  at?: Date;
}

export class EarlyAccessDto {
  @Required(is.text(128))
  group!: string;

  /** How long before the start this group may buy the opening stock. */
  @Required(is.integer(1, YEAR_SECONDS))
  seconds!: number;
}

export class RaffleDto {
  /** Tickets are taken from the sale's start until then. It can be moved until it has passed. */
  @Required(is.time)
  closesAt!: Date;
}

const roomRate = is.integer(1, 100_000);

class RoomOptionsDto {
  /** Places can be taken from then. By default that is as soon as it is visible. */
  @Nullable(is.time)
  opensAt?: Date | null;

  /** How long someone who is called has to buy. 120 by default. */
  @Optional(is.integer(1, 86_400))
  passSeconds?: number;
}

export class WaitingRoomDto extends RoomOptionsDto {
  /** The most people who are called in a second. */
  @Required(roomRate)
  rate!: number;
}

/** A field that is left out stays. A room can be added until the first order, and is never removed. */
export class EditWaitingRoomDto extends RoomOptionsDto {
  /** The most people who are called in a second. A new room needs it. */
  @Optional(roomRate)
  rate?: number;
}

export class AudienceDto {
  /** Buyers take places in a line, and are called as far as the stock goes. With slots, each slot has its own line. */
  @Optional(is.object(WaitingRoomDto))
  waitingRoom?: WaitingRoomDto;

  /** A buyer's token must list this in `groups`. */
  @Optional(is.text(128))
  group?: string;

  @Optional(is.object(EarlyAccessDto))
  earlyAccess?: EarlyAccessDto;

  /** The public view then gives no counts of units, and its `available` is at most 1. */
  @Optional(is.boolean)
  hideFigures?: boolean;
}

/** What a new sale and an edit take alike. */
class SaleOptionsDto {
  /** The public view then gives no counts of units, and its `available` is at most 1. */
  @Optional(is.boolean)
  hideFigures?: boolean;

  /** The usual price, for showing beside the sale's. */
  @Nullable(is.money)
  listPrice?: number | null;

  @Nullable(is.url)
  imageUrl?: string | null;

  /** Now by default. */
  @Optional(is.time)
  startsAt?: Date;

  /** By default it follows its promotion's, or else is 1. Counts units pending, awaiting payment and sold, over all releases. */
  @Optional(units)
  perUserLimit?: number;

  /** 900 by default, counted from the order's creation. */
  @Optional(is.integer(1, YEAR_SECONDS))
  paymentWindowSeconds?: number;

  /** 0 by default. An unpaid order keeps its units this long past `payBy`, for a provider's slow callback. */
  @Optional(is.integer(0, YEAR_SECONDS))
  paymentGraceSeconds?: number;

  /** Whether a purchase needs a solved challenge. */
  @Optional(is.boolean)
  challenge?: boolean;

  /** Its units go to tickets in a drawn order, and nobody can buy them. A sale is a raffle from its creation, or never. */
  @Optional(is.object(RaffleDto))
  raffle?: RaffleDto;

  /** Whoever finds it sold out may take a ticket, and units that come back go to the tickets in their order. */
  @Optional(is.boolean)
  waitingList?: boolean;

  @Nullable(is.metadata)
  metadata?: Metadata | null;
}

/** All of a new sale but its end. */
export class OfferDto extends SaleOptionsDto {
  @Required(is.text(128))
  sku!: string;

  @Required(is.text(200))
  title!: string;

  /** Of one unit, in minor units. At 0 an order is paid at once, unless it has `delivery`. */
  @Required(is.price)
  price!: number;

  @Required(is.listOf(is.object(ReleaseDto), MAX_RELEASES))
  releases!: ReleaseDto[];

  /** Until then the public routes do not know the sale. */
  @Optional(is.time)
  visibleAt?: Date;

  /** A buyer's token must list this in `groups`. */
  @Optional(is.text(128))
  group?: string;

  @Optional(is.object(EarlyAccessDto))
  earlyAccess?: EarlyAccessDto;

  /** Each order must choose one of its options before it can be paid. By default a promotion's sale has the promotion's. */
  @Optional(is.object(DeliveryTermsDto))
  delivery?: DeliveryTermsDto;

  /** Buyers take places in a line, and are called as far as the stock goes. */
  @Optional(is.object(WaitingRoomDto))
  waitingRoom?: WaitingRoomDto;

  /** `redis` by default. A raffle has no gate, so its own is always `database`. */
  @Nullable(is.oneOf(SALE_STRATEGIES))
  strategy?: SaleStrategy | null;
}

export class CreateSaleDto extends OfferDto {
  @Required(is.time)
  endsAt!: Date;
}

/** A field that is left out stays. `null` clears `listPrice`, `imageUrl`, `visibleAt`, `delivery`, `metadata`, `group` and `earlyAccess`. */
export class EditSaleDto extends SaleOptionsDto {
  @Optional(is.text(200))
  title?: string;

  @Optional(is.price)
  price?: number;

  @Optional(is.time)
  endsAt?: Date;

  @Nullable(is.time)
  visibleAt?: Date | null;

  @Nullable(is.text(128))
  group?: string | null;

  @Nullable(is.object(EarlyAccessDto))
  earlyAccess?: EarlyAccessDto | null;

  /** An order keeps the option that it has chosen. It cannot be removed while orders await payment. */
  @Nullable(is.object(DeliveryTermsDto))
  delivery?: DeliveryTermsDto | null;

  @Optional(is.object(EditWaitingRoomDto))
  waitingRoom?: EditWaitingRoomDto;

  /** Whether its `perUserLimit` follows its promotion's from now on. Giving a `perUserLimit` switches this off. */
  @Optional(is.boolean)
  followsPromotionLimit?: boolean;
}

export class PostponeSaleDto {
  /** The new start, in the future. Everything else that is timed moves by as much. */
  @Required(is.time)
  startsAt!: Date;
}

export class RemovalDto {
  @Required(units)
  quantity!: number;

  /** A release that is still to come. By default the units are available ones or, before the start, the opening stock. */
  @Optional(is.id)
  releaseId?: string;
}

export class StorefrontQuery extends PageQuery {
  @Optional(is.id)
  promotionId?: string;

  @Optional(is.text(128))
  sku?: string;

  @Optional(is.oneOf(SALE_STATUSES))
  status?: SaleStatus;
}

export class SalesQuery extends PeriodQuery {
  @Optional(is.id)
  promotionId?: string;

  @Optional(is.text(128))
  sku?: string;

  @Optional(is.oneOf(SALE_STATUSES))
  status?: SaleStatus;

  /** Whether it is paused and has not ended. One that is paused before its start has the status `scheduled`. */
  @Optional(is.flag)
  paused?: boolean;
}
