import { invalid, type Result } from '../platform';
import { flawInRound } from './new-rain';
import type { WholeRain, WholeRound } from './rain.entities';
import type { EditRainDto } from './rains.dto';
import { wonIn } from './tap-rules';

/** Changes the rain in place, and returns the rounds that were named. */
export function editRain(
  rain: WholeRain,
  { rounds = [], ...dto }: EditRainDto,
  now: Date,
): Result<WholeRound[]> {
  rain.formerOdds = Math.max(rain.formerOdds ?? 0, rain.odds);
  rain.formerTaps = Math.max(rain.formerTaps ?? 0, rain.tapsPerRound);
  rain.formerWins = Math.max(rain.formerWins ?? 0, rain.winsPerUser);
  if ((dto.odds ?? rain.odds) < rain.odds) rain.oddsLoweredAt = now;
  rain.title = dto.title ?? rain.title;
  rain.odds = dto.odds ?? rain.odds;
  rain.tapsPerRound = dto.tapsPerRound ?? rain.tapsPerRound;
  rain.winsPerUser = dto.winsPerUser ?? rain.winsPerUser;
  if (dto.challenge !== undefined) rain.challengedAt = dto.challenge ? (rain.challengedAt ?? now) : null;

  const edited: WholeRound[] = [];
  for (const [index, edit] of rounds.entries()) {
    const [round, field, maximum] = [
      rain.rounds[edit.round - 1],
      `rounds.${index}.round`,
      rain.rounds.length,
    ];
    if (!round)
      return invalid(field, 'out_of_range', `must be from 1 to ${maximum}`, { minimum: 1, maximum });
    // The gate's clock may be ahead, so a round can have a win just before its start.
    if (round.startsAt <= now || wonIn(round) > 0)
      return invalid(field, 'round_has_begun', 'must not have begun');
    const {
      startsAt = round.startsAt,
      endsAt = round.endsAt,
      amount = round.amount,
      count = round.count,
    } = edit;
    edited.push(Object.assign(round, { startsAt, endsAt, amount, count }));
  }
  // They are checked together, so that all can be put off at once.
  return edited.map((round, index) => flawInRound(round, rain, `rounds.${index}.`)).find(Boolean) ?? edited;
}
