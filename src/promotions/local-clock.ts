import { DateTime, type Zone } from 'luxon';

const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** A zone's clock. A reading is the date and time that it shows, as milliseconds since it showed 1970. */
export class LocalClock {
  constructor(private readonly zone: Zone) {}

  readingAt(time: Date): number {
    return time.getTime() + this.zone.offset(time.getTime()) * MINUTE_MS;
  }

  /** Such as `2030-11-11 10:00`. */
  nameOf(time: Date): string {
    return textOf(this.readingAt(time));
  }

  /** A reading that the clock repeats counts the first time, and one that it skips comes that much later. */
  timeOf(reading: number): number {
    const local = DateTime.fromMillis(reading, { zone: 'utc' }).setZone(this.zone, { keepLocalTime: true });
    return Math.min(...local.getPossibleOffsets().map((each) => each.toMillis()));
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
}

export const textOf = (reading: number) => new Date(reading).toISOString().slice(0, 16).replace('T', ' ');
