import { randomBytes, randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { signToken } from '../../../access';
import type { Call } from '../../../crowd';
import { PayeesService } from '../../../payouts';
import { Answer, type IdempotencyKey, type Settings, SETTINGS } from '../../../platform';
import { PromotionsService } from '../../../promotions';
import { RainsService } from '../../../rains';
import { SalesService } from '../../../seckill';
import { TransfersService } from '../../../wallets';

const POCKET_MONEY = 50_000;
const PACKET = { amount: 88_800, count: 400 };
const SALE = { sku: 'demo-teapot', price: 1_990, listPrice: 19_900, paymentWindowSeconds: 60 };
const DROP = { sizes: [38, 39, 40, 41, 42, 43, 44, 45], quantity: 60, price: 19_900, listPrice: 89_900 };
const LINE = {
  releases: [{ quantity: 200 }],
  waitingRoom: { rate: 10, passSeconds: 30 },
  delivery: { options: [{ code: 'post', title: 'EMS', fee: 1_200 }] },
  paymentWindowSeconds: 180,
};
const COUNTDOWN_MS = 10_000;
const RAFFLE = { sku: 'demo-book', price: 9_900, releases: [{ quantity: 200 }], paymentWindowSeconds: 30 };
const RAFFLE_OPEN_MS = 30_000;
const RAIN = { countdownMs: 5_000, lengthMs: 15_000, amount: 88_800, count: 300, coupons: 60 };
const RAIN_TERMS = { title: '红包雨', tapsPerRound: 60, winsPerUser: 12, odds: 0.35 };
const SALE_LENGTH_MS = 15 * 60_000;
const RELEASE = { quantity: 150, everyMs: 15_000, count: 4 };

export const newUserId = (kind: string) => `${kind}-${randomBytes(4).toString('hex')}`;

const demoKey = (key: string = randomUUID()): IdempotencyKey => ({
  scope: 'demo',
  key,
  fingerprint: () => 'demo',
});

/** Plays the application that Qiang would sit behind: it signs users in, funds them, and puts things on. */
@Injectable()
export class DemoHost {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly sales: SalesService,
    private readonly promotions: PromotionsService,
    private readonly rains: RainsService,
    private readonly transfers: TransfersService,
    private readonly payees: PayeesService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async welcome(): Promise<{ userId: string; token: string }> {
    const userId = newUserId('guest');
    await this.fund(userId, POCKET_MONEY);
    await this.payees.set(userId, { provider: 'pretend', account: userId });
    return { userId, token: signToken(this.settings, userId) };
  }

  async sendPacket(greeting: string, key?: string): Promise<Answer<unknown>> {
    await this.fund('grandma', PACKET.amount, key);
    return this.sendAs('grandma', { path: '/v1/packets', asked: { ...PACKET, greeting }, key });
  }

  startSale(title: string, key?: string) {
    const startMs = Date.now() + COUNTDOWN_MS;
    const releases = Array.from({ length: RELEASE.count }, (_, index) => ({
      quantity: RELEASE.quantity,
      at: new Date(startMs + index * RELEASE.everyMs),
    }));
    const window = { startsAt: new Date(startMs), endsAt: new Date(startMs + SALE_LENGTH_MS) };
    return this.sales.create(demoKey(key), { ...SALE, ...window, title, releases });
  }

  /** A sale with a waiting room, and with an address to give. */
  startLine(title: string, key?: string) {
    const startsAt = new Date(Date.now() + 2 * COUNTDOWN_MS);
    const endsAt = new Date(startsAt.getTime() + SALE_LENGTH_MS);
    return this.sales.create(demoKey(key), { ...SALE, ...LINE, startsAt, endsAt, title });
  }

  /** A shoe in eight sizes, one pair a person. */
  startDrop(title: string, key?: string) {
    const { sizes, quantity, price, listPrice } = DROP;
    const startsAt = new Date(Date.now() + COUNTDOWN_MS);
    const terms = { price, listPrice, startsAt, endsAt: new Date(startsAt.getTime() + SALE_LENGTH_MS) };
    const sales = sizes.map((size) => ({
      ...terms,
      sku: `demo-shoe-${size}`,
      title: `${title} ${size}`,
      paymentWindowSeconds: SALE.paymentWindowSeconds,
      metadata: { size: String(size) },
      releases: [{ quantity }],
    }));
    return this.promotions.create(demoKey(key), { title, perUserLimit: 1, sales });
  }

  startRaffle(title: string, key?: string) {
    const [closesAt, endsAt] = [new Date(Date.now() + RAFFLE_OPEN_MS), new Date(Date.now() + SALE_LENGTH_MS)];
    return this.sales.create(demoKey(key), { ...RAFFLE, title, raffle: { closesAt }, endsAt });
  }

  /** One round, with a coupon of this title among its wins. */
  async startRain(title: string, key?: string) {
    const { countdownMs, lengthMs, amount, count, coupons } = RAIN;
    const startMs = Date.now() + countdownMs;
    const prizes = [{ code: 'demo-coupon', title, count: coupons }];
    const rounds = [
      { startsAt: new Date(startMs), endsAt: new Date(startMs + lengthMs), amount, count, prizes },
    ];
    await this.fund('grandma', amount, key);
    return this.rains.create(demoKey(key), { ...RAIN_TERMS, senderId: 'grandma', rounds });
  }

  /** `key` is that of what the money is for, so that a repeat of it deposits nothing more. */
  async fund(userId: string, amount: number, key?: string): Promise<void> {
    const dto = { amount, reference: 'demo' };
    await this.transfers.deposit({ key: demoKey(key && `funds ${key}`), userId, dto, logAction: undefined });
  }

  /** A user's request, through the same hooks and routes as one from the network. */
  async sendAs(userId: string, call: Omit<Call, 'op'>): Promise<Answer<unknown>> {
    const { method = 'POST', path: url, asked: payload, key = randomUUID() } = call;
    const headers = { authorization: `Bearer ${signToken(this.settings, userId)}`, 'idempotency-key': key };
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    const response = await fastify.inject({ method, url, headers, payload });
    return new Answer(response.statusCode, response.json<unknown>());
  }
}
