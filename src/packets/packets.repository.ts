import { Injectable } from '@nestjs/common';
import { type Page, type PageQuery, RepositoryOf, type Sql, sum, type Tx } from '../platform';
import { Packet } from './packet.entities';

const PACKETS_PER_READ = 10;
const RECIPIENT_CHARACTERS_PER_PAGE = 1_000_000;

export interface DuePacket {
  id: string;
  recipientBytes: number;
}

@Injectable()
export class PacketsRepository extends RepositoryOf(Packet) {
  queueCounts(tx: Tx, claimed: Set<Packet>): void {
    const counts = ['claimedCount', 'claimedAmount', 'luckiestUserId', 'luckiestAmount'] as const;
    this.queueUpdate(tx, claimed, [...counts, 'status', 'finishedAt']);
  }

  /** One packet's recipients can be half a megabyte, so a page is read in steps, and ends early if they are long. */
  async pageOfSender(sql: Sql, senderId: string, { limit, cursor }: PageQuery): Promise<Page<Packet>> {
    const items: Packet[] = [];
    for (;;) {
      const count = Math.min(limit - items.length, PACKETS_PER_READ);
      const next = { limit: count, cursor: items.at(-1)?.id ?? cursor };
      const step = await this.page(sql, { senderId }, next, 'by_sender');
      items.push(...step.items);
      const isLong = sum(items, ({ recipients }) => recipients?.length ?? 0) > RECIPIENT_CHARACTERS_PER_PAGE;
      if (!step.nextCursor || items.length === limit || isLong) return { items, nextCursor: step.nextCursor };
    }
  }

  due(sql: Sql, exceptIds: string[], limit: number): Promise<DuePacket[]> {
    return sql.rows(
      `SELECT id, COALESCE(LENGTH(recipients), 0) AS recipientBytes FROM packets FORCE INDEX (by_due)
       WHERE status = 'open' AND endsAt <= ? AND id NOT IN (?) ORDER BY endsAt LIMIT ?`,
      [sql.now, ['', ...exceptIds], limit],
    );
  }
}
