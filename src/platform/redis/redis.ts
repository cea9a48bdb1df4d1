import { Inject, Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ReplyError } from 'ioredis';
import { present } from '../collections';
import { type Settings, SETTINGS } from '../config/settings';
import { Outage } from '../refusal';
import { Breaker } from './breaker';
import { type Connection, isDemotion, openConnection, reconnect } from './connection';
import { HASH_TAGS } from './hash-tags';
import { KEY_PREFIX } from './key-prefix';
import type { Script } from './script';
import { awaitFirstContact, causeOf, requireNoEviction } from './startup';

/** Redis gives these answers before it starts a command or a script. */
const REFUSED_WHOLE = /^(OOM|READONLY|NOREPLICAS|MISCONF|CLUSTERDOWN|LOADING|MASTERDOWN|BUSY|NOPERM) /;

type Argument = string | number | Buffer;
type ScriptCommands = Record<string, ((keyCount: number, rest: Argument[]) => Promise<unknown>) | undefined>;

/** The command certainly did not run. */
export class NotSent extends Outage {}

/** The way to Redis. A call fails fast with `Outage`, which means "it may have run". */
@Injectable()
export class Redis implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(Redis.name);
  private readonly connections: Connection[] = [];
  private readonly breaker = new Breaker();
  private readonly client: Connection;
  private wasDemoted = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(KEY_PREFIX) private readonly prefix: string,
  ) {
    this.client = this.open('fail-fast');
    this.client.on('ready', () => this.bringOthersAlong());
  }

  get isConnected(): boolean {
    return this.client.status === 'ready';
  }

  /** Keys with the same `tag` live on one cluster node, so one script may use them together. A number is a partition. */
  key(tag: string | number, name: string): string {
    const text = typeof tag === 'number' ? present(HASH_TAGS[tag]) : tag;
    return `${this.prefix}:{${text}}:${name}`;
  }

  /** Keys that between them reach every server that holds a partition. */
  keyOnEachNode(name: string): string[] {
    return HASH_TAGS.slice(0, this.client.isCluster ? undefined : 1).map((tag) => this.key(tag, name));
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
    if (!this.isConnected || !this.breaker.allows(scope)) throw new NotSent('Redis is not answering');
    try {
      const reply = await command(this.client);
      this.breaker.answered(scope);
      return reply;
    } catch (error) {
      if (error instanceof ReplyError) this.breaker.answered(scope);
      else this.breaker.unanswered(scope);
      this.wasDemoted ||= isDemotion(error as Error);
      const { message } = error as Error;
      this.logger.warn(`Redis failed: ${message}`);
      const Failure = REFUSED_WHOLE.test(message) ? NotSent : Outage;
      throw new Failure(`Redis failed: ${message}`, { cause: error });
    }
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
    for (const connection of this.connections) connection.disconnect();
  }

  /** A replica takes subscriptions, and an idle connection hears no refusal, so the others would stay behind. */
  private bringOthersAlong(): void {
    if (!this.wasDemoted) return;
    this.wasDemoted = false;
    for (const connection of this.connections) if (connection !== this.client) reconnect(connection);
  }
}
