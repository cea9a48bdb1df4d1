import { useEffect, useState } from 'preact/hooks';

const SAMPLES = 8;
/** No answer is this old, so the device's clock has been set. */
const JUMP_MS = 20_000;
/** `setTimeout` overflows at 25 days, and stands still while a phone sleeps. */
const LONGEST_WAIT_MS = 1_000;

let offsetsMs: number[] = [];

/** An answer is a little old when it arrives, so the largest offset is the truest, and is never ahead of the server. */
export function noteServerTime<View extends { serverTime: string }>(view: View): View {
  const offsetMs = Date.parse(view.serverTime) - Date.now();
  offsetsMs = [...offsetsMs.filter((each) => each - offsetMs < JUMP_MS), offsetMs].slice(-SAMPLES);
  return view;
}

/** The server's time. A phone's own clock may be minutes out. */
export const now = () => Date.now() + (offsetsMs.length > 0 ? Math.max(...offsetsMs) : 0);

export const msUntil = (instant: string | number) => new Date(instant).getTime() - now();

/** Draws the component again when the next of these moments comes. */
export function useMoments(...moments: (string | number | null | undefined)[]): void {
  const [, draw] = useState({});
  const drawnAtMs = now();
  const nextMs = Math.min(
    ...moments.map((each) => new Date(each ?? 0).getTime()).filter((ms) => ms > drawnAtMs),
  );
  useEffect(() => {
    let timer: number;
    const wait = () => {
      if (msUntil(nextMs) <= 0) draw({});
      else timer = setTimeout(wait, Math.min(msUntil(nextMs), LONGEST_WAIT_MS));
    };
    if (nextMs < Infinity) wait();
    return () => clearTimeout(timer);
  }, [nextMs]);
}

/** The whole seconds that are left, with a fresh drawing as each one passes. */
export function useSecondsUntil(instant: string | number): number {
  const seconds = Math.max(0, Math.ceil(msUntil(instant) / 1_000));
  useMoments(seconds > 0 ? new Date(instant).getTime() - (seconds - 1) * 1_000 : undefined);
  return seconds;
}
