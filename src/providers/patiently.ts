import { setTimeout as sleep } from 'node:timers/promises';
import { ignoreOutage } from '../platform';

const TRIES = 5;
const PAUSE_MS = 1_000;

/** A day may take thousands of calls, so one that fails or meets a limit does not start it all again. */
export async function patiently<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 1; tries < TRIES; tries++) {
    const done = await call().then((result) => ({ result }), ignoreOutage);
    if (done) return done.result;
    await sleep(tries * PAUSE_MS);
  }
  return call();
}
