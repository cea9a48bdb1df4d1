import { Inject, Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { escape, type PoolConnection } from 'mysql2';
import { DataSource, type QueryRunner } from 'typeorm';
import { type Settings, SETTINGS, SetupError } from '../config/settings';
import { withDeadline } from '../deadline';
import { Outage } from '../refusal';
import { type Dialect, dialectOf, Vitess } from './dialect';
import { CHECKED_NAMES, risksOf } from './durability-rules';

const CHECK_INTERVAL_MS = 1_000;
const TIMEOUT_MS = 5_000;
/** Stands for a shard's name where there is one server. */
const ONLY_SERVER = 'MySQL';

const SHOW_VALUES = ['VARIABLES', 'STATUS'].map(
  (kind) => `SHOW GLOBAL ${kind} WHERE Variable_name IN (${escape(CHECKED_NAMES)})`,
);

type ValueRow = { Variable_name: string; Value: string | null };

/**
 * Keeps Qiang off a MySQL that could lose a commit which it has confirmed. It checks the server's settings at the
 * start, every second, and on each new connection, since that may lead to another server.
 */
@Injectable()
export class Durability implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger(Durability.name);
  private readonly dialect: Dialect;
  private readonly isChecked: boolean;
  /** By server. One that does not answer keeps what it was last found with. */
  private readonly risks = new Map<string, string>();
  private soundConnections = new WeakSet<PoolConnection>();
  private checking?: Promise<unknown>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly source: DataSource,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.dialect = dialectOf(source);
    this.isChecked = settings.mysqlAcceptDataLoss === 'false';
  }

  /** Why MySQL must not be used now, in words for people. */
  get risk(): string | undefined {
    return this.servers.map((server) => this.risks.get(server)).find(Boolean);
  }

  async onModuleInit(): Promise<void> {
    if (!this.isChecked) return;
    for (const server of this.servers) await this.checkServer(server);
    if (this.risk)
      throw new SetupError(`${this.risk} To serve all the same, set MYSQL_ACCEPT_DATA_LOSS=true.`);
    this.timer = setInterval(() => {
      this.checking ??= this.checkAll().finally(() => (this.checking = undefined));
    }, CHECK_INTERVAL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /** Throws `Outage` unless the server behind this connection keeps its commits. Only a new connection has to wait. */
  require(connection: PoolConnection, runner: QueryRunner): Promise<void> | undefined {
    this.requireNoRisk();
    // A connection to vtgate says nothing of which servers are behind it.
    if (!this.isChecked || this.dialect instanceof Vitess || this.soundConnections.has(connection)) return;
    return this.check(ONLY_SERVER, connection, runner).then(() => this.requireNoRisk());
  }

  private requireNoRisk(): void {
    const { risk } = this;
    if (risk) throw new Outage(risk);
  }

  private get servers(): string[] {
    return this.dialect instanceof Vitess ? this.dialect.shards : [ONLY_SERVER];
  }

  /** One after another, so that it takes one connection of the pool. */
  private async checkAll(): Promise<void> {
    for (const server of this.servers) await this.checkServer(server).catch(() => undefined);
    if (this.risk) this.logger.error(this.risk);
  }

  private async checkServer(server: string): Promise<void> {
    const runner = this.source.createQueryRunner();
    const connection = (await runner.connect()) as PoolConnection;
    try {
      await withDeadline(this.check(server, connection, runner), TIMEOUT_MS, 'MySQL');
    } finally {
      // A new connection finds the successor of an unsound server, and one that failed may still be on a shard.
      if (!this.soundConnections.has(connection)) connection.destroy();
      await runner.release();
    }
  }

  private async check(server: string, connection: PoolConnection, runner: QueryRunner): Promise<void> {
    this.soundConnections.delete(connection);
    const [before, after] = this.dialect instanceof Vitess ? this.dialect.only(server) : [[], []];
    const results = (await runner.query([...before, ...SHOW_VALUES, ...after].join(';'))) as ValueRow[][];
    const rows = results.slice(before.length, before.length + SHOW_VALUES.length).flat();
    const risks = risksOf(
      Object.fromEntries(rows.map((row) => [row.Variable_name.toLowerCase(), row.Value ?? ''])),
    );
    if (risks.length === 0) {
      this.risks.delete(server);
      this.soundConnections.add(connection);
    } else {
      this.risks.set(server, `${server} could lose a commit that it has confirmed: ${risks.join(' ')}`);
      this.soundConnections = new WeakSet();
    }
  }
}
