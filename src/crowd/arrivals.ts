import type { Pauses } from './pauses';

const TICK_MS = 10;

/** A rate of x·e^(−x), summed up to x. */
const waveUpTo = (x: number) => 1 - (1 + x) * Math.exp(-x);

/** The share of a crowd that has come, by the share of its time that has passed. */
export const SHAPES = {
  /** Most come in the first moments, as when a countdown ends. */
  burst: (time: number) => (1 - Math.exp(-8 * time)) / (1 - Math.exp(-8)),
  /** They pour in, are most after a quarter of the time, and thin out. */
  wave: (time: number) => waveUpTo(4 * time) / waveUpTo(4),
  steady: (time: number) => time,
};

export type Shape = keyof typeof SHAPES;

export interface Arrivals {
  people: number;
  seconds: number;
  shape: Shape;
}

/**
 * Begins each person's visit at their time, however slowly the earlier ones are served, and settles when all have ended.
 * `lateMs` is how long this process was held up before it could.
 */
export async function pourIn(
  { people, seconds, shape }: Arrivals,
  pauses: Pauses,
  visit: (person: number, lateMs: number) => Promise<unknown>,
): Promise<void> {
  const visits: Promise<unknown>[] = [];
  const startMs = performance.now();
  for (let tickMs = startMs; visits.length < people && (await pauses.wait(TICK_MS));) {
    const nowMs = performance.now();
    const due = Math.ceil(people * SHAPES[shape](Math.min((nowMs - startMs) / (seconds * 1_000), 1)));
    while (visits.length < due) visits.push(visit(visits.length, nowMs - tickMs - TICK_MS));
    tickMs = nowMs;
  }
  await Promise.all(visits);
}
