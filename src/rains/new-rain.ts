import { randomBytes } from 'node:crypto';
import { flawInSplit } from '../packets';
import { invalid, MAX_MONEY, Refusal, refuseAliases, type Result } from '../platform';
import type { WholeRain, WholeRound } from './rain.entities';
import { CreateRainDto, MAX_ROUNDS, RoundDto } from './rains.dto';

export function newRain(id: string, dto: CreateRainDto, now: Date): Result<WholeRain> {
  const { senderId, title, tapsPerRound, winsPerUser, odds } = dto;
  const rain: WholeRain = {
    id,
    senderId,
    title,
    tapsPerRound,
    winsPerUser,
    odds,
    formerOdds: null,
    formerTaps: null,
    formerWins: null,
    oddsLoweredAt: null,
    challengedAt: dto.challenge ? now : null,
    minShare: dto.minShare ?? null,
    maxShare: dto.maxShare ?? null,
    pace: dto.pace ?? 'even',
    groupName: dto.group ?? null,
    secret: randomBytes(32).toString('hex'),
    pausedAt: null,
    version: 1,
    quietUntil: null,
    createdAt: now,
    rounds: [],
  };
  for (const [index, each] of dto.rounds.entries()) {
    const round = addRound(rain, each, `rounds.${index}.`);
    if (round instanceof Refusal) return round;
  }
  return refuseAliases('senderId', [senderId]) ?? rain;
}

/** `prefix` goes before the names of the round's fields in an error. */
export function addRound(rain: WholeRain, dto: RoundDto, prefix = ''): Result<WholeRound> {
  const ref = { rainId: rain.id, round: rain.rounds.length + 1 };
  const { prizes, ...terms } = dto;
  const round: WholeRound = {
    ...ref,
    ...terms,
    wonAmount: 0,
    wonCount: 0,
    refundedAmount: 0,
    refundId: null,
    closedAt: null,
    prizes: (prizes ?? []).map((prize, index) => ({
      ...ref,
      number: index + 1,
      ...prize,
      wonCount: 0,
      couponsAt: null,
    })),
  };
  if (rain.rounds.length >= MAX_ROUNDS)
    return invalid('rounds', 'too_many_rounds', `must be at most ${MAX_ROUNDS}`, { maximum: MAX_ROUNDS });
  const flaw = flawInRound(round, rain, prefix);
  if (!flaw) rain.rounds.push(round);
  return flaw ?? round;
}

export function flawInRound(
  round: WholeRound,
  { rounds, minShare, maxShare }: WholeRain,
  prefix: string,
): Refusal | undefined {
  const { startsAt, endsAt, amount, count, prizes } = round;
  if (count === 0 && (amount > 0 || prizes.length === 0))
    return invalid(
      `${prefix}count`,
      'nothing_to_win',
      'must be at least 1, unless the round has prizes and an amount of 0',
    );
  const codes = prizes.map(({ code }) => code);
  const repeated = codes.findIndex((code, index) => codes.indexOf(code) < index);
  if (repeated >= 0)
    return invalid(
      `${prefix}prizes.${repeated}.code`,
      'repeated_code',
      "must differ from the round's other prizes",
    );
  const flaw = flawInSplit({ ...round, minShare, maxShare }, MAX_MONEY, prefix);
  if (flaw) return flaw;
  // A round that was ended before its start takes up no time.
  const other = rounds.find(
    (each) =>
      each !== round && each.startsAt < each.endsAt && each.startsAt < endsAt && startsAt < each.endsAt,
  );
  if (!other) return undefined;
  const message = `must not overlap round ${other.round}`;
  return invalid(`${prefix}startsAt`, 'overlapping_rounds', message, { round: other.round });
}
