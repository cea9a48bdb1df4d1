import { DateTime } from 'luxon';
import { locale, t } from '../../common/language';
import { is, type Kind, Wrong } from '../forms/kinds';

const READING = "yyyy-MM-dd'T'HH:mm:ss";
const TIME_OF_DAY = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;

/** The API takes an offset in more spellings than Luxon does. */
const luxonName = (zone: string) =>
  zone.includes('/') ? zone : zone.replace(/^(z|utc|gmt)?/i, 'UTC').replace(/([+-]\d\d?)(\d\d)$/, '$1:$2');

/** Shows and takes times by the clock of a promotion's slots, or by the browser's if it has none. */
export function clockOf({ timeZone }: { timeZone: string | null }) {
  const name = timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const at = (text: string) =>
    DateTime.fromISO(text, { zone: timeZone ? luxonName(name) : 'system', locale });
  const kind: Kind<string> = {
    attributes: is.time.attributes,
    show: (instant) => at(instant).toFormat(READING),
    parse(typed) {
      const [first] = at(typed)
        .getPossibleOffsets()
        .sort((a, b) => +a - +b);
      if (!first?.isValid) return is.time.parse(typed);
      return first.toFormat(READING).startsWith(typed)
        ? first.toJSDate().toISOString()
        : new Wrong(t('This time does not exist: the clocks skip it for daylight saving.'));
    },
  };
  return {
    name,
    kind,
    note: t('Times are in {zone}', { zone: name }),
    full: (instant: string) =>
      at(instant).toLocaleString({ dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' }),
    day: (instant: string) =>
      at(instant).toLocaleString({ weekday: 'short', month: 'short', day: 'numeric' }),
    /** An end on a later day says how many days later. */
    hours(startsAt: string, endsAt: string) {
      const [start, end] = [at(startsAt), at(endsAt)];
      const days = Math.round(end.startOf('day').diff(start.startOf('day'), 'days').days);
      return `${start.toLocaleString(TIME_OF_DAY)}–${end.toLocaleString(TIME_OF_DAY)}${days > 0 ? ` +${days}` : ''}`;
    },
  };
}

export type Clock = ReturnType<typeof clockOf>;
