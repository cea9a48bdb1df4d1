import { Injectable } from '@nestjs/common';
import { isId, keyAhead, named, present, Sql, timeOfId, Tx } from '../../platform';
import { Erasure } from './erasure.entity';
import { type MentioningTable, MENTIONS, searchFor, selectionOf } from './mentions';

const ROWS_PER_SCAN = 1_000;
const OWNED = ['orders WHERE userId', 'refunds WHERE userId', 'packets WHERE senderId'];

type Search = ReturnType<typeof searchFor> & Partial<Pick<Erasure, 'createdAt' | 'lastEventSeq'>>;

/** An erasure that went on to a table's end would never get there while the table grows faster. */
function isPast(key: 'seq' | 'id', end: string, { createdAt, lastEventSeq }: Search): boolean {
  if (!createdAt) return false;
  return key === 'seq' ? Number(end) >= present(lastEventSeq) : timeOfId(end) > createdAt;
}

/** Searches the tables of `MENTIONS`, a bounded stretch at a time. */
@Injectable()
export class MentionsRepository {
  /** The keys of what the next stretch holds, and where it ends. It has no end if it was the last that matters. */
  async scan(sql: Sql, table: MentioningTable, position: string, search: Search) {
    const { key, where, until } = MENTIONS[table];
    const end = await keyAhead(sql, table, key, position, ROWS_PER_SCAN);
    const bounds = [
      `${key} > :position`,
      ...(end ? [`${key} <= :end`] : []),
      ...(search.createdAt ? [until] : []),
    ];
    const statement = `SELECT ${key} FROM ${table} FORCE INDEX (PRIMARY) WHERE ${bounds.join(' AND ')} AND (${where})`;
    const values = { ...search, position, end };
    const own = await this.ownTargets(sql, table, bounds.join(' AND '), values);
    return {
      keys: await sql.values<string | number>(...named(statement, { ...values, own })),
      end: end && isPast(key, end, search) ? undefined : end,
    };
  }

  /** One at a time, since a row may take a megabyte. */
  async read(
    sql: Sql,
    table: MentioningTable,
    key: string | number,
    search: Search,
    lock: 'FOR UPDATE' | '' = '',
  ) {
    const statement = `SELECT ${selectionOf(table)} FROM ${table} WHERE ${MENTIONS[table].key} = :key ${lock}`;
    const own = await this.ownTargets(sql, table, 'id = :key', { ...search, key });
    return (await sql.rows<Record<string, unknown>>(...named(statement, { ...search, key, own })))[0];
  }

  async write(
    tx: Tx,
    table: MentioningTable,
    key: string | number,
    columns: Record<string, unknown>,
  ): Promise<void> {
    const assignments = Object.keys(columns).map((column) => `${column} = ?`);
    await tx.run(`UPDATE ${table} SET ${assignments.join()} WHERE ${MENTIONS[table].key} = ?`, [
      ...Object.values(columns),
      key,
    ]);
  }

  async lastEventSeq(sql: Sql): Promise<number> {
    return (await sql.values<number | null>('SELECT MAX(seq) FROM events'))[0] ?? 0;
  }

  private async ownTargets(
    sql: Sql,
    table: MentioningTable,
    where: string,
    values: Search & Record<string, unknown>,
  ) {
    if (table !== 'actions') return [''];
    const targets = await sql.values(...named(`SELECT target FROM actions WHERE ${where}`, values));
    const selects = OWNED.map((rows) => `SELECT id FROM ${rows} = :owner AND id IN (:ids)`);
    return [
      '',
      ...(await sql.values(
        ...named(selects.join(' UNION ALL '), { ...values, ids: ['', ...targets.filter(isId)] }),
      )),
    ];
  }
}
