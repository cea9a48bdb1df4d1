import { DAY_MS, invalid, present, type Refusal, type Result, zoneNamed } from '../platform';
import type { Sale } from '../seckill';
import { LocalClock, textOf } from './local-clock';
import type { Promotion } from './promotion.entity';
import { MAX_SALES, type SlotsDto } from './promotions.dto';

const LAST_DAY = '2199-12-01';

export interface Hours {
  startsAt: Date;
  endsAt: Date;
}

export interface Slot extends Hours {
  /** Its sales and its quota name it by this, which stays when slots are moved, added or removed. */
  number: number;
}

/** A slot's start and end as readings of the local clock. */
type Readings = [start: number, end: number];

export const clockOf = (timeZone: string) => new LocalClock(present(zoneNamed(timeZone)));

export function tooManySales(field: string): Refusal {
  const message = `must keep the promotion within ${MAX_SALES} sales, over all its slots`;
  return invalid(field, 'too_many_sales', message, { maximum: MAX_SALES });
}

export function overlapping(field: string, start: string): Refusal {
  const [day = '', time = ''] = start.split(' ');
  const message = `must not overlap, but the slot of ${day} at ${time} starts before the last has ended`;
  return invalid(field, 'overlapping_slots', message, { day, time });
}

/** The slots in order. Their lengths are by the local clock, so whether they overlap does not depend on the zone. */
export function planSlots({ timeZone, from, until, times, minutes }: SlotsDto): Result<Slot[]> {
  const dayCount = (Date.parse(until) - Date.parse(from)) / DAY_MS + 1;
  if (dayCount < 1) return invalid('slots.until', 'not_after_start', 'must not be before from');
  if (until > LAST_DAY) return invalid('slots.until', 'not_a_day', `must not be after ${LAST_DAY}`);
  if (dayCount * times.length > MAX_SALES) return tooManySales('slots');

  const firstStarts = times.toSorted().map((time) => Date.parse(`${from}T${time}Z`));
  const readings: Readings[] = [];
  for (let day = 0; day < dayCount; day++) {
    for (const start of firstStarts.map((first) => first + day * DAY_MS)) {
      if (start < (readings.at(-1)?.[1] ?? 0)) return overlapping('slots.times', textOf(start));
      readings.push([start, start + minutes * 60_000]);
    }
  }
  // The last day is laid out as if another followed, so that it is like any other.
  const horizon = Math.max(present(firstStarts[0]) + dayCount * DAY_MS, present(readings.at(-1))[1]);
  const slots = layOut(clockOf(timeZone), readings, horizon).filter((hours) => hours !== undefined);
  if (slots.length === 0) return skipped('slots.times', textOf(present(firstStarts[0])));
  return slots.map((hours, number) => ({ ...hours, number }));
}

/**
 * When slots take place that do not overlap by the clock, before the reading `horizon`. Those that touch still do.
 * A slot whose start is skipped comes that much later if it then fits before the next. Otherwise it has what the
 * jump leaves of it, and is `undefined` if that is nothing.
 */
export function layOut(clock: LocalClock, readings: Readings[], horizon: number): (Hours | undefined)[] {
  let nextMs = clock.reaches(horizon);
  const lastFirst = readings.toReversed().map(([start, end]) => {
    const laterMs = clock.timeOf(start);
    const isSkipped = clock.readingAt(new Date(laterMs)) !== start;
    const [startMs, endMs] =
      isSkipped && laterMs + end - start <= nextMs
        ? [laterMs, laterMs + end - start]
        : [isSkipped ? clock.reaches(start) : laterMs, Math.min(clock.timeOf(end), nextMs)];
    nextMs = startMs;
    return startMs < endMs ? { startsAt: new Date(startMs), endsAt: new Date(endMs) } : undefined;
  });
  return lastFirst.reverse();
}

export function skipped(field: string, name: string): Refusal {
  return invalid(field, 'skipped_slot', `must not put “${name}” at a time that the clocks skip`, { name });
}

export function slotsText(slots: Slot[]): string {
  return JSON.stringify(slots.map(({ startsAt, endsAt, number }) => [+startsAt, +endsAt, number]));
}

export function slotsOf({ slots }: Promotion): Slot[] {
  const stored = JSON.parse(slots) as [number, number, number?][];
  return stored.map(([startMs, endMs, number], index) => ({
    startsAt: new Date(startMs),
    endsAt: new Date(endMs),
    number: number ?? index,
  }));
}

/** The sales of a slot that was removed are closed, and are no part of the promotion's views. */
export const isRemoved = ({ timeZone }: Promotion, { slot }: Sale) => timeZone !== null && slot === null;
