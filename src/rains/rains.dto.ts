import { isSolution } from '../access';
import { MAX_CAMPAIGN_SHARES } from '../packets';
import { is, Nullable, Optional, PeriodQuery, Required } from '../platform';
import { type Pace, PACES } from './rain.entities';

export const MAX_ROUNDS = 100;
const MAX_PRIZES = 20;
const MAX_TAPS = 1_000_000;

export class PrizeDto {
  /** The host's own name for what it must issue. Only winners and operators see it. */
  @Required(is.text(128))
  code!: string;

  @Required(is.text(200))
  title!: string;

  @Required(is.integer(1, MAX_CAMPAIGN_SHARES))
  count!: number;
}

export class RoundDto {
  @Required(is.time)
  startsAt!: Date;

  @Required(is.time)
  endsAt!: Date;

  /** Its budget, in minor units. It is 0 in a round of prizes alone. */
  @Required(is.price)
  amount!: number;

  /** The number of cash shares. Prizes come on top. */
  @Required(is.integer(0, MAX_CAMPAIGN_SHARES))
  count!: number;

  @Nullable(is.listOf(is.object(PrizeDto), MAX_PRIZES, 0))
  prizes?: PrizeDto[] | null;
}

export class CreateRainDto {
  /** Whose wallet pays for it. */
  @Required(is.userId)
  senderId!: string;

  @Required(is.text(200))
  title!: string;

  @Required(is.listOf(is.object(RoundDto), MAX_ROUNDS))
  rounds!: RoundDto[];

  @Required(is.integer(1, MAX_TAPS))
  tapsPerRound!: number;

  /** Over all its rounds. */
  @Required(is.integer(1, MAX_TAPS))
  winsPerUser!: number;

  /** The share of taps that are lucky. */
  @Required(is.fraction)
  odds!: number;

  @Optional(is.money)
  minShare?: number;

  @Optional(is.money)
  maxShare?: number;

  /** `even` by default: a round's wins come free evenly over its length. */
  @Nullable(is.oneOf(PACES))
  pace?: Pace | null;

  /** A tapper's token must list this in `groups`. */
  @Optional(is.userId)
  group?: string;

  /** Whether a user must solve a challenge for each round. */
  @Optional(is.boolean)
  challenge?: boolean;
}

export class EditRoundDto {
  /** The number of a round that has not begun. */
  @Required(is.integer(1, MAX_ROUNDS))
  round!: number;

  @Optional(is.time)
  startsAt?: Date;

  @Optional(is.time)
  endsAt?: Date;

  /** The difference leaves the sender's wallet, or goes back to it. */
  @Optional(is.price)
  amount?: number;

  @Optional(is.integer(0, MAX_CAMPAIGN_SHARES))
  count?: number;
}

/** What is left out stays as it is. */
export class EditRainDto {
  @Optional(is.text(200))
  title?: string;

  @Optional(is.integer(1, MAX_TAPS))
  tapsPerRound?: number;

  @Optional(is.integer(1, MAX_TAPS))
  winsPerUser?: number;

  @Optional(is.fraction)
  odds?: number;

  @Optional(is.boolean)
  challenge?: boolean;

  @Optional(is.listOf(is.object(EditRoundDto), MAX_ROUNDS))
  rounds?: EditRoundDto[];
}

export class TapDto {
  @Required(is.integer(1, MAX_ROUNDS))
  round!: number;

  /** Counts the user's taps in this round. The same number again is the same tap. */
  @Required(is.integer(1, MAX_TAPS))
  tap!: number;

  /** The round's solved challenge, as ALTCHA's payload. Send the same with each tap of the round. */
  @Nullable(isSolution)
  solution?: string | null;
}

export class WinsQuery extends PeriodQuery {
  @Optional(is.userId)
  userId?: string;
}
