import { Injectable } from '@nestjs/common';
import { type Code, distinct, given, range, type Sql, type Tx } from '../platform';
import type { Entry } from './entry';
import { Rejection } from './gate.entities';

@Injectable()
export class Rejections {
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

  add(tx: Tx, rejected: { entry: Entry; reason: Code }[]): Promise<void> {
    const rows = rejected.map(({ entry: { id, subjectId, userId, ask }, reason }) => ({
      subjectId,
      entryId: id,
      userId,
      reason,
      request: JSON.stringify(ask ?? {}),
      createdAt: tx.now,
    }));
    return tx.insert(Rejection, rows);
  }

  find(sql: Sql, subjectId: string, userId: string, entryId: string): Promise<Rejection | null> {
    return sql.findOneBy(Rejection, { subjectId, userId, entryId });
  }

  /** Newest first. */
  ofUser(
    sql: Sql,
    subjectId: string,
    userId: string,
    limit: number,
    beforeEntryId?: string,
  ): Promise<Rejection[]> {
    return sql.find(Rejection, {
      where: given({ subjectId, userId, entryId: range(undefined, beforeEntryId) }),
      order: { entryId: 'DESC' },
      take: limit,
    });
  }
}
