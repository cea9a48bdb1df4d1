import { DateTime, type Zone } from 'luxon';
import { zoneNamed } from '../../platform';
import { DATE_ORDERS, type DateOrder, type Day, readDay } from './days';
import { Unreadable } from './flaws';

const MAX_LENGTH = 80;
const NOT_A_TIME = new Unreadable('unreadable_time');

const TIME_OF_DAY = new RegExp(
  [
    /(?:[ t]|(?<=日))(?<before>上午|下午)? ?/,
    /(?<hour>\d{1,2})(?:[:时点](?<minute>\d\d)分?(?::?(?<second>\d\d)秒?(?:[.,](?<fraction>\d+))?)?|[时点]|(?= ?[ap]m))/,
    / ?(?<after>[ap]m)? ?(?<offset>z|utc|gmt|(?:utc|gmt)?[+-]\d{1,2}(?::?[0-5]\d)?)?$/,
  ]
    .map(({ source }) => source)
    .join(''),
);

type Groups = Partial<Record<string, string>>;

/** A cell's day as text, and its time of day if it has one. */
export function splitTime(text: string): { dayText: string; time?: Groups } {
  if (text.length > MAX_LENGTH) return { dayText: '' };
  const written = text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
  const time = TIME_OF_DAY.exec(written);
  return { dayText: written.slice(0, time?.index).replace(/,? ?$/, ''), time: time?.groups };
}

/** A day with no time of day means its first moment, except as an `end`, which includes the whole day. */
export function readTime(
  text: string,
  zone: Zone | undefined,
  role?: 'end',
  orders: readonly DateOrder[] = DATE_ORDERS,
): Date | Unreadable {
  const { dayText, time = role === 'end' ? { hour: '24' } : {} } = splitTime(text);
  const day = readDay(dayText, orders) ?? NOT_A_TIME;
  if (day instanceof Unreadable) return day;
  const { offset, ...clock } = time;
  const ownZone = offset ? zoneNamed(offset) : zone;
  if (ownZone) return place(day, clock, ownZone);
  return offset ? NOT_A_TIME : new Unreadable('no_offset');
}

function place(day: Day, clock: Groups, zone: Zone): Date | Unreadable {
  const { minute = '0', second = '0', fraction = '' } = clock;
  const millisecond = Number(fraction.padEnd(3, '0').slice(0, 3));
  const hour = hourOf(clock);
  if (hour === undefined) return NOT_A_TIME;
  const wall = DateTime.utc(day.year, day.month, day.day, hour, Number(minute), Number(second), millisecond);
  if (!wall.isValid) return new Unreadable('no_such_time');

  const time = wall.setZone(zone, { keepLocalTime: true });
  if (time.toMillis() + time.offset * 60_000 !== wall.toMillis())
    return new Unreadable('skipped_time', { zone: zone.name });
  const [first = '', other] = time.getPossibleOffsets().map((each) => each.toFormat('ZZ'));
  return other ? new Unreadable('repeated_time', { zone: zone.name, first, second: other }) : time.toJSDate();
}

function hourOf({ hour = '0', before, after }: Groups): number | undefined {
  const half = before ?? after;
  if (!half) return Number(hour);
  if (Number(hour) > 12) return undefined;
  return (Number(hour) % 12) + (half === 'pm' || half === '下午' ? 12 : 0);
}
