import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { distinct } from '../collections';
import { SetupError } from '../config/settings';
import { withDeadline } from '../deadline';
import { COMMAND_TIMEOUT_MS } from './connection';
import { flawInChannels, flawInScripts, RedisFlaw } from './flaws';
import { Redis } from './redis';
import { defineScript } from './script';
import { Subscriber } from './subscriber';

const SCRIPT = defineScript('refused', join(__dirname, 'proof.lua'));
const INTERVAL_MS = 1_000;
/** One lost message may be a reconnection, or this process's own pause. */
const MISSES_UNTIL_DEAF = 2;

/**
 * Tries what a win needs of Redis: a script that writes, and a message that comes back. A full or read-only
 * Redis, an old one, a narrow ACL and some proxies all answer PING.
 */
@Injectable()
export class RedisProof implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(RedisProof.name);
  /** Among the outcomes' channels, so that it needs the same right. */
  private readonly channel = this.redis.key('outcomes', `echo-${randomUUID()}`);
  private onEcho?: () => void;
  private running?: Promise<RedisFlaw | undefined>;
  private timer?: NodeJS.Timeout;
  private misses = 0;
  private lastFlaw?: RedisFlaw;

  constructor(
    private readonly redis: Redis,
    private readonly subscriber: Subscriber,
  ) {
    subscriber.listen(this.channel, () => this.onEcho?.());
  }

  /** Whether a gate might admit a request whose outcome would never come. An outage is not that: calls fail by themselves. */
  get isUnfit(): boolean {
    return this.lastFlaw?.lasts === true || this.misses >= MISSES_UNTIL_DEAF;
  }

  /** What keeps Redis from serving now, if anything does. Callers share the proof in flight. */
  findFlaw(): Promise<RedisFlaw | undefined> {
    return (this.running ??= this.prove().finally(() => (this.running = undefined)));
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.redis.isConnected) await this.subscriber.untilReady();
    // Twice, because a connection sends a script with EVAL at first, and with EVALSHA from then on.
    const flaw = (await this.findFlaw()) ?? (await this.findFlaw());
    if (flaw?.lasts) throw new SetupError(`Cannot use the Redis at REDIS_URL. ${flaw.message}`);
    this.timer = setInterval(() => void this.findFlaw(), INTERVAL_MS);
    // Redis closes the connection of a subscriber whose rights it takes away.
    this.subscriber.onReady(() => {
      if (!this.lastFlaw) void this.findFlaw();
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  private async prove(): Promise<RedisFlaw | undefined> {
    const [inScripts, inSubscribing] = await Promise.all([this.tryScripts(), this.trySubscribing()]);
    const inMessages = inScripts ? undefined : (inSubscribing ?? (await this.tryEcho()));
    const flaw = inScripts ?? inMessages;
    this.misses = inMessages ? this.misses + 1 : 0;
    this.lastFlaw = flaw;
    if (flaw && this.isUnfit && this.timer) this.logger.error(flaw.message);
    return flaw;
  }

  private async tryScripts(): Promise<RedisFlaw | undefined> {
    try {
      const keys = this.redis.keyOnEachNode('probe');
      const replies = await Promise.all(keys.map((key) => this.redis.run<string[]>(SCRIPT, [key])));
      const refused = distinct(replies.flat());
      if (refused.length === 0) return undefined;
      return new RedisFlaw(
        `Redis does not let this user run ${refused.join(', ')}, which Qiang needs.`,
        true,
      );
    } catch (error) {
      return flawInScripts(error as Error);
    }
  }

  private trySubscribing(): Promise<RedisFlaw | undefined> {
    return this.subscriber.renew().then(
      () => undefined,
      (error: Error) => flawInChannels('SUBSCRIBE', error),
    );
  }

  private async tryEcho(): Promise<RedisFlaw | undefined> {
    const echo = new Promise<void>((resolve) => (this.onEcho = resolve));
    try {
      await this.redis.call(this.channel, (client) => client.publish(this.channel, ''));
    } catch (error) {
      return flawInChannels('PUBLISH', error as Error);
    }
    try {
      await withDeadline(echo, COMMAND_TIMEOUT_MS, 'Redis');
      return undefined;
    } catch {
      // It may be listening to a server that the address no longer leads to.
      this.subscriber.reconnect();
      return new RedisFlaw('Redis takes a subscription, but delivers no message to it.');
    }
  }
}
