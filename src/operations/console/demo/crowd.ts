import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { present, refuse, type Result, sum } from '../../../platform';
import { DemoHost, newUserId } from './demo-host';

const WAVE_MS = 250;
const PEAK_WAVE = 40;
/** On a slow machine, no more users are sent while this many wait for an answer. */
const MAX_WAITING = 300;
const PAYING_SHARE = 0.8;
/** Users per wave, for 30 s: they pour in, and thin out. */
const WAVES = Array.from({ length: 120 }, (_, index) => {
  const time = (index + 1) / 30;
  return Math.ceil(PEAK_WAVE * time * Math.exp(1 - time));
});

export interface CrowdView {
  users: number;
  seconds: number;
}

/** Simulated users. One crowd runs at a time. */
@Injectable()
export class Crowd implements OnModuleDestroy {
  private readonly logger = new Logger('Crowd');
  private running?: Promise<void>;
  private stopping = false;

  constructor(private readonly host: DemoHost) {}

  /** Each user sends this one request. */
  posting(url: string, payload?: object): Result<CrowdView> {
    return this.start((userId) => this.host.postAs(userId, url, payload));
  }

  /** Each user tries one of them. */
  atSales(sales: { id: string; price: number }[]): Result<CrowdView> {
    return this.start(async (userId) => {
      const { id, price } = present(sales[randomInt(sales.length)]);
      const { body } = await this.host.postAs<{ orderId?: string }>(userId, `/v1/sales/${id}/purchases`);
      if (!body.orderId || Math.random() > PAYING_SHARE) return;
      if (price > 0) await this.host.fund(userId, price);
      await this.host.postAs(userId, `/v1/orders/${body.orderId}/pay`);
    });
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await this.running;
  }

  private start(act: (userId: string) => Promise<unknown>): Result<CrowdView> {
    if (this.running) return refuse('invalid_state', 'The last crowd is still running.');
    this.running = this.run(act).finally(() => (this.running = undefined));
    return { users: sum(WAVES, (size) => size), seconds: (WAVES.length * WAVE_MS) / 1_000 };
  }

  private async run(act: (userId: string) => Promise<unknown>): Promise<void> {
    const waiting = new Set<Promise<unknown>>();
    for (const size of WAVES) {
      if (this.stopping) break;
      for (let sent = 0; sent < size && waiting.size < MAX_WAITING; sent++) {
        const visit: Promise<unknown> = act(newUserId('fan'))
          .catch((error: Error) => this.logger.warn(`A simulated user gave up: ${error.message}`))
          .finally(() => waiting.delete(visit));
        waiting.add(visit);
      }
      await sleep(WAVE_MS);
    }
    await Promise.all(waiting);
  }
}
