import { hash } from 'node:crypto';
import { boundsOf, draw, secureUniform, type Uniform } from '../packets';
import { sum } from '../platform';
import { type Pace, Rain, Round, type WholeRound, Win } from './rain.entities';
import { partOf, type TapRequest } from './tap-entry';

const LUCK_DIGITS = 12;
/** By then every process has the new odds, whatever the clocks say. */
const EDIT_LAG_MS = 2_000;

/** The same tap always has the same luck, and nobody can know it without the secret. */
export function isLucky(
  { secret, odds }: Pick<Rain, 'secret' | 'odds'>,
  userId: string,
  tap: TapRequest,
): boolean {
  // An HMAC is slower. It guards against extending a digest, and nobody is ever shown this one.
  const digest = hash('sha256', secret + partOf(tap) + userId);
  return parseInt(digest.slice(0, LUCK_DIGITS), 16) < odds * 16 ** LUCK_DIGITS;
}

/** The highest odds at which a tap of this round can have won. */
export function highestOddsIn({ odds, formerOdds, oddsLoweredAt }: Rain, { startsAt }: Round): number {
  const hadBegun = oddsLoweredAt && startsAt.getTime() < oddsLoweredAt.getTime() + EDIT_LAG_MS;
  return Math.max(odds, (hadBegun && formerOdds) || 0);
}

export const winsIn = ({ count, prizes }: WholeRound) => count + sum(prizes, ({ count }) => count);

export const wonIn = ({ wonCount, prizes }: WholeRound) => wonCount + sum(prizes, ({ wonCount }) => wonCount);

/** How many of the round's wins have come free by then. The first is free at its start. `tap.lua` has the twin. */
export function freeBy(round: WholeRound, pace: Pace, atMs: number): number {
  const [wins, startMs] = [winsIn(round), round.startsAt.getTime()];
  const elapsed = (atMs - startMs) / (round.endsAt.getTime() - startMs || 1);
  return pace === 'even' ? Math.min(Math.floor(wins * elapsed) + 1, wins) : wins;
}

/** Why the round takes no tap at that time. One that the gate admitted stands until `lagMs` after an end or a pause. */
export function whyShut({ pausedAt }: Rain, round: Round, atMs: number, lagMs = 0) {
  if (round.closedAt || atMs >= round.endsAt.getTime() + lagMs) return 'ended';
  if (atMs < round.startsAt.getTime()) return 'not_started';
  return pausedAt && (lagMs === 0 || atMs >= pausedAt.getTime() + lagMs) ? 'paused' : undefined;
}

/** Takes one of the wins that the round has left, each as likely as any other. */
export function drawWin(
  { minShare, maxShare }: Pick<Rain, 'minShare' | 'maxShare'>,
  round: WholeRound,
  uniform: Uniform = secureUniform,
): Pick<Win, 'amount' | 'prize' | 'coupon'> {
  let place = uniform(winsIn(round) - wonIn(round));
  const prize = round.prizes.find(({ count, wonCount }) => (place -= count - wonCount) < 0);
  if (prize) {
    prize.wonCount++;
    return { amount: 0, prize: prize.number, coupon: prize.couponsAt ? prize.wonCount : null };
  }
  const bounds = boundsOf({ ...round, kind: 'lucky', minShare, maxShare });
  const amount = draw(round.amount - round.wonAmount, round.count - round.wonCount++, bounds, uniform);
  round.wonAmount += amount;
  return { amount, prize: 0, coupon: null };
}
