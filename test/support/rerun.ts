/** Runs a migration again on a database that has its columns, so only what it does to rows takes effect. */
export async function rerun(qiang, migration) {
  const connection = await qiang.pool.getConnection();
  const query = async (text, values?) => (await connection.query(text, values))[0];
  try {
    const [{ database }] = await query('SELECT DATABASE() AS `database`');
    await migration.up({ query, hasColumn: () => true, dataSource: { options: { database } } });
  } finally {
    connection.destroy();
  }
}
