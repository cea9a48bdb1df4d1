import { chunks, present } from '../collections';
import { named, type Tx } from './sql';
import { shardKeyOf } from './vschema';

const ROWS_PER_INSERT = 1_000;

/**
 * An UPDATE that may change the rows' shard key, which Vitess does only if they are deleted and inserted again.
 * `changes` and `where` are SQL, with `:name` for each of `values`. Returns how many rows it matched.
 */
export async function updateRows(
  tx: Tx,
  table: string,
  changes: Record<string, string>,
  where: string,
  values: Record<string, unknown>,
): Promise<number> {
  const columns = Object.keys(changes);
  if (!tx.isSharded || !columns.includes(shardKeyOf(table))) {
    const assignments = columns.map((column) => `${column} = ${changes[column]}`).join(', ');
    return tx.run(...named(`UPDATE ${table} SET ${assignments} WHERE ${where}`, values));
  }

  // Of two columns with one name, a row keeps the later.
  const changed = columns.map((column) => `${changes[column]} AS ${column}`).join(', ');
  const rows = await tx.rows<object>(
    ...named(`SELECT t.*, ${changed} FROM ${table} t WHERE ${where} FOR UPDATE`, values),
  );
  if (rows.length > 0) await tx.run(...named(`DELETE FROM ${table} WHERE ${where}`, values));
  for (const some of chunks(rows, ROWS_PER_INSERT))
    await tx.run(`INSERT INTO ${table} (??) VALUES ?`, [
      Object.keys(present(some[0])),
      some.map(Object.values),
    ]);
  return rows.length;
}
