import { fromJsonText } from '../platform';

/** How many people had been called by each of some moments, oldest first. */
export type CallLog = [atMs: number, called: number][];

/** Calls are logged at the end of such a step, which errs on the side of the rate. */
const STEP_MS = 20;
/** The log is exact for this long, and then thins out to a sixteenth of its age. */
const EXACT_MS = 2_000;
const AGE_PER_GAP = 16;

export const callLogOf = ({ calls }: { calls: string | null }) => fromJsonText<CallLog>(calls) ?? [];

export function calledBy(log: CallLog, atMs: number): number {
  return log.findLast(([loggedMs]) => loggedMs <= atMs)?.[1] ?? 0;
}

export function withCalls(log: CallLog, nowMs: number, called: number): CallLog {
  const atMs = Math.max(Math.ceil(nowMs / STEP_MS) * STEP_MS, log.at(-1)?.[0] ?? 0);
  const kept: CallLog = [];
  for (const point of [...log.filter(([loggedMs]) => loggedMs < atMs), [atMs, called] as CallLog[number]]) {
    const [ageMs, beforeLastMs] = [nowMs - point[0], kept.at(-2)?.[0] ?? -Infinity];
    if (ageMs > EXACT_MS && point[0] - beforeLastMs < ageMs / AGE_PER_GAP) kept.pop();
    kept.push(point);
  }
  return kept;
}
