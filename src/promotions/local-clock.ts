import type { Zone } from 'luxon';
import { DAY_MS, MINUTE_MS } from '../platform';

/** A zone's clock. A reading is the date and time that it shows, as milliseconds since it showed 1970. */
export class LocalClock {
  private readonly offsetsByDay = new Map<number, number>();

  constructor(private readonly zone: Zone) {}

  readingAt(time: Date): number {
    return time.getTime() + this.offsetAt(time.getTime());
  }

  /** Such as `2030-11-11 10:00`. */
  nameOf(time: Date): string {
    return textOf(this.readingAt(time));
  }

  /** A reading that the clock repeats counts the first time, and one that it skips comes that much later. */
  timeOf(reading: number): number {
    const [before, after] = [
      reading - this.offsetAt(reading - DAY_MS),
      reading - this.offsetAt(reading + DAY_MS),
    ];
    const shows = (ms: number) => ms + this.offsetAt(ms) === reading;
    return !shows(before) && shows(after) ? after : before;
  }

  /** When the clock first shows this reading or a later one. For one that it skips, that is when it jumps. */
  reaches(reading: number): number {
    let after = this.timeOf(reading);
    let before = after - (this.readingAt(new Date(after)) - reading);
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (this.readingAt(new Date(middle)) < reading) before = middle;
      else after = middle;
    }
    return after;
  }

  /** Asking the zone is slow, and thousands of slots are laid out while rows are locked. No clock changes twice in a day. */
  private offsetAt(ms: number): number {
    const day = Math.floor(ms / DAY_MS);
    const first = this.offsetOn(day);
    return first === this.offsetOn(day + 1) ? first : this.zone.offset(ms) * MINUTE_MS;
  }

  private offsetOn(day: number): number {
    const offset = this.offsetsByDay.get(day) ?? this.zone.offset(day * DAY_MS) * MINUTE_MS;
    this.offsetsByDay.set(day, offset);
    return offset;
  }
}

export const textOf = (reading: number) => new Date(reading).toISOString().slice(0, 16).replace('T', ' ');
