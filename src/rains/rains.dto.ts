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
}

export class TapDto {
  @Required(is.integer(1, MAX_ROUNDS))
  round!: number;

  /** Counts the user's taps in this round. The same number again is the same tap. */
  @Required(is.integer(1, MAX_TAPS))
  tap!: number;
}

export class WinsQuery extends PeriodQuery {
  @Optional(is.userId)
  userId?: string;
}
