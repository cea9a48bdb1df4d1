import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Certificates, makeCertificates } from './certificates';
import { RedisServer, type RedisServerOptions } from './redis-server';
import { newSecret } from './secret';

const WAIT_MS = 60_000;
const POLL_MS = 50;

export interface RedisGroupOptions {
  /** Where its servers keep their files. It is made if it is missing. */
  directory: string;
  tls?: boolean;
  /** How long a master must be silent before it is replaced. */
  failureTimeoutMs?: number;
  /** More lines for the configuration of each server that holds data. */
  config?: string[];
}

/** Private Redis servers that work together. Any of them may be killed and started again. */
export abstract class RedisGroup {
  readonly password = newSecret();
  /** The servers that hold data: masters and replicas. */
  readonly nodes: RedisServer[] = [];
  private readonly servers: RedisServer[] = [];
  private certificates?: Certificates;

  constructor(private readonly options: RedisGroupOptions) {}

  /** Qiang's settings for this group. */
  abstract get env(): Record<string, string>;

  /** Resolves once every server runs, and the loss of a master would be made good. */
  abstract healthy(): Promise<void>;

  protected abstract form(): Promise<void>;

  async start(): Promise<this> {
    if (this.options.tls) this.certificates = await makeCertificates(join(this.options.directory, 'tls'));
    await this.form();
    await this.healthy();
    return this;
  }

  async kill(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.kill()));
  }

  protected get failureTimeoutMs(): number {
    return this.options.failureTimeoutMs ?? 1_500;
  }

  protected envFor(mode: string, servers: RedisServer[]): Record<string, string> {
    return {
      REDIS_MODE: mode,
      REDIS_URL: servers.map(({ url }) => url).join(),
      ...(this.certificates && { REDIS_CA_FILE: this.certificates.caFile }),
    };
  }

  protected async startNode(config: string[]): Promise<RedisServer> {
    const replication = [`masterauth ${this.password}`, 'repl-diskless-sync-delay 0'];
    const node = await this.startServer({
      password: this.password,
      config: [...replication, ...config, ...(this.options.config ?? [])],
    });
    this.nodes.push(node);
    return node;
  }

  protected startServer(options: Omit<RedisServerOptions, 'directory'>): Promise<RedisServer> {
    const directory = join(this.options.directory, String(this.servers.length));
    const server = new RedisServer({ ...options, directory, tls: this.certificates });
    this.servers.push(server);
    return server.start();
  }

  protected async isLinkedReplica(node: RedisServer): Promise<boolean> {
    return (await node.command<string>('INFO', 'replication')).includes('master_link_status:up');
  }

  /** Repeats `look` until it finds something. A server that does not answer means "not yet". */
  protected async until<T>(what: string, look: () => Promise<T | false | undefined>): Promise<T> {
    const deadlineMs = performance.now() + WAIT_MS;
    while (performance.now() < deadlineMs) {
      const found = await look().catch(() => undefined);
      if (found) return found;
      await sleep(POLL_MS);
    }
    throw new Error(`Waited in vain for ${what}.`);
  }
}
