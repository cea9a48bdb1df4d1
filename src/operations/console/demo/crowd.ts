import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { present, refuse, type Result, sum } from '../../../platform';
import type { SaleView } from '../../../seckill';
import { DemoHost, newUserId } from './demo-host';

const WAVE_MS = 250;
const PEAK_WAVE = 40;
/** On a slow machine, no more users are sent while this many wait for an answer. */
const MAX_WAITING = 300;
const PAYING_SHARE = 0.8;
const ADDRESS = { phone: '000', line1: '1 Demo Street', city: 'Demo' };
const LOOK_MS = 2_000;
const MAX_LOOKS = 30;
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
  posting(url: `/${string}`, payload?: object): Result<CrowdView> {
    return this.start((userId) => this.host.sendAs(userId, `POST ${url}`, payload));
  }

  /** Each user tries one of them. */
  atSales(sales: SaleView[]): Result<CrowdView> {
    return this.start((userId) => this.shop(userId, present(sales[randomInt(sales.length)])));
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await this.running;
  }

  private async shop(userId: string, { id, price, roomId, delivery }: SaleView): Promise<void> {
    const pass = roomId ? await this.waitForPass(userId, roomId) : undefined;
    if (pass === null) return;
    const { body } = await this.host.sendAs<{ orderId?: string }>(userId, `POST /v1/sales/${id}/purchases`, {
      pass,
    });
    if (!body.orderId || Math.random() > PAYING_SHARE) return;
    const option = delivery?.options[0];
    if (option) {
      const address = { ...ADDRESS, name: userId, country: option.countries?.[0] ?? 'CN' };
      await this.host.sendAs(userId, `PUT /v1/orders/${body.orderId}/delivery`, {
        option: option.code,
        address,
      });
    }
    const total = price + (option?.fee ?? 0);
    if (total > 0) await this.host.fund(userId, total);
    await this.host.sendAs(userId, `POST /v1/orders/${body.orderId}/pay`);
  }

  /** Joining again finds the same place. A user who is not called in time walks away, and the turn will lapse. */
  private async waitForPass(userId: string, roomId: string): Promise<string | null> {
    for (let looks = 0; looks < MAX_LOOKS && !this.stopping; looks++) {
      const { body } = await this.host.sendAs<{ status: unknown; pass?: string | null }>(
        userId,
        `POST /v1/rooms/${roomId}/places`,
      );
      if (body.status !== 'entered' && body.status !== 'waiting') return body.pass ?? null;
      await sleep(LOOK_MS);
    }
    return null;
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
