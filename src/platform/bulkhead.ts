import pLimit, { type LimitFunction } from 'p-limit';
import { Outage } from './refusal';

const MAX_WAITING = 2_000;
const MAX_WAIT_MS = 5_000;

/**
 * Keeps one kind of work to its share of the MySQL pool. The rest of it queues here rather than in the
 * pool, where every other kind would have to wait behind it.
 */
export class Bulkhead {
  private readonly limit: LimitFunction;

  constructor(poolSize: number, share = 1 / 4) {
    this.limit = pLimit(Math.floor(poolSize * share));
  }

  /** Throws `Outage` if the queue is too long or too slow. `work` must not enter the same bulkhead again. */
  async run<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= MAX_WAITING) throw crowded();
    const queuedAtMs = performance.now();
    return this.limit(() => {
      if (performance.now() - queuedAtMs > MAX_WAIT_MS) throw crowded();
      return work();
    });
  }
}

const crowded = () => new Outage('Too many requests are waiting for MySQL');
