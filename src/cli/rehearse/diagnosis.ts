import { groupBy, sum } from '../../platform';
import type { Strain, VitalsView } from '../../rehearsals';
import { SLOW_MS, type Tally, type Timeline } from './timeline';

/** A process that has work for this percentage of its time has no room for more. */
const SATURATED = 85;
/** A healthy server answers a trivial question in a few milliseconds, and a healthy journal is emptied in tens. */
const [SLOW_TRIP_MS, OLD_JOURNAL_MS] = [50, 250];
const [TURNS_PER_TRIP, GIVE_UP_MS] = [8, 1_500];
/** It held if no step had more trouble than the first, and no more requests than the second were lost or limited. */
const [TROUBLED_SHARE, LOST_SHARE] = [0.05, 0.01];

export type Cause =
  | 'proxy_limit'
  | 'qiang_limit'
  | 'generator'
  | 'connections'
  | 'api'
  | 'workers'
  | 'no_worker'
  | 'stall'
  | 'mysql'
  | 'redis'
  | 'between';

export type Sample = Omit<VitalsView, 'at'> & { atMs: number };

/** How each part stood in one second. A figure is missing if that part reported nothing then. */
export interface Moment {
  api?: Strain;
  workers?: Strain;
  generator?: Strain;
  /** `Infinity` if no process got an answer. */
  mysqlMs?: number;
  redisMs?: number;
  journalAgeMs?: number;
}

export interface Diagnosis {
  /** By second. */
  moments: Moment[];
  /** With the requests that each held up, the most first. There is none if the deployment held. */
  bottlenecks: { cause: Cause; requests: number; worst: Moment; seconds: number[] }[];
}

const highest = (values: number[]) =>
  values.length > 0 ? values.reduce((a, b) => Math.max(a, b)) : undefined;
export const isFull = (strain?: Strain) => (strain?.busy ?? 0) >= SATURATED;
const busiest = (strains: Strain[]) => strains.toSorted((a, b) => b.busy - a.busy || b.lagMs - a.lagMs)[0];

/** A busy process is slow to see an answer too. So a server counts as slow only by the process that found it quickest. */
function tripOf(samples: Sample[], server: 'mysqlMs' | 'redisMs'): number | undefined {
  const byProcess = [...groupBy(samples, ({ host, pid }) => `${host} ${pid}`).values()];
  const trips = byProcess.map((own) => highest(own.map((each) => each[server] ?? Infinity)) ?? 0);
  return trips.length > 0 ? Math.min(...trips) : undefined;
}

function momentOf(samples: Sample[], own: Strain[]): Moment {
  return {
    api: busiest(samples.filter(({ role }) => role !== 'worker')),
    workers: busiest(samples.filter(({ role }) => role !== 'api')),
    generator: busiest(own),
    mysqlMs: tripOf(samples, 'mysqlMs'),
    redisMs: tripOf(samples, 'redisMs'),
    journalAgeMs: highest(samples.map(({ journalAgeMs }) => journalAgeMs)),
  };
}

/** What held up the requests of one second, going by how the parts stood while those were under way. */
function causeOf(requests: Tally, moment: Moment): Cause {
  const { api, workers, generator, mysqlMs = 0, redisMs = 0, journalAgeMs = 0 } = moment;
  const slowMs = Math.max(requests.percentile(0.95) ?? 0, SLOW_MS);
  // With every process full, nobody can time a server well: a question waits for several turns, or times out.
  const ownDelayMs =
    isFull(api) && isFull(workers) ? TURNS_PER_TRIP * Math.min(api?.lagMs ?? 0, workers?.lagMs ?? 0) : 0;
  const isSlower = (ms: number, otherMs: number) =>
    Math.min(ms, GIVE_UP_MS) - ownDelayMs >= SLOW_TRIP_MS && (ms === Infinity || ms > 3 * otherMs);
  // Answers that waited in this process were timed as if the deployment had been slow.
  if ((generator?.lagMs ?? 0) > slowMs / 2) return 'generator';
  if (isSlower(mysqlMs, redisMs)) return 'mysql';
  if (isSlower(redisMs, mysqlMs)) return 'redis';
  if (isFull(generator) && (generator?.lagMs ?? 0) > (api?.lagMs ?? 0)) return 'generator';
  if (isFull(api)) return 'api';
  if (journalAgeMs >= OLD_JOURNAL_MS && workers) return isFull(workers) ? 'workers' : 'mysql';
  if (isFull(generator)) return 'generator';
  return requests.queued > requests.troubled / 2 ? 'connections' : 'between';
}

function hasHeld({ all, steps }: Timeline): boolean {
  const isSmooth = [...steps.values()].every(({ troubled, count }) => troubled <= count * TROUBLED_SHARE);
  return isSmooth && all.outcomes.limited + all.outcomes.failed <= all.count * LOST_SHARE;
}

/** `ordered` is below 1 if the sale ended with people waiting for units that were never ordered. */
export function diagnose(timeline: Timeline, samples: Sample[], ordered: number): Diagnosis {
  const { all, seconds, strains, latecomers, limitedByQiang } = timeline;
  // A sample tells of the time before it.
  const between = (fromMs: number, toMs: number) => {
    const isWithin = ({ atMs }: { atMs: number }) => atMs > fromMs && atMs <= toMs;
    return momentOf(samples.filter(isWithin), strains.filter(isWithin));
  };
  const moments = seconds.map((_, second) => between(second * 1_000, (second + 1) * 1_000));
  const whole = between(0, Infinity);
  const alone = (cause: Cause, requests: number) => ({
    moments,
    bottlenecks: [{ cause, requests, worst: whole, seconds: [] }],
  });

  // Behind a limit the deployment never met the crowd, so nothing else can be said of it.
  const { limited } = all.outcomes;
  if (limited > all.count * LOST_SHARE)
    return alone(limitedByQiang > limited / 2 ? 'qiang_limit' : 'proxy_limit', limited);
  if (ordered === 0 && whole.api && !whole.workers) return alone('no_worker', all.troubled);
  if (hasHeld(timeline)) {
    if (ordered < 1) return alone('stall', 0);
    const people = timeline.steps.get('join')?.count ?? all.count;
    return latecomers > people * TROUBLED_SHARE
      ? alone('generator', latecomers)
      : { moments, bottlenecks: [] };
  }

  const troubles = seconds.flatMap((requests, second) => {
    if (requests.troubled === 0) return [];
    const moment = between(
      second * 1_000,
      (second + 1) * 1_000 + Math.max(requests.percentile(0.5) ?? 0, SLOW_MS),
    );
    return { second, moment, requests: requests.troubled, cause: causeOf(requests, moment) };
  });
  if (troubles.length === 0) return alone('between', 0);
  const bottlenecks = [...groupBy(troubles, ({ cause }) => cause)].map(([cause, own]) => ({
    cause,
    requests: sum(own, ({ requests }) => requests),
    worst: own.reduce((a, b) => (b.requests > a.requests ? b : a)).moment,
    seconds: own.map(({ second }) => second),
  }));
  return { moments, bottlenecks: bottlenecks.sort((a, b) => b.requests - a.requests) };
}
