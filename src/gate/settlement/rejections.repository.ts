import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import { type Code, distinct, given, idsOf, pairsIn, range, type Sql, type Tx } from '../../platform';
import type { Entry } from '../entry';
import { Rejection } from '../gate.entities';
import type { Holder } from '../rush-kind';

/** Ids grow with time, so one range per subject finds some entries' rejections without a look-up for each. */
const SINCE = 'subjectId IN (?) AND entryId >= ?';
const since = (entries: Entry[]) => [
  distinct(entries.map(({ subjectId }) => subjectId)),
  entries.reduce((least, { id }) => (id < least ? id : least), '~'),
];

@Injectable()
export class RejectionsRepository {
  @InjectRepository(Rejection) private readonly table!: Repository<Rejection>;

  /** The reasons of those entries that were rejected before, by entry id. */
  async reasonsOf(tx: Tx, entries: Entry[]): Promise<Map<string, Code>> {
    if (entries.length === 0) return new Map();
    const statement = `SELECT entryId, reason FROM rejections WHERE ${SINCE}`;
    const rows = await tx.rows<Rejection>(statement, since(entries));
    return new Map(rows.map(({ entryId, reason }) => [entryId, reason]));
  }

  /** Fails the transaction if one of the entries was rejected before. */
  queueGuard(tx: Tx, entries: Entry[]): void {
    if (entries.length === 0) return;
    tx.queueGuard(Rejection, `${SINCE} AND FIND_IN_SET(entryId, ?)`, [
      ...since(entries),
      idsOf(entries).join(),
    ]);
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

  /** Those of these users who have had an entry rejected in that subject. */
  usersAmong(sql: Sql, users: Holder[]): Promise<Holder[]> {
    const [condition, values] = pairsIn(users, 'subjectId', 'userId');
    return sql.rows(
      `SELECT DISTINCT subjectId, userId FROM rejections FORCE INDEX (of_user) WHERE ${condition}`,
      values,
    );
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
