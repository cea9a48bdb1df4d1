import { Inject, Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Cron, CronExpression } from '@nestjs/schedule';
import { Database, HASH_TAGS, ignoreOutage, Redis, type Settings, SETTINGS } from '../../platform';
import { PARTITIONS } from '../gate-keys';
import { RushKinds } from '../rush-kind';
import { SettlementService } from '../settlement/settlement.service';
import { GateStore } from '../store/gate-store';
import { Journal } from './journal';
import type { Slice } from './journal-page';

/**
 * Settles the entries that versions up to 0.2.0 left in flight. Their streams' names do not say whose they are, so
 * it takes only the entries of this database's subjects, and leaves the rest to the deployments that share Redis.
 */
@Injectable()
export class EarlierJournals implements OnApplicationBootstrap {
  private readonly logger = new Logger(EarlierJournals.name);
  private isDone = false;

  constructor(
    private readonly database: Database,
    private readonly redis: Redis,
    private readonly kinds: RushKinds,
    private readonly journal: Journal,
    private readonly store: GateStore,
    private readonly settlement: SettlementService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Before the first request, which could otherwise take a unit that such an entry was promised. */
  onApplicationBootstrap(): Promise<void> {
    return this.takeOver();
  }

  /** Redis may have been away at the start. */
  @Cron(CronExpression.EVERY_SECOND, { waitForCompletion: true })
  async takeOver(): Promise<void> {
    if (this.isDone) return;
    const tags = [...PARTITIONS, ...HASH_TAGS];
    const keys = tags.flatMap((tag) =>
      ['', ':rain'].map((end) => `${this.settings.redisPrefix}:{${tag}}:journal${end}`),
    );
    const results = await Promise.all(keys.map((key) => this.drain(key).catch(ignoreOutage)));
    this.isDone = results.every(Boolean);
  }

  /** Returns whether none of this database's entries is left. */
  private async drain(key: string): Promise<boolean> {
    let isWhole = true;
    for await (const { slices } of this.journal.pages(key))
      for (const slice of slices)
        if (await this.isOurs(slice)) isWhole = (await this.settle(key, slice)) && isWhole;
    return isWhole;
  }

  private async isOurs({ kind, subjectId }: Slice): Promise<boolean> {
    return (
      (await this.database.session((sql) => this.kinds.get(kind).gate.images(sql, [subjectId]))).size > 0
    );
  }

  private async settle(key: string, { entries, recordIds, kind, subjectId }: Slice): Promise<boolean> {
    const { outcomes, image } = await this.settlement.settle(entries);
    if (image) await this.store.push({ kind, subjectId }, image);
    const settledIds = recordIds.filter((_, index) => outcomes[index]);
    if (settledIds.length > 0) await this.redis.call(key, (client) => client.xdel(key, ...settledIds));
    this.logger.log({ msg: 'settled entries from before the upgrade', subjectId, count: settledIds.length });
    return settledIds.length === recordIds.length;
  }
}
