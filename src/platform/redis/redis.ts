import { Inject, Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ReplyError } from 'ioredis';
import { SETTINGS, type Settings } from '../config/settings';
import { Outage } from '../refusal';
import { Breaker } from './breaker';
import { type Connection, openConnection } from './connection';
import type { Script } from './script';
import { awaitFirstContact, causeOf, requireNoEviction, untilReady } from './startup';

const HEARTBEAT_MS = 1_000;
/** As many as the gate has partitions, so that every cluster node that holds one is probed. */
const PROBED_TAGS = 16;
/** Redis gives these answers before it starts a command or a script. */
const REFUSED_WHOLE = /^(OOM|READONLY|NOREPLICAS|MISCONF|CLUSTERDOWN|LOADING|MASTERDOWN|BUSY) /;

type Argument = string | number | Buffer;
type ScriptCommands = Record<string, ((keyCount: number, rest: Argument[]) => Promise<unknown>) | undefined>;

/** The command certainly did not run. */
export class NotSent extends Outage {}

/** The way to Redis. A call fails fast with `Outage`, which means "it may have run". */
@Injectable()
export class Redis implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(Redis.name);
  private readonly connections: Connection[] = [];
  private readonly heartbeats: NodeJS.Timeout[] = [];
  private readonly breaker = new Breaker();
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
    // In a cluster one node can be away while the others serve, so each hash tag has its own breaker.
    const scope = this.client.isCluster ? key.slice(0, key.indexOf('}')) : '';
    if (this.client.status !== 'ready' || !this.breaker.allows(scope))
      throw new NotSent('Redis is not answering');
    try {
      const reply = await command(this.client);
      this.breaker.answered(scope);
      return reply;
    } catch (error) {
      if (error instanceof ReplyError) this.breaker.answered(scope);
      else this.breaker.unanswered(scope);
      const { message } = error as Error;
      this.logger.warn(`Redis failed: ${message}`);
      throw new (REFUSED_WHOLE.test(message) ? NotSent : Outage)(`Redis failed: ${message}`);
    }
  }

  /** Writes, because a full or read-only Redis answers PING but admits nobody. */
  async probe(): Promise<void> {
    const keys = Array.from({ length: this.client.isCluster ? PROBED_TAGS : 1 }, (_, tag) =>
      this.key(tag, 'probe'),
    );
    await Promise.all(keys.map((key) => this.call(key, (client) => client.set(key, 1, 'PX', HEARTBEAT_MS))));
  }

  /** Listens until shutdown. Messages published while Redis is away are missed. */
  async subscribe(channel: string, onMessage: (message: string) => void): Promise<void> {
    const subscriber = this.open('fail-fast');
    subscriber.on('message', (_channel: string, message: string) => onMessage(message));
    // Subscribing again changes nothing, but it finds a silent connection, and mends a subscription that a failover lost.
    const renew = () => subscriber.subscribe(channel).catch(() => undefined);
    subscriber.on('ready', () => void renew());
    this.heartbeats.push(setInterval(() => void renew(), HEARTBEAT_MS));
    if (this.client.status === 'ready') await untilReady(subscriber).then(renew);
  }

  /** A connection of its own, closed at shutdown. */
  open(temper: 'fail-fast' | 'patient'): Connection {
    const connection = openConnection(this.settings, temper);
    connection.on('error', (error: Error) => this.logger.warn(`Redis connection failed: ${causeOf(error)}`));
    this.connections.push(connection);
    return connection;
  }

  /** Qiang starts without Redis too, and serves by the direct path until it is there. */
  async onModuleInit(): Promise<void> {
    await awaitFirstContact(this.client, this.settings);
    await requireNoEviction(this.client);
    // A server that turns up later is no reason to stop serving, but the operator must hear of it.
    this.client.on('ready', () => {
      requireNoEviction(this.client).catch((error: Error) => this.logger.error(error.message));
    });
  }

  onApplicationShutdown(): void {
    for (const heartbeat of this.heartbeats) clearInterval(heartbeat);
    for (const connection of this.connections) connection.disconnect();
  }
}
