import { ApiProperty } from '@nestjs/swagger';
import { sum, timeOfId } from '../platform';
import { type Pace, Rain, Round, type WholeRain, Win } from './rain.entities';
import { whyShut, wonIn } from './tap-rules';

type Status = 'scheduled' | 'open' | 'paused' | 'ended';

export class WonPrizeView {
  code!: string;
  title!: string;
  /** The win's own code, if the prize has coupons. Only its winner is shown it. */
  coupon?: string;
}

export class WinView {
  won!: boolean;
  /** Issue a prize once for each id. */
  id!: string;
  rainId!: string;
  userId!: string;
  round!: number;
  tap!: number;
  /** A win has either this or a `prize`. */
  amount!: number | null;
  prize!: WonPrizeView | null;
  createdAt!: Date;
}

/** A miss has only `won`. A win has every field of `WinView`. */
export class TapView {
  /** `null` while it is pending: send the same tap again. */
  won!: boolean | null;
  id?: string;
  rainId?: string;
  userId?: string;
  round?: number;
  tap?: number;
  amount?: number | null;
  prize?: WonPrizeView | null;
  createdAt?: Date;
}

export class PublicPrizeView {
  title!: string;
  count!: number;
}

export class PrizeView extends PublicPrizeView {
  code!: string;
  wonCount!: number;
  /** Whether each win takes a coupon code. */
  hasCoupons!: boolean;
}

class RoundTerms {
  round!: number;
  status!: Status;
  startsAt!: Date;
  endsAt!: Date;
  amount!: number;
  /** Of cash shares. */
  count!: number;
}

export class PublicRoundView extends RoundTerms {
  prizes!: PublicPrizeView[];
}

export class RoundView extends RoundTerms {
  prizes!: PrizeView[];
  /** Of cash shares. */
  wonCount!: number;
  wonAmount!: number;
  refundedAmount!: number;
  /** When its remainder was refunded. */
  closedAt!: Date | null;
}

class RainTerms {
  id!: string;
  title!: string;
  /** Between rounds it is `scheduled`. */
  status!: Status;
  tapsPerRound!: number;
  winsPerUser!: number;
  pace!: Pace;
  group!: string | null;
  /** Whether a user must solve a challenge for each round. */
  challenge!: boolean;
}

/** It does not say what has been won, which would tell a bot when a win is free. */
export class PublicRainView extends RainTerms {
  rounds!: PublicRoundView[];
  serverTime!: Date;
}

export class RainView extends RainTerms {
  senderId!: string;
  @ApiProperty({ format: 'double' })
  odds!: number;
  minShare!: number | null;
  maxShare!: number | null;
  rounds!: RoundView[];
  /** This and the next three are totals over its rounds. */
  amount!: number;
  wonAmount!: number;
  refundedAmount!: number;
  /** Shares and prizes. */
  winCount!: number;
  pausedAt!: Date | null;
  createdAt!: Date;
}

export function winView(
  win: Omit<Win, 'entryId' | 'network'>,
  { rounds }: WholeRain,
  coupon?: string,
): WinView {
  const { id, rainId, userId, round, tap, amount } = win;
  const prize = rounds[round - 1]?.prizes[win.prize - 1];
  return {
    won: true,
    id,
    rainId,
    userId,
    round,
    tap,
    amount: prize ? null : amount,
    prize: prize ? { code: prize.code, title: prize.title, coupon } : null,
    createdAt: timeOfId(id),
  };
}

export function publicRainView(rain: WholeRain, now: Date): PublicRainView {
  const rounds = rain.rounds.map((round) => ({
    ...termsOfRound(rain, round, now),
    prizes: round.prizes.map(({ title, count }) => ({ title, count })),
  }));
  return { ...termsOf(rain, rounds), rounds, serverTime: now };
}

export function rainView(rain: WholeRain, now: Date): RainView {
  const { senderId, odds, minShare, maxShare, pausedAt, createdAt } = rain;
  const rounds = rain.rounds.map((round) => {
    const { wonCount, wonAmount, refundedAmount, closedAt } = round;
    const prizes = round.prizes.map(({ code, title, count, wonCount, couponsAt }) => ({
      code,
      title,
      count,
      wonCount,
      hasCoupons: couponsAt !== null,
    }));
    return { ...termsOfRound(rain, round, now), prizes, wonCount, wonAmount, refundedAmount, closedAt };
  });
  return {
    ...termsOf(rain, rounds),
    senderId,
    odds,
    minShare,
    maxShare,
    rounds,
    amount: sum(rounds, ({ amount }) => amount),
    wonAmount: sum(rounds, ({ wonAmount }) => wonAmount),
    refundedAmount: sum(rounds, ({ refundedAmount }) => refundedAmount),
    winCount: sum(rain.rounds, wonIn),
    pausedAt,
    createdAt,
  };
}

function termsOf(rain: Rain, rounds: RoundTerms[]): RainTerms {
  const { id, title, tapsPerRound, winsPerUser, pace, groupName, pausedAt } = rain;
  const running = pausedAt ? 'paused' : rounds.some(({ status }) => status === 'open') ? 'open' : 'scheduled';
  const status = rounds.every(({ status }) => status === 'ended') ? 'ended' : running;
  return {
    id,
    title,
    status,
    tapsPerRound,
    winsPerUser,
    pace,
    group: groupName,
    challenge: rain.challengedAt !== null,
  };
}

function termsOfRound(rain: Rain, row: Round, now: Date): RoundTerms {
  const { round, startsAt, endsAt, amount, count } = row;
  const reason = whyShut(rain, row, now.getTime()) ?? 'open';
  return { round, status: reason === 'not_started' ? 'scheduled' : reason, startsAt, endsAt, amount, count };
}
