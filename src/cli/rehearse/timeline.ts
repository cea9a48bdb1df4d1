import type { Reply, Step } from '../../crowd';
import type { Strain } from '../../rehearsals';

/** An answer that takes longer than this is one that a person notices. */
export const SLOW_MS = 500;

export const OUTCOMES = ['served', 'refused', 'pending', 'limited', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Some requests: those of one second, of one step, or all. */
export class Tally {
  readonly outcomes = Object.fromEntries(OUTCOMES.map((each) => [each, 0])) as Record<Outcome, number>;
  /** Those that were slow, stayed pending or failed. */
  troubled = 0;
  /** Of the slow ones, those that spent most of their time waiting for one of this process's connections. */
  queued = 0;
  private readonly latencies: number[] = [];
  private sorted = new Float64Array();

  get count(): number {
    return this.latencies.length;
  }

  add(outcome: Outcome, ms: number, queuedMs: number): void {
    this.outcomes[outcome]++;
    this.latencies.push(ms);
    if (outcome === 'limited') return;
    if (ms > SLOW_MS || outcome === 'pending' || outcome === 'failed') this.troubled++;
    if (ms > SLOW_MS && queuedMs > ms / 2) this.queued++;
  }

  /** The time within which this share of them was answered. */
  percentile(share: number): number | undefined {
    if (this.sorted.length !== this.count) this.sorted = Float64Array.from(this.latencies).sort();
    return this.sorted[Math.max(Math.ceil(share * this.count) - 1, 0)];
  }
}

function outcomeOf({ status }: Reply): Outcome {
  if (status === 0 || status >= 500) return 'failed';
  if (status === 429) return 'limited';
  return status === 202 ? 'pending' : status < 400 ? 'served' : 'refused';
}

/** What the crowd saw, over time. Times are milliseconds since the first person came. */
export class Timeline {
  readonly all = new Tally();
  readonly steps = new Map<Step, Tally>();
  /** By the second in which they were meant to be sent. */
  readonly seconds: Tally[] = [];
  /** By the second in which they ended. */
  readonly endings: Tally[] = [];
  /** This process's own. */
  readonly strains: (Strain & { atMs: number })[] = [];
  /** The 429s that came from Qiang itself, which alone puts the wait into the body. */
  limitedByQiang = 0;
  /** People whom this process sent more than `SLOW_MS` after their time. */
  latecomers = 0;

  constructor(readonly startMs: number) {}

  get nowMs(): number {
    return performance.now() - this.startMs;
  }

  /** The wait for a connection counts, as it would for a person. */
  add(step: Step, reply: Reply, askedAtMs: number, sentAtMs: number): void {
    const { nowMs } = this;
    const [outcome, second] = [outcomeOf(reply), Math.floor(Math.max(nowMs, 0) / 1_000)];
    while (this.seconds.length <= second) {
      this.seconds.push(new Tally());
      this.endings.push(new Tally());
    }
    if (!this.steps.has(step)) this.steps.set(step, new Tally());
    for (const tally of [
      this.all,
      this.steps.get(step),
      this.endings[second],
      this.seconds[Math.floor(Math.max(askedAtMs, 0) / 1_000)],
    ])
      tally?.add(outcome, nowMs - askedAtMs, sentAtMs - askedAtMs);
    if (outcome === 'limited' && reply.retryAfterSeconds) this.limitedByQiang++;
  }
}
