import { Injectable } from '@nestjs/common';
import {
  declaredTables,
  distinct,
  erasedFormOf,
  groupBy,
  named,
  type Obstacle,
  type PersonalRows,
  Sql,
  Tx,
  updateRows,
} from '../../platform';
import { liveAmong } from '../../reconciliation';
import { namesUser } from './anonymise';

/** By kind, the ids of what a user took part in. A rejection does not say its subject's kind, so those are under `rejected`. */
export type Parts = Record<string, string[]>;

type PersonalTable = PersonalRows & { name: string };

/** By kind, all but the orders. */
export const subjectsIn = ({ order: _, ...subjects }: Parts): Parts => subjects;

/** The rows that the tables declare as `personal`. */
@Injectable()
export class PersonalRowsRepository {
  /** In the order in which an erasure locks them. */
  private readonly tables: PersonalTable[] = declaredTables()
    .flatMap(({ name, personal }) => (personal ? { name, ...personal } : []))
    .sort((a, b) => Number(b.locksFirst ?? false) - Number(a.locksFirst ?? false));

  /** A kind's SELECTs may use the lists of the kinds that were declared before it. */
  async partsOf(sql: Sql, userId: string): Promise<Parts> {
    const declared = this.tables.flatMap(({ parts = {} }) => Object.entries(parts));
    const parts: Parts = {};
    for (const [kind, own] of groupBy(declared, ([kind]) => kind)) {
      const selects = own.map(([, select]) => select);
      parts[kind] = await sql.values(...named(selects.join(' UNION '), valuesFor(userId, parts)));
    }
    return parts;
  }

  /** At most `limit` rows of each table. */
  async read(sql: Sql, userId: string, limit: number): Promise<Record<string, object[]>> {
    const values = { ...valuesFor(userId, await this.partsOf(sql, userId)), limit };
    const records: Record<string, object[]> = {};
    for (const { name, where, withheld = [] } of this.tables) {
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
    const values = { ...valuesFor(userId, await this.partsOf(tx, userId)), alias };
    const run = (statement: string) => tx.run(...named(statement, values));
    await run('DELETE FROM wallets WHERE userId = :userId AND entryCount = 0');
    let changed = await run(
      `UPDATE actions SET target = :alias WHERE target = :userId AND route LIKE '%/:userId%'`,
    );
    for (const table of this.tables) {
      await this.eraseHostText(tx, table, values);
      if (table.eraseElsewhere) await run(table.eraseElsewhere);
      if (table.erase) changed += await updateRows(tx, table.name, table.erase, table.where, values);
    }
    return changed;
  }

  /** For after `erase` has committed. */
  async eraseLate(sql: Sql, userId: string, erasedAt: Date): Promise<void> {
    for (const { eraseLate } of this.tables)
      if (eraseLate) await sql.run(...named(eraseLate, { userId, erasedAt }));
  }

  /** What ended after `askedAt` still counts as live, since its last entries may not be settled. */
  async obstaclesOf(sql: Sql, userId: string, askedAt: Date): Promise<Obstacle[]> {
    const parts = await this.partsOf(sql, userId);
    const selects = this.tables
      .flatMap(({ obstacles = {} }) => Object.entries(obstacles))
      .map(([name, rows]) => `SELECT '${name}' FROM DUAL WHERE EXISTS (SELECT 1 FROM ${rows})`);
    const found = await sql.values<Obstacle>(...named(selects.join(' UNION ALL '), valuesFor(userId, parts)));
    const live = await liveAmong(sql, Object.values(subjectsIn(parts)).flat(), askedAt);
    return live.size > 0 ? [...found, 'live_part'] : found;
  }

  /** The quotas that have a limit. */
  limitingAmong(sql: Sql, quotaIds: string[]): Promise<string[]> {
    return sql.values('SELECT id FROM quotas WHERE id IN (?) AND perUserLimit IS NOT NULL', [
      ['', ...quotaIds],
    ]);
  }

  /** For after `erase`. The locks wait for a win whose event is written and not yet committed. */
  async hasNewRows(tx: Tx, userId: string): Promise<boolean> {
    const reads = this.tables
      .filter(({ winsIndex }) => winsIndex)
      .map(({ name, winsIndex }) =>
        tx.rows(`SELECT 1 FROM ${name} FORCE INDEX (${winsIndex}) WHERE userId = ? LIMIT 1 FOR UPDATE`, [
          userId,
        ]),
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
}

/** Each list starts with an empty id, since SQL has no empty list. */
function valuesFor(userId: string, parts: Parts) {
  const lists = Object.entries(parts).map(([kind, ids]) => [`${kind}Ids`, ['', ...ids]] as const);
  return { ...Object.fromEntries(lists), userId, quoted: JSON.stringify(userId), scope: `user:${userId}` };
}
