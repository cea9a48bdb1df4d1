import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '../database/database';
import { type Chore, leaveChore, takeChore } from './chores.repository';

const TURN_MS = 20_000;
/** A worker that has died holds a chore up for this long. */
const TAKEN_MS = 60_000;

/** Does a little, and says whether more is left. */
type Step = () => Promise<boolean>;

/** Runs work that nobody waits for in a small share of the time, so that a sale hardly notices it. */
@Injectable()
export class Chores implements OnModuleDestroy {
  private readonly stopping = new AbortController();

  constructor(private readonly database: Database) {}

  /** Steps until nothing is left, or for one turn. */
  async pace(step: Step, share = 1 / 10): Promise<void> {
    const { signal } = this.stopping;
    const endMs = performance.now() + TURN_MS;
    for (let isLeft = true; isLeft && !signal.aborted && performance.now() < endMs;) {
      const startMs = performance.now();
      isLeft = await step();
      const restMs = (performance.now() - startMs) * (1 / share - 1);
      await sleep(restMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** The same, unless another worker is at it. That only saves work: a very long step may still run twice. */
  async paceAlone(name: Chore, step: Step, share?: number): Promise<void> {
    if (!(await this.database.session((sql) => takeChore(sql, name, TAKEN_MS)))) return;
    try {
      await this.pace(step, share);
    } finally {
      await this.database.session((sql) => leaveChore(sql, name));
    }
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }
}
