import { type BeforeApplicationShutdown, Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { join } from 'node:path';
import { Database, defineScript, Hold, ignoreOutage, Redis, type Sql } from '../platform';
import { type Pulse, PulseRepository } from './pulse.repository';

const REMEMBER = defineScript('allowed', join(__dirname, 'remember.lua'));
const LOOK_INTERVAL_MS = 1_000;
const REMEMBERED_MS = 30 * 86_400_000;

/**
 * Notices that MySQL has gone back in time. A process that has committed something raises a count in MySQL within a
 * second, and every process and Redis remember the highest that they have read. They only ever read what was committed,
 * so MySQL can show less only by losing commits. No clock counts, and a witness that forgets merely says nothing.
 */
@Injectable()
export class RestoreWatch implements OnModuleInit, BeforeApplicationShutdown {
  private readonly logger = new Logger(RestoreWatch.name);
  private readonly key = this.redis.key('pulse', 'beats');
  /** The highest count that this process knows of. */
  private seen = 0;
  /** The count of the row that `Hold` shows, since answers come in any order. */
  private shown = 0;
  private commitsAtBeat = 0;
  private vetted = new WeakSet<object>();
  private looking?: Promise<unknown>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly redis: Redis,
    private readonly hold: Hold,
    private readonly pulses: PulseRepository,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.look().catch(ignoreOutage);
    // A new connection may lead to another server. One to vtgate says nothing of which are behind it.
    if (!this.database.isSharded)
      this.database.vet = (connection, session) =>
        this.vetted.has(connection) ? undefined : this.vet(connection, session());
    this.timer = setInterval(() => {
      this.looking ??= this.look()
        .catch(() => (this.vetted = new WeakSet()))
        .finally(() => (this.looking = undefined));
    }, LOOK_INTERVAL_MS);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    if (this.database.commits > this.commitsAtBeat) await this.look().catch(ignoreOutage);
  }

  /** Compares MySQL with the witnesses now, and returns its row. */
  async look(): Promise<Pulse> {
    const isRedisUp = await this.consult(this.key);
    const [known, { commits }] = [this.seen, this.database];
    let pulse = await this.database.session(async (sql) => {
      if (commits > this.commitsAtBeat) await this.pulses.beat(sql, known);
      return this.compare(sql);
    });
    this.commitsAtBeat = commits;
    if (isRedisUp && pulse.witnessKey !== this.key) pulse = await this.adopt(pulse);
    if (this.seen > known) await this.consult(this.key);
    if (pulse.heldSince)
      this.logger.error(
        `MySQL has lost commits after ${pulse.lostAfter?.toISOString()}. Sales and payouts are on hold: run \`qiang recover\`.`,
      );
    return pulse;
  }

  /** A database that was restored under another name has other keys in Redis, so its original's are asked once. */
  private async adopt({ witnessKey }: Pulse): Promise<Pulse> {
    if (witnessKey) await this.consult(witnessKey, 0);
    return this.database.session(async (sql) => {
      const pulse = await this.compare(sql);
      await this.pulses.setWitnessKey(sql, this.key);
      return pulse;
    });
  }

  /** Tells Redis a count, and learns the highest that it has. Returns whether it answered. */
  private async consult(key: string, told = this.seen): Promise<boolean> {
    const highest = await this.redis.run<number>(REMEMBER, [key], [told, REMEMBERED_MS]).catch(ignoreOutage);
    this.seen = Math.max(this.seen, highest ?? 0);
    return highest !== undefined;
  }

  private async vet(connection: object, sql: Sql): Promise<void> {
    await this.compare(sql);
    this.vetted.add(connection);
  }

  private async compare(sql: Sql): Promise<Pulse> {
    // It was committed before MySQL is asked, so MySQL must have it.
    const { seen } = this;
    let pulse = await this.pulses.read(sql);
    if (pulse.beats < seen) {
      await this.pulses.holdIfBehind(sql, seen);
      pulse = await this.pulses.read(sql);
    }
    this.seen = Math.max(this.seen, pulse.beats);
    if (pulse.beats >= this.shown) [this.shown, this.hold.isOn] = [pulse.beats, pulse.heldSince !== null];
    return pulse;
  }
}
