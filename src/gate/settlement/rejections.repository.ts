import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import { type Code, distinct, given, range, type Sql, type Tx } from '../../platform';
import type { Entry } from '../entry';
import { Rejection } from '../gate.entities';

@Injectable()
export class RejectionsRepository {
  @InjectRepository(Rejection) private readonly table!: Repository<Rejection>;

  /** The reasons of those entries that were rejected before, by entry id. */
  async reasonsOf(tx: Tx, entries: Entry[]): Promise<Map<string, Code>> {
    if (entries.length === 0) return new Map();
    // Ids grow with time, so one range per subject finds them without a look-up per entry.
    const rows = await tx.rows<Rejection>(
      'SELECT entryId, reason FROM rejections WHERE subjectId IN (?) AND entryId >= ?',
      [
        distinct(entries.map(({ subjectId }) => subjectId)),
        entries.reduce((least, { id }) => (id < least ? id : least), '~'),
      ],
    );
    return new Map(rows.map(({ entryId, reason }) => [entryId, reason]));
  }

  queueInsert(tx: Tx, rejected: { entry: Entry; reason: Code }[]): void {
    const rows = rejected.map(({ entry: { id, subjectId, userId, ask, key }, reason }) => ({
      subjectId,
      entryId: id,
      userId,
      reason,
      request: JSON.stringify({ ...(ask as object), key }),
      createdAt: tx.now,
    }));
    tx.queueInsert(Rejection, rows);
  }

  find(sql: Sql, subjectId: string, userId: string, entryId: string): Promise<Rejection | null> {
    return sql.use(this.table).findOneBy({ subjectId, userId, entryId });
  }

  /** Newest first. */
  ofUser(sql: Sql, subjectId: string, userId: string, limit: number, beforeId?: string) {
    return sql.use(this.table).find({
      where: given({ subjectId, userId, entryId: range(undefined, beforeId) }),
      order: { entryId: 'DESC' },
      take: limit,
    });
  }
}
