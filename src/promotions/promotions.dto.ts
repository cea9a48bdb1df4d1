import { Matches } from 'class-validator';
import { is, Nullable, Optional, Required, type Rule } from '../platform';
import { AudienceDto, DeliveryTermsDto, EditWaitingRoomDto, MAX_UNITS, OfferDto } from '../seckill';
import { LIMIT_SCOPES, type LimitScope } from './promotion.entity';

/** Over all its slots. */
export const MAX_SALES = 2_000;
const MAX_SLOTS_A_DAY = 48;
const WEEK_MINUTES = 7 * 24 * 60;

const timeOfDay: Rule = {
  mustBe: 'a time of day such as 10:00',
  checks: (options) => [Matches(/^([01]\d|2[0-3]):[0-5]\d$/, options)],
  schema: { type: 'string' },
};

export class SlotsDto {
  @Required(is.timeZone)
  timeZone!: string;

  /** The first day. */
  @Required(is.day)
  from!: string;

  /** The last day, which has slots too. */
  @Required(is.day)
  until!: string;

  /** When each day's slots start, by the local clock, such as `10:00`. */
  @Required({ ...is.listOf(timeOfDay, MAX_SLOTS_A_DAY), code: 'not_a_time_of_day' })
  times!: string[];

  /** How long each lasts by the local clock, so 1,440 is a whole day even when the clocks change. */
  @Required(is.integer(1, WEEK_MINUTES))
  minutes!: number;
}

/** With slots, it leaves out its start, its end and the times of its releases. */
export class PromotionSaleDto extends OfferDto {
  /** Required unless the promotion has slots. */
  @Nullable(is.time)
  endsAt?: Date | null;
}

export class CreatePromotionDto extends AudienceDto {
  @Required(is.text(200))
  title!: string;

  /** Counts a user's units, unpaid and paid, over all the sales. A sale that names no limit follows this one. */
  @Optional(is.integer(1, MAX_UNITS))
  perUserLimit?: number;

  /** `promotion` by default. With `slot`, the count starts again in each. */
  @Nullable(is.oneOf(LIMIT_SCOPES))
  limitPer?: LimitScope | null;

  /** Each sale is then made once in each slot, with its own stock. */
  @Nullable(is.object(SlotsDto))
  slots?: SlotsDto | null;

  /** For each sale that names none of its own. */
  @Optional(is.object(DeliveryTermsDto))
  delivery?: DeliveryTermsDto;

  @Required(is.listOf(is.object(PromotionSaleDto), MAX_SALES))
  sales!: PromotionSaleDto[];
}

/** A field that is left out stays. `null` removes `perUserLimit`, and the sales that follow it go back to 1. */
export class EditPromotionDto {
  @Optional(is.text(200))
  title?: string;

  @Nullable(is.integer(1, MAX_UNITS))
  perUserLimit?: number | null;

  /** It changes in each sale that has the promotion's, too. `null` removes it. */
  @Nullable(is.object(DeliveryTermsDto))
  delivery?: DeliveryTermsDto | null;

  @Optional(is.object(EditWaitingRoomDto))
  waitingRoom?: EditWaitingRoomDto;
}

export class PostponePromotionDto {
  /** The new start of the first slot or sale that moves. The others move by as much, and slots by their local clock. */
  @Required(is.time)
  startsAt!: Date;

  /** Slots, or without slots sales, that start before this stay. By default all move. */
  @Optional(is.time)
  from?: Date;
}

export class MovedSlotDto {
  /** Its present start. */
  @Required(is.time)
  slot!: Date;

  /** By default it stays. */
  @Optional(is.time)
  startsAt?: Date;

  /** By default the slot keeps its length. */
  @Optional(is.time)
  endsAt?: Date;
}

export class AddedSlotDto {
  @Required(is.time)
  startsAt!: Date;

  @Required(is.time)
  endsAt!: Date;

  /** The present start of the slot whose sales it copies, with their terms and units. By default that is the last. */
  @Optional(is.time)
  like?: Date;
}

/** A slot that is not named stays as it is. */
export class EditSlotsDto {
  @Optional(is.listOf(is.object(MovedSlotDto), MAX_SALES, 0))
  move?: MovedSlotDto[];

  @Optional(is.listOf(is.object(AddedSlotDto), MAX_SALES, 0))
  add?: AddedSlotDto[];

  /** The present starts of slots. Their sales are closed. */
  @Optional(is.listOf(is.time, MAX_SALES, 0))
  remove?: Date[];
}
