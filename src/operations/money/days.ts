import { DateTime, type Zone } from 'luxon';
import { invalid, present, type Result, zoneNamed } from '../../platform';
import { QUARTER_HOUR_MS } from '../../reconciliation';
import type { MoneyQuery } from './money.dto';

/** The longest quarter of a year. */
const MAX_DAYS = 92;
const DEFAULT_DAYS = 7;

export interface Day {
  name: string;
  startsAt: Date;
  endsAt: Date;
}

/** The days that were asked for, each from one midnight of the zone to the next, however many hours that is. */
export function daysOf({ firstDay, lastDay, timeZone }: MoneyQuery, now: Date): Result<Day[]> {
  const zone = present(zoneNamed(timeZone));
  const dateOf = (name: string) => DateTime.fromISO(name, { zone: 'UTC' });
  const last = dateOf(lastDay ?? nameOf(DateTime.fromJSDate(now, { zone })));
  const first = firstDay ? dateOf(firstDay) : last.minus({ days: DEFAULT_DAYS - 1 });
  const length = last.diff(first).as('days') + 1;
  if (length < 1 || length > MAX_DAYS) {
    const message = `must be firstDay or one of the ${MAX_DAYS - 1} days after it`;
    return invalid('lastDay', 'bad_period', message, { maximum: MAX_DAYS });
  }
  const days = Array.from({ length }, (_, place) => {
    const [name, next] = [nameOf(first.plus({ days: place })), nameOf(first.plus({ days: place + 1 }))];
    return { name, startsAt: startOf(name, zone), endsAt: startOf(next, zone) };
  });
  return days.every(({ startsAt }) => startsAt.getTime() % QUARTER_HOUR_MS === 0)
    ? days
    : invalid('timeZone', 'not_a_time_zone', 'must be whole quarters of an hour away from UTC');
}

export const isWithin = ({ startsAt, endsAt }: Day, time: Date) => startsAt <= time && time < endsAt;

const nameOf = (date: DateTime) => date.toFormat('yyyy-MM-dd');

/** Where clocks go back over midnight, as in Havana, the day starts at the first of the two. */
function startOf(name: string, zone: Zone): Date {
  return new Date(Math.min(...DateTime.fromISO(name, { zone }).getPossibleOffsets().map(Number)));
}
