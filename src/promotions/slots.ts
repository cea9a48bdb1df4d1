import { DateTime } from 'luxon';
import { invalid, present, type Refusal, type Result, zoneNamed } from '../platform';
import type { Promotion } from './promotion.entity';
import { MAX_SALES, type SlotsDto } from './promotions.dto';

const DAY_MS = 86_400_000;
const LAST_DAY = '2199-12-01';

export interface Slot {
  startsAt: Date;
  endsAt: Date;
}

export function tooManySales(field: string): Refusal {
  const message = `must keep the promotion within ${MAX_SALES} sales, over all its slots`;
  return invalid(field, 'too_many_sales', message, { maximum: MAX_SALES });
}

/**
 * The slots in order. A local time that daylight saving skips is moved later by the gap, and one that occurs twice
 * counts the first time.
 */
export function planSlots({ timeZone, from, until, times, minutes }: SlotsDto): Result<Slot[]> {
  const dayCount = (Date.parse(until) - Date.parse(from)) / DAY_MS + 1;
  if (dayCount < 1) return invalid('slots.until', 'not_after_start', 'must not be before from');
  if (until > LAST_DAY) return invalid('slots.until', 'not_a_day', `must not be after ${LAST_DAY}`);
  if (dayCount * times.length > MAX_SALES) return tooManySales('slots');

  const zone = present(zoneNamed(timeZone));
  const slots: Slot[] = [];
  for (let index = 0; index < dayCount; index++) {
    const day = new Date(Date.parse(from) + index * DAY_MS).toISOString().slice(0, 10);
    for (const time of times.toSorted()) {
      const readings = DateTime.fromISO(`${day}T${time}`, { zone }).getPossibleOffsets();
      const startMs = Math.min(...readings.map((reading) => reading.toMillis()));
      if (startMs < (slots.at(-1)?.endsAt.getTime() ?? 0)) {
        const message = `must not overlap, but the slot of ${day} at ${time} starts before the last has ended`;
        return invalid('slots.times', 'overlapping_slots', message, { day, time });
      }
      slots.push({ startsAt: new Date(startMs), endsAt: new Date(startMs + minutes * 60_000) });
    }
  }
  return slots;
}

export function slotsText(slots: Slot[]): string {
  return JSON.stringify(slots.map(({ startsAt, endsAt }) => [startsAt.getTime(), endsAt.getTime()]));
}

export function slotsOf({ slots }: Promotion): Slot[] {
  const pairs = JSON.parse(slots) as [number, number][];
  return pairs.map(([startMs, endMs]) => ({ startsAt: new Date(startMs), endsAt: new Date(endMs) }));
}
