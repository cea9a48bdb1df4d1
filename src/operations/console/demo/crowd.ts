import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import { type Offer, Pauses, pourIn, replyOf, shop } from '../../../crowd';
import { present, refuse, type Result } from '../../../platform';
import { DemoHost, newUserId } from './demo-host';

const ARRIVALS = { people: 3_000, seconds: 30, shape: 'wave' } as const;
/** On a slow machine, no more users are sent while this many are still there. */
const MAX_PRESENT = 300;
/** Whoever has not been called by then walks away, and their turn will lapse. */
const PATIENCE_MS = 90_000;

export interface CrowdView {
  users: number;
  seconds: number;
}

type Visit = (userId: string, pauses: Pauses) => Promise<unknown>;

/** Simulated users. One crowd runs at a time. */
@Injectable()
export class Crowd implements OnModuleDestroy {
  private readonly logger = new Logger('Crowd');
  private running?: { pauses: Pauses; ended: Promise<void> };

  constructor(private readonly host: DemoHost) {}

  /** Each user sends this one request. */
  posting(path: string, asked?: object): Result<CrowdView> {
    return this.start((userId) => this.host.sendAs(userId, { path, asked }));
  }

  /** Each user tries one of them. */
  atSales(sales: Offer[]): Result<CrowdView> {
    return this.start((userId, pauses) =>
      shop(present(sales[randomInt(sales.length)]), {
        pauses,
        ask: (call) => this.host.sendAs(userId, call).then(({ status, body }) => replyOf(status, body)),
        fund: (amount) => this.host.fund(userId, amount),
      }),
    );
  }

  async onModuleDestroy(): Promise<void> {
    this.running?.pauses.sendHome();
    await this.running?.ended;
  }

  private start(visit: Visit): Result<CrowdView> {
    if (this.running) return refuse('invalid_state', 'The last crowd is still running.');
    const pauses = new Pauses();
    this.running = { pauses, ended: this.run(visit, pauses).finally(() => (this.running = undefined)) };
    return { users: ARRIVALS.people, seconds: ARRIVALS.seconds };
  }

  private async run(visit: Visit, pauses: Pauses): Promise<void> {
    let presentCount = 0;
    void pauses.wait(PATIENCE_MS).then(() => pauses.sendHome());
    await pourIn(ARRIVALS, pauses, async () => {
      if (presentCount >= MAX_PRESENT) return;
      presentCount++;
      await visit(newUserId('fan'), pauses).catch((error: Error) =>
        this.logger.warn(`A simulated user gave up: ${error.message}`),
      );
      presentCount--;
    });
    pauses.sendHome();
  }
}
