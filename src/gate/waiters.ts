import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { groupBy, ignoreOutage, Redis, ROLE, type Role } from '../platform';
import type { Entry, Outcome } from './entry';

/** Carries outcomes to the requests that wait for them. A lost one costs only the wait: it ends as 202. */
@Injectable()
export class Waiters implements OnModuleInit {
  readonly address = randomUUID().slice(-12);
  private readonly waiting = new Map<string, (outcome: Outcome | undefined) => void>();

  constructor(
    private readonly redis: Redis,
    @Inject(ROLE) private readonly role: Role,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.role === 'worker') return;
    await this.redis.subscribe(this.channelOf(this.address), (message) => {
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

  deliver(entries: Entry[], outcomes: Map<string, Outcome>): void {
    for (const [address, own] of groupBy(entries, ({ replyTo }) => replyTo)) {
      if (address === this.address) {
        for (const { id } of own) this.waiting.get(id)?.(outcomes.get(id));
      } else if (address !== undefined) {
        const channel = this.channelOf(address);
        const message = JSON.stringify(own.map(({ id }) => [id, outcomes.get(id)]));
        void this.redis.call(channel, (client) => client.publish(channel, message)).catch(ignoreOutage);
      }
    }
  }

  private channelOf(address: string): string {
    return this.redis.key('outcomes', address);
  }
}
