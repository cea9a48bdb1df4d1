import { Injectable } from '@nestjs/common';
import { distinct, erasedFormOf, isId, named, Sql, Tx, updateRows } from '../../platform';
import { liveAmong } from '../../reconciliation';
import { namesUser } from './anonymise';
import { holds } from './mentions';
import { PERSONAL_TABLES, type PersonalTable } from './personal-tables';

/** What a user took part in. Each list starts with an empty id, since SQL has no empty list. */
export type Parts = Record<
  'orderIds' | 'saleIds' | 'quotaIds' | 'packetIds' | 'rainIds' | 'rejectedIn',
  string[]
>;

export const subjectsIn = ({ orderIds: _, ...subjects }: Parts) =>
  Object.values(subjects).flat().filter(isId);

const PARTS: Record<keyof Parts, string> = {
  orderIds: 'SELECT id FROM orders WHERE userId = :userId',
  // A holding has no index by user, and may be all that is left of a rejected purchase.
  saleIds: `SELECT s.id FROM sales s STRAIGHT_JOIN holdings h ON h.saleId = s.id AND h.userId = :userId
    UNION SELECT saleId FROM orders WHERE userId = :userId UNION SELECT saleId FROM tickets WHERE userId = :userId`,
  quotaIds: 'SELECT DISTINCT quotaId FROM sales WHERE id IN (:saleIds) AND quotaId IS NOT NULL',
  packetIds:
    'SELECT id FROM packets WHERE senderId = :userId UNION SELECT packetId FROM claims WHERE userId = :userId',
  rainIds:
    'SELECT id FROM rains WHERE senderId = :userId UNION SELECT rainId FROM rain_wins WHERE userId = :userId',
  rejectedIn: 'SELECT DISTINCT subjectId FROM rejections WHERE userId = :userId',
};

const OBSTACLES = {
  blocked: `blocks WHERE userId = :userId AND state = 'blocked'`,
  balance: 'wallets WHERE userId = :userId AND balance > 0',
  open_order: `orders FORCE INDEX (one_per_purchase) WHERE userId = :userId AND status = 'awaiting_payment'`,
  money_owed: `refunds FORCE INDEX (by_user) WHERE userId = :userId AND status <> 'completed'`,
};

export type Obstacle = keyof typeof OBSTACLES | 'live_part';

/** The rows of `PERSONAL_TABLES`. */
@Injectable()
export class PersonalRowsRepository {
  async partsOf(sql: Sql, userId: string): Promise<Parts> {
    const parts: Partial<Parts> = {};
    for (const [name, select] of Object.entries(PARTS))
      parts[name as keyof Parts] = ['', ...(await sql.values(...named(select, { userId, ...parts })))];
    return parts as Parts;
  }

  /** At most `limit` rows of each table. */
  async read(sql: Sql, userId: string, limit: number): Promise<Record<string, object[]>> {
    const values = { ...valuesFor(userId), ...(await this.partsOf(sql, userId)), limit };
    const records: Record<string, object[]> = {};
    for (const { name, where, withheld = [] } of PERSONAL_TABLES) {
      const rows = await sql.rows<object>(
        ...named(`SELECT * FROM ${name} WHERE ${where} LIMIT :limit`, values),
      );
      records[name] = rows.map((row) =>
        Object.fromEntries(Object.entries(row).filter(([column]) => !withheld.includes(column))),
      );
    }
    return records;
  }

  /** Returns how many rows it changed. The caller has locked the wallet, or made an empty one to lock. */
  async erase(tx: Tx, userId: string, alias: string): Promise<number> {
    const values = { ...valuesFor(userId), ...(await this.partsOf(tx, userId)), alias };
    const run = (statement: string) => tx.run(...named(statement, values));
    await run('DELETE FROM wallets WHERE userId = :userId AND entryCount = 0');
    await run(
      'UPDATE packets SET luckiestUserId = :alias WHERE id IN (:packetIds) AND luckiestUserId = :userId',
    );
    let changed = await run(
      `UPDATE actions SET target = :alias WHERE target = :userId AND route LIKE '%/:userId%'`,
    );
    for (const table of PERSONAL_TABLES) {
      await this.eraseHostText(tx, table, values);
      if (table.erase) changed += await updateRows(tx, table.name, table.erase, table.where, values);
    }
    return changed;
  }

  /** What ended after `askedAt` still counts as live, since its last entries may not be settled. */
  async obstaclesOf(sql: Sql, userId: string, askedAt: Date): Promise<Obstacle[]> {
    const selects = Object.entries(OBSTACLES).map(
      ([name, rows]) => `SELECT '${name}' FROM DUAL WHERE EXISTS (SELECT 1 FROM ${rows})`,
    );
    const found = await sql.values<Obstacle>(...named(selects.join(' UNION ALL '), { userId }));
    const live = await liveAmong(sql, subjectsIn(await this.partsOf(sql, userId)), askedAt);
    const isLive = live.size > 0 || (await this.isAwaited(sql, userId));
    return isLive ? [...found, 'live_part'] : found;
  }

  /** The quotas that have a limit. */
  limitingAmong(sql: Sql, quotaIds: string[]): Promise<string[]> {
    return sql.values('SELECT id FROM quotas WHERE id IN (?) AND perUserLimit IS NOT NULL', [quotaIds]);
  }

  /** For after `erase`. The locks wait for a win whose event is written and not yet committed. */
  async hasNewRows(tx: Tx, userId: string): Promise<boolean> {
    const indexes = {
      orders: 'one_per_purchase',
      tickets: 'one_per_user',
      claims: 'by_user',
      rain_wins: 'by_user',
    };
    const reads = Object.entries(indexes).map(([table, index]) =>
      tx.rows(`SELECT 1 FROM ${table} FORCE INDEX (${index}) WHERE userId = ? LIMIT 1 FOR UPDATE`, [userId]),
    );
    return (await Promise.all(reads)).flat().length > 0;
  }

  private async eraseHostText(tx: Tx, { name, where, hostText }: PersonalTable, values: { userId: string }) {
    if (!hostText) return;
    const { column, copiedTo } = hostText;
    const rows = `${where} AND ${hostText.where ?? 'TRUE'}`;
    const texts = await tx.values(
      ...named(`SELECT ${column} FROM ${name} WHERE ${rows} AND ${column} IS NOT NULL`, values),
    );
    for (const text of distinct(texts).filter((each) => namesUser(each, values.userId))) {
      const change = `SET ${column} = :erased WHERE ${column} = :text`;
      const all = { ...values, text, erased: erasedFormOf(text) };
      await tx.run(...named(`UPDATE ${name} ${change} AND ${rows}`, all));
      // Vitess keeps its lookup tables right by itself.
      if (copiedTo && !tx.isSharded) await tx.run(...named(`UPDATE ${copiedTo} ${change}`, all));
    }
  }

  /** Whether an open packet has the user among its recipients. */
  private async isAwaited(sql: Sql, userId: string): Promise<boolean> {
    const statement = `SELECT 1 FROM packets FORCE INDEX (by_due) WHERE status = 'open' AND ${holds('recipients', ':quoted')} LIMIT 1`;
    return (await sql.rows(...named(statement, { quoted: JSON.stringify(userId) }))).length > 0;
  }
}

const valuesFor = (userId: string) => ({ userId, scope: `user:${userId}` });
