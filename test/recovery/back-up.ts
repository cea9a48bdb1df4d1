import { tablesOf } from '../support/everywhere';

/** Returns a function that puts every row back as it is now. */
export async function backUp(qiang) {
  const connection = await qiang.pool.getConnection();
  const saved = [];
  await connection.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
  for (const table of await tablesOf(qiang)) {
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
      await qiang.sql('DELETE FROM ??', [table]);
      if (rows.length > 0) await qiang.sql('INSERT INTO ?? (??) VALUES ?', [table, columns, rows]);
    }
  };
}
