import { tablesOf } from '../support/everywhere';

/** Returns a function that puts every row back as it is now. */
export async function backUp(qiang) {
  const tables = await tablesOf(qiang);
  const restores = await Promise.all(qiang.primaries.map((pool) => backUpServer(pool, tables)));
  return () => Promise.all(restores.map((restore) => restore()));
}

async function backUpServer(pool, tables) {
  const connection = await pool.getConnection();
  const saved = [];
  await connection.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
  await connection.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
  for (const table of tables) {
    const [all] = await connection.query('SHOW COLUMNS FROM ??', [table]);
    const columns = all
      .filter(({ Extra }) => !/(STORED|VIRTUAL) GENERATED/.test(Extra))
      .map(({ Field }) => Field);
    const [rows] = await connection.query({
      sql: 'SELECT ?? FROM ??',
      values: [columns, table],
      rowsAsArray: true,
      typeCast: (_, next) => next(),
    });
    saved.push({ table, columns, rows });
  }
  await connection.query('COMMIT').finally(() => connection.release());
  return async () => {
    for (const { table, columns, rows } of saved) {
      await pool.query('DELETE FROM ??', [table]);
      if (rows.length > 0) await pool.query('INSERT INTO ?? (??) VALUES ?', [table, columns, rows]);
    }
  };
}
