import { is, Optional, Required } from '../platform';

export const MAX_LIFE_SECONDS = 1_800;

export class RehearsalDto {
  /** The units for sale, one a person. */
  @Required(is.integer(1, 1_000_000))
  stock!: number;

  /** With it the sale has a waiting room, which calls at most this many people in a second. */
  @Optional(is.integer(1, 100_000))
  roomRate?: number;

  @Required(is.integer(1, 900))
  paymentWindowSeconds!: number;

  /** After this long its tokens expire and it is removed, whatever became of whoever began it. */
  @Required(is.integer(1, MAX_LIFE_SECONDS))
  lifeSeconds!: number;
}
