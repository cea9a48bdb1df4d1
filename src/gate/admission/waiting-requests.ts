import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { groupBy, ignoreOutage, Redis, type Role, ROLE, Subscriber } from '../../platform';
import type { Outcome } from '../entry';
import type { Settled } from '../journal/journal';

/** Carries outcomes to the requests that wait for them. A lost one costs only the wait: it ends as 202. */
@Injectable()
export class WaitingRequests {
  readonly address = randomUUID().slice(-12);
  private readonly waiting = new Map<string, (outcome: Outcome | undefined) => void>();

  constructor(
    private readonly redis: Redis,
    subscriber: Subscriber,
    @Inject(ROLE) role: Role,
  ) {
    if (role === 'worker') return;
    subscriber.listen(this.channelOf(this.address), (message) => {
      for (const [entryId, outcome] of JSON.parse(message) as [string, Outcome][])
        this.waiting.get(entryId)?.(outcome);
    });
  }

  /** Call it before the gate is asked, since the outcome can overtake the gate's reply, and `forget` after. */
  expect(entryId: string): Promise<Outcome | undefined> {
    return new Promise((resolve) => this.waiting.set(entryId, resolve));
  }

  /** Ends the wait with no outcome. */
  forget(entryId: string): void {
    this.waiting.get(entryId)?.(undefined);
    this.waiting.delete(entryId);
  }

  deliver(settled: Settled[]): void {
    const elsewhere: { address: string; delivery: [string, Outcome] }[] = [];
    for (const { entries, outcomes } of settled) {
      entries.forEach(({ id, replyTo: address }, index) => {
        const outcome = outcomes[index];
        if (!outcome || address === undefined) return;
        if (address === this.address) this.waiting.get(id)?.(outcome);
        else elsewhere.push({ address, delivery: [id, outcome] });
      });
    }
    for (const [address, own] of groupBy(elsewhere, ({ address }) => address)) {
      const channel = this.channelOf(address);
      const message = JSON.stringify(own.map(({ delivery }) => delivery));
      void this.redis.call(channel, (client) => client.publish(channel, message)).catch(ignoreOutage);
    }
  }

  private channelOf(address: string): string {
    return this.redis.key('outcomes', address);
  }
}
