import type { Sql } from './sql';

/** Sorts after every id. */
export const LAST_ID = '~';

/**
 * Goes through rows in the order of a key, a page at a time, and yields no empty page.
 * `read` returns up to `size` rows whose keys come after the one that it is given, which is `start` at first.
 */
export async function* keysetPages<Key, Row>(
  start: Key,
  size: number,
  read: (after: Key) => Promise<Row[]>,
  keyOf: (row: Row) => Key,
): AsyncGenerator<Row[]> {
  for (let after = start; ;) {
    const rows = await read(after);
    if (rows.length > 0) yield rows;
    if (rows.length < size) return;
    after = keyOf(rows.at(-1) as Row);
  }
}

/** The key of the row that is `count` rows past `after`, which bounds a scan. Nothing if fewer are left. */
export async function keyAhead(sql: Sql, table: string, key: string, after: string | number, count: number) {
  const statement = 'SELECT ?? FROM ?? FORCE INDEX (PRIMARY) WHERE ?? > ? ORDER BY ?? LIMIT 1 OFFSET ?';
  return (
    await sql.values<string | number>(statement, [key, table, key, after, key, count - 1])
  )[0]?.toString();
}

/** Cuts the ids from `start` to `end` into ranges. `ahead` says where the next one ends, as `keyAhead` does. */
export async function* idRanges(
  start: string,
  end: string,
  ahead: (from: string) => Promise<string | undefined>,
): AsyncGenerator<[from: string, to: string]> {
  for (let from = start; from < end;) {
    const next = (await ahead(from)) ?? end;
    const to = next < end ? next : end;
    yield [from, to];
    from = to;
  }
}
