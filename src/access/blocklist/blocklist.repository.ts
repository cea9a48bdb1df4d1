import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { And, Equal, In, Like, type Repository } from 'typeorm';
import { newId, overwriting, type Page, pageByNumber, RepositoryOf, type Sql, type Tx } from '../../platform';
import type { BlocklistQuery } from './blocklist.dto';
import { Block, BlockChange, BLOCKLIST_ID, BlocklistHead, BlocklistRevision } from './blocklist.entities';

export const CHANGES_PER_READ = 10_000;

export type Revision = Omit<BlocklistRevision, 'blocklistId'>;

@Injectable()
export class BlocklistRepository extends RepositoryOf(BlocklistHead) {
  @InjectRepository(Block) private readonly blocks!: Repository<Block>;
  @InjectRepository(BlockChange) private readonly changes!: Repository<BlockChange>;

  pageOfBlocks(sql: Sql, query: BlocklistQuery): Promise<Page<Block>> {
    const { userId, prefix } = query;
    const conditions = [
      ...(userId ? [Equal(userId)] : []),
      ...(prefix ? [Like(`${prefix.replace(/[\\%_]/g, '\\$&')}%`)] : []),
    ];
    const users = conditions.length > 0 ? And(...conditions) : undefined;
    return pageByNumber(sql.use(this.blocks), { state: 'blocked', userId: users }, query);
  }

  async blockedAmong(sql: Sql, userIds: string[]): Promise<Set<string>> {
    const rows = await sql.use(this.blocks).findBy({ userId: In(userIds), state: 'blocked' });
    return new Set(rows.map(({ userId }) => userId));
  }

  /** Oldest first. */
  historyOf(sql: Sql, userId: string): Promise<BlockChange[]> {
    return sql.use(this.changes).find({ where: { userId }, order: { number: 'ASC' } });
  }

  queueChanges(tx: Tx, head: BlocklistHead, changes: Block[]): void {
    if (changes.length === 0) return;
    tx.queueInsert(Block, changes, overwriting('number', 'state', 'createdAt'));
    tx.queueInsert(BlockChange, changes);
    this.queueUpdate(tx, [head], ['size', 'changeCount']);
    tx.queueInsert(BlocklistRevision, [
      { blocklistId: head.id, number: head.changeCount, id: newId(tx.now) },
    ]);
  }

  /** Every process polls this, so it is one message. The revision is read after the changes, and covers them all. */
  async changesSince(sql: Sql, number: number, known: Revision | undefined) {
    const since = 'SELECT userId, number, state FROM blocks WHERE number > ? ORDER BY number LIMIT ?';
    const last =
      'SELECT number, id FROM blocklist_revisions WHERE blocklistId = ? ORDER BY number DESC LIMIT 1';
    const same = 'SELECT id FROM blocklist_revisions WHERE blocklistId = ? AND number = ?';
    const [changes, [latest], [foundId]] = await Promise.all([
      sql.rows<Block>(since, [number, CHANGES_PER_READ]),
      sql.rows<Revision>(last, [BLOCKLIST_ID]),
      sql.values(same, [BLOCKLIST_ID, known?.number ?? 0]),
    ]);
    return { changes, latest, isIntact: foundId === known?.id };
  }
}
