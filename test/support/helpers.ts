import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** G5's promise. */
const RECOVERY_MS = 15_000;
/** Qiang's clock is its estimate of MySQL's. */
const CLOCKS_DIFFER_MS = 100;
const MAX_LEAD_SECONDS = 16;

/** The running deployments of this file that are `hurried`. */
export const hurried = new Set();
/** Most waits end before the first of these, and one that outlasts them is waiting for something other than a tick. */
const TICKS_AFTER_MS = [40, 140, 300, 550, 1_400, 2_500];

/** Repeats `check` until it neither throws nor returns `false`, and returns its result. */
export async function eventually(check, { timeoutMs = RECOVERY_MS, intervalMs = 50 } = {}) {
  const startMs = Date.now();
  const deadline = startMs + timeoutMs;
  for (let ticks = 0; ;) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    if (Date.now() + intervalMs / 2 - startMs >= TICKS_AFTER_MS[ticks]) {
      for (const deployment of hurried) deployment.tick();
      ticks++;
    }
    await sleep(intervalMs);
  }
}

/** Calls `act(0)` to `act(count - 1)`, many at a time, and returns the results in that order. */
export async function rush(count, act, { concurrency = 256 } = {}) {
  const results = new Array(count);
  let next = 0;
  const runner = async () => {
    while (next < count) {
      const index = next++;
      results[index] = await act(index);
    }
  };
  await Promise.all(Array.from({ length: Math.min(count, concurrency) }, runner));
  return results;
}

/** A refusal's code, or else the status. */
export const outcomeOf = (response) => response.body?.code ?? response.status;

export function countBy(items, keyOf) {
  const counts = {};
  for (const key of items.map(keyOf)) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

/** For example `{ 201: 100, sold_out: 900 }`. */
export const tally = (responses) => countBy(responses, outcomeOf);

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

/**
 * For a test that needs things done before a moment comes. `prepare(at)` does them, and asserts nothing that the moment
 * changes. If it ends too late, it is run again with more time. Resolves with its result and `at`.
 */
export async function beforeMoment(prepare, leadSeconds = 0.5) {
  const at = inSeconds(leadSeconds);
  const [outcome] = await Promise.allSettled([prepare(at)]);
  const isLate = Date.now() > Date.parse(at) - CLOCKS_DIFFER_MS;
  if (isLate && leadSeconds < MAX_LEAD_SECONDS) return beforeMoment(prepare, 2 * leadSeconds);
  if (outcome.status === 'rejected') throw outcome.reason;
  return { ...outcome.value, at };
}

export const unique = (prefix) => `${prefix}_${randomBytes(6).toString('hex')}`;
