import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { hostname } from 'node:os';
import { Journal, partitionOf } from '../gate';
import { Clock, Database, ignoreOutage, Redis, type Role, ROLE, type Settings, SETTINGS } from '../platform';
import { MAX_LIFE_SECONDS } from './rehearsals.dto';
import type { VitalsView } from './rehearsals.view';
import { StrainMeter } from './strain-meter';

const INTERVAL_MS = 500;
/** Of all processes together. The oldest go first. */
const MAX_KEPT = 50_000;

/**
 * While a rehearsal runs, every process notes how it fares. They meet in Redis, because a load balancer would show the
 * crowd only some API processes, and no worker.
 */
@Injectable()
export class Vitals implements OnModuleInit, OnModuleDestroy {
  private readonly currentKey = this.redis.key('rehearsal', 'current');
  private watched?: { id: string; meter: StrainMeter; untilMs: number; unsent: string[] };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly redis: Redis,
    private readonly journal: Journal,
    private readonly clock: Clock,
    @Inject(ROLE) private readonly role: Role,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    if (this.settings.rehearsals === 'off') return;
    const tick = () => Promise.all([this.note(), this.follow()]).catch(ignoreOutage);
    this.timer = setInterval(() => void tick(), INTERVAL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
    this.watched?.meter.stop();
  }

  async begin(id: string, lifeMs: number): Promise<void> {
    await this.redis.call(this.currentKey, (client) => client.set(this.currentKey, id, 'PX', lifeMs));
  }

  async of(id: string): Promise<VitalsView[]> {
    const key = this.keyOf(id);
    const texts = await this.redis.call(key, (client) => client.lrange(key, 0, -1));
    return texts.map((text) => JSON.parse(text) as VitalsView);
  }

  /** What a process notes before it has seen the end expires by itself. */
  async end(id: string): Promise<void> {
    const keys = (await this.current()) === id ? [this.currentKey, this.keyOf(id)] : [this.keyOf(id)];
    await this.redis.call(this.currentKey, (client) => client.unlink(keys));
  }

  /** While Redis is away this throws, and so the process goes on with the rehearsal that it knows. */
  private async follow(): Promise<void> {
    const id = (await this.current()) ?? undefined;
    if (id === this.watched?.id) return;
    this.watched?.meter.stop();
    const untilMs = Date.now() + MAX_LIFE_SECONDS * 1_000;
    this.watched = id ? { id, meter: new StrainMeter(), untilMs, unsent: [] } : undefined;
  }

  private async note(): Promise<void> {
    const { watched, role } = this;
    if (!watched || Date.now() > watched.untilMs) return;
    const [at, strain] = [this.clock.now(), watched.meter.read()];
    const [mysql, redis] = await Promise.all([
      timed(this.database.probe()),
      timed(this.journal.backlog(partitionOf(watched.id))),
    ]);
    const vitals: VitalsView = {
      ...{ at, host: hostname(), pid: process.pid, role, ...strain },
      mysqlMs: mysql?.ms ?? null,
      redisMs: redis?.ms ?? null,
      journalAgeMs: Math.max(at.getTime() - (redis?.result.oldestAtMs ?? Infinity), 0),
    };
    watched.unsent.push(JSON.stringify(vitals));
    if (!redis || watched !== this.watched) return;
    const [key, texts] = [this.keyOf(watched.id), watched.unsent.splice(0)];
    await this.redis.call(key, (client) =>
      Promise.all([
        client.rpush(key, ...texts),
        client.ltrim(key, -MAX_KEPT, -1),
        client.expire(key, MAX_LIFE_SECONDS),
      ]),
    );
  }

  private current(): Promise<string | null> {
    return this.redis.call(this.currentKey, (client) => client.get(this.currentKey));
  }

  private keyOf(id: string): string {
    return this.redis.key('rehearsal', `vitals:${id}`);
  }
}

/** Nothing if the server was away. */
function timed<T>(call: Promise<T>): Promise<{ result: T; ms: number } | undefined> {
  const startMs = performance.now();
  return call.then((result) => ({ result, ms: Math.ceil(performance.now() - startMs) }), ignoreOutage);
}
