import { setTimeout as sleep } from 'node:timers/promises';
import type { Tx } from '../../platform';

// A process that finds a subject shut, under its row lock, may go by that for a moment: it has a lease. Nobody
// records leases. Instead, whoever opens a shut subject again keeps it quiet until any lease must be over, and
// settlement lets nobody win meanwhile. So a list of the winners stays whole for as long as the lease lasts.

export const LEASE_MS = 200;
/** Redis's clock may run this far ahead of MySQL's before an entry is timed by MySQL's. */
export const CLOCK_SLACK_MS = 1_000;
/** Processes agree on MySQL's time only to within a round trip. */
const QUIET_MS = LEASE_MS + 20;

interface Reopenable {
  id: string;
  quietUntil: Date | null;
}

/** How long a lease that is taken at `now` may last, if the subject is as it is until `untilMs`. */
export function leaseLengthMs(untilMs: number, now: Date): number {
  return Math.min(untilMs - CLOCK_SLACK_MS - now.getTime(), LEASE_MS);
}

/** Call it under the row lock, for a change that may let someone win before `shutUntilMs`. */
export function keepQuiet(row: Reopenable, shutUntilMs: number, now: Date): void {
  if (leaseLengthMs(shutUntilMs, now) > 0) row.quietUntil = new Date(now.getTime() + QUIET_MS);
}

export const isQuiet = ({ quietUntil }: Reopenable, now: Date) => quietUntil !== null && quietUntil > now;

/** For settlement: a quiet subject's entries come back later, as if its row were locked. */
export function skipQuiet(tx: Tx, rows: Iterable<Reopenable>): void {
  for (const row of rows) if (isQuiet(row, tx.now)) tx.skipped.add(row.id);
}

/** Whoever changes a subject waits this out, so that every process shows the change once it is answered. */
export async function outwaitQuiet(row: Reopenable, now: Date): Promise<void> {
  if (isQuiet(row, now)) await sleep(Math.min(Number(row.quietUntil) - now.getTime(), QUIET_MS));
}
