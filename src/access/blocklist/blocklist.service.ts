import { Inject, Injectable } from '@nestjs/common';
import {
  Database,
  distinct,
  mapPage,
  type Page,
  present,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
} from '../../platform';
import { BlockedUsers } from './blocked-users';
import type { BlocklistQuery } from './blocklist.dto';
import { type Block, BLOCKLIST_ID } from './blocklist.entities';
import { BlocklistRepository } from './blocklist.repository';
import type { BlockStatusView, BlockView } from './blocklist.view';

@Injectable()
export class BlocklistService {
  constructor(
    private readonly database: Database,
    private readonly blocklist: BlocklistRepository,
    private readonly blocked: BlockedUsers,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async list(query: BlocklistQuery): Promise<Page<BlockView>> {
    const page = await this.database.session((sql) => this.blocklist.pageOfBlocks(sql, query));
    return mapPage(page, ({ userId, createdAt }) => ({ userId, createdAt }));
  }

  async find(userId: string): Promise<BlockStatusView> {
    const [block] = (await this.list({ userId, limit: 1 })).items;
    return { userId, blocked: block !== undefined, blockedAt: block?.createdAt ?? null };
  }

  /** Returns how many users were not in that state yet. */
  set(userIds: string[], state: Block['state']): Promise<Result<number>> {
    return this.database.transaction(async (tx) => {
      const head = present((await this.blocklist.lock(tx, [BLOCKLIST_ID]))[0]);
      const blocked = await this.blocklist.blockedAmong(tx, userIds);
      const changing = state === 'lifted' ? [...blocked] : distinct(userIds).filter((id) => !blocked.has(id));
      const growth = state === 'lifted' ? -changing.length : changing.length;
      const { blocklistLimit } = this.settings;
      if (growth > 0 && head.size + growth > blocklistLimit)
        return refuse(
          'invalid_state',
          `The blocklist holds ${head.size} users, and BLOCKLIST_LIMIT is ${blocklistLimit}.`,
        );

      head.size += growth;
      const createdAt = tx.now;
      const changes = changing.map((userId) => ({ userId, number: ++head.changeCount, state, createdAt }));
      this.blocklist.queueChanges(tx, head, changes);
      tx.afterCommit(() => this.blocked.catchUp());
      return changes.length;
    });
  }
}
