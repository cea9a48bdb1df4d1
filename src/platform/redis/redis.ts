import { Inject, Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Cluster, ReplyError } from 'ioredis';
import { once } from 'node:events';
import { SETTINGS, type Settings, SetupError } from '../config/settings';
import { Outage } from '../refusal';
import { Breaker } from './breaker';
import { type Connection, openConnection } from './connection';
import type { Script } from './script';

const STARTUP_WAIT_MS = 3_000;

type Argument = string | number | Buffer;
type ScriptCommands = Record<string, ((keyCount: number, rest: Argument[]) => Promise<unknown>) | undefined>;

/** The breaker was open, so the command certainly did not run. */
export class NotSent extends Outage {}

/** The way to Redis. A call fails fast with `Outage`, which means "it may have run". */
@Injectable()
export class Redis implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(Redis.name);
  private readonly connections: Connection[] = [];
  private readonly breakers = new Map<string, Breaker>();
  private readonly client: Connection;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    this.client = this.open('fail-fast');
  }

  /** Keys with the same `tag` live on one cluster node, so one script may use them together. */
  key(tag: string | number, name: string): string {
    return `${this.settings.redisPrefix}:{${tag}}:${name}`;
  }

  run<T>(script: Script, keys: string[], args: Argument[] = []): Promise<T> {
    const commands = this.client as unknown as ScriptCommands;
    if (!commands[script.name]) this.client.defineCommand(script.name, { lua: script.lua });
    return this.call(
      keys[0] ?? '',
      () => commands[script.name]?.(keys.length, [...keys, ...args]) as Promise<T>,
    );
  }

  /** Sends a command about `key`, unless the breaker for that key's node is open. */
  async call<T>(key: string, command: (client: Connection) => Promise<T>): Promise<T> {
    const breaker = this.breakerFor(key);
    if (!breaker.allows()) throw new NotSent('Redis is not answering');
    try {
      const reply = await command(this.client);
      breaker.answered();
      return reply;
    } catch (error) {
      if (error instanceof ReplyError) breaker.answered();
      else breaker.unanswered();
      const outage = new Outage(`Redis failed: ${(error as Error).message}`);
      this.logger.warn(outage.message);
      throw outage;
    }
  }

  /** A connection of its own, closed at shutdown. */
  open(temper: 'fail-fast' | 'patient'): Connection {
    const connection = openConnection(this.settings, temper);
    connection.on('error', (error: NodeJS.ErrnoException) => {
      this.logger.warn(`Redis connection failed: ${error.code ?? error.message}`);
    });
    this.connections.push(connection);
    return connection;
  }

  /** Qiang starts without Redis too, and serves by the direct path until it is there. */
  async onModuleInit(): Promise<void> {
    if (this.client.status !== 'ready') {
      await once(this.client, 'ready', { signal: AbortSignal.timeout(STARTUP_WAIT_MS) }).catch(
        () => undefined,
      );
    }
    await this.checkEvictionPolicy();
  }

  onApplicationShutdown(): void {
    for (const connection of this.connections) connection.disconnect();
  }

  private async checkEvictionPolicy(): Promise<void> {
    const nodes = this.client instanceof Cluster ? this.client.nodes('all') : [this.client];
    // Hosted servers often forbid CONFIG but allow INFO. One that allows neither cannot be checked.
    const reports = await Promise.all(nodes.map((node) => node.info('memory').catch(() => '')));
    for (const report of reports) {
      const policy = /^maxmemory_policy:(\S+)/m.exec(report)?.[1] ?? 'noeviction';
      if (policy !== 'noeviction') {
        throw new SetupError(
          `Redis has maxmemory-policy ${policy}, which would drop keys. Set it to noeviction.`,
        );
      }
    }
  }

  /** In a cluster one node can be away while the others serve, so each hash tag has its own breaker. */
  private breakerFor(key: string): Breaker {
    const scope = this.client instanceof Cluster ? key.slice(0, key.indexOf('}')) : '';
    let breaker = this.breakers.get(scope);
    if (!breaker) this.breakers.set(scope, (breaker = new Breaker()));
    return breaker;
  }
}
