import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { groupBy, ignoreOutage, Redis, type Role, ROLE, Subscriber } from '../../platform';
import type { Outcome } from '../entry';
import type { Settled } from '../journal/journal';

export const WAIT_MS = 2_000;
/** One timer for all waits costs much less than one for each. */
const SWEEP_MS = 20;

interface Waiter {
  end: (outcome: Outcome | undefined) => void;
  deadlineMs: number;
}

/** Carries outcomes to the requests that wait for them. A lost one costs only the wait: it ends as 202. */
@Injectable()
export class WaitingRequests {
  readonly address = randomUUID().slice(-12);
  private readonly waiting = new Map<string, Waiter>();
  private sweep?: NodeJS.Timeout;

  constructor(
    private readonly redis: Redis,
    subscriber: Subscriber,
    @Inject(ROLE) role: Role,
  ) {
    if (role === 'worker') return;
    subscriber.listen(this.channelOf(this.address), (message) => {
      for (const [entryId, outcome] of JSON.parse(message) as [string, Outcome][])
        this.waiting.get(entryId)?.end(outcome);
    });
  }

  /**
   * Gives nothing if no outcome comes within `WAIT_MS`. Call it before the gate is asked, since the outcome can
   * overtake the gate's reply, and `forget` after.
   */
  expect(entryId: string): Promise<Outcome | undefined> {
    this.sweep ??= setTimeout(() => this.endLateWaits(), SWEEP_MS);
    return new Promise((end) => this.waiting.set(entryId, { end, deadlineMs: performance.now() + WAIT_MS }));
  }

  forget(entryId: string): void {
    this.waiting.delete(entryId);
  }

  deliver(settled: Settled[]): void {
    const elsewhere: { address: string; delivery: [string, Outcome] }[] = [];
    for (const { entries, outcomes } of settled) {
      entries.forEach(({ id, replyTo: address }, index) => {
        const outcome = outcomes[index];
        if (!outcome || address === undefined) return;
        if (address === this.address) this.waiting.get(id)?.end(outcome);
        else elsewhere.push({ address, delivery: [id, outcome] });
      });
    }
    for (const [address, own] of groupBy(elsewhere, ({ address }) => address)) {
      const channel = this.channelOf(address);
      const message = JSON.stringify(own.map(({ delivery }) => delivery));
      void this.redis.call(channel, (client) => client.publish(channel, message)).catch(ignoreOutage);
    }
  }

  /** The waits are in the order of their deadlines. */
  private endLateWaits(): void {
    const nowMs = performance.now();
    for (const [entryId, { end, deadlineMs }] of this.waiting) {
      if (deadlineMs > nowMs) break;
      end(undefined);
      this.forget(entryId);
    }
    this.sweep = this.waiting.size > 0 ? this.sweep?.refresh() : undefined;
  }

  private channelOf(address: string): string {
    return this.redis.key('outcomes', address);
  }
}
