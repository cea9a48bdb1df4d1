import { randomFillSync } from 'node:crypto';

const TIME_DIGITS = 9;
const COUNTER_DIGITS = 2;
const RANDOM_BYTES = 10;

const pool = Buffer.alloc(RANDOM_BYTES * 512);
let poolOffset = pool.length;
let last = { timeMs: -1, prefix: '', counter: 0 };

export function isId(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-z]{6,32}$/.test(value);
}

/**
 * An id is its creation time, a counter within that millisecond, and 80 random bits. The time makes
 * inserts append to their indexes, and lets the primary key answer "newest first" and "from, to".
 */
export function newId(now: Date): string {
  if (now.getTime() !== last.timeMs) last = { timeMs: now.getTime(), prefix: idFloor(now), counter: 0 };
  if (poolOffset === pool.length) {
    randomFillSync(pool);
    poolOffset = 0;
  }
  const counter = (last.counter++ % 36 ** COUNTER_DIGITS).toString(36).padStart(COUNTER_DIGITS, '0');
  return last.prefix + counter + pool.toString('hex', poolOffset, (poolOffset += RANDOM_BYTES));
}

/** Sorts before every id made at `time` or later, and after every earlier one. */
export function idFloor(time: Date): string {
  return time.getTime().toString(36).padStart(TIME_DIGITS, '0');
}

export function timeOfId(id: string): Date {
  return new Date(parseInt(id.slice(0, TIME_DIGITS), 36));
}
