import { Inject, Injectable } from '@nestjs/common';
import { Outage, SETTINGS, type Settings } from '../platform';

const MAX_WAITING = 2_000;
const MAX_WAIT_MS = 5_000;

/**
 * Keeps users to half of the MySQL pool. They queue here rather than in the pool, where operators and
 * settlement would have to wait behind them.
 */
@Injectable()
export class UserLane {
  private free: number;
  private readonly waiting: (() => void)[] = [];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.free = Math.floor(settings.mysqlPoolSize / 2);
  }

  /** Throws `Outage` if the queue is too long or too slow. `work` must not enter the lane again. */
  async run<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.waiting.length >= MAX_WAITING) throw crowded();
    const queuedAtMs = performance.now();
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      if (performance.now() - queuedAtMs > MAX_WAIT_MS) throw crowded();
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

const crowded = () => new Outage('Too many requests are waiting for MySQL');
