import { readFile, writeFile } from 'node:fs/promises';
import { createConnection } from 'mysql2/promise';
import { askMysql } from '../servers';
import { unique } from './helpers';
import { applyMigrations } from './servers';

/** Runs the migrations, and writes the tables and rows that they made to a file of SQL. */
export async function writeSchemaTemplate(mysqlUrl, path) {
  await applyMigrations(mysqlUrl);
  const connection = await createConnection({ uri: mysqlUrl, dateStrings: true, rowsAsArray: true });
  const rowsOf = async (query) => (await connection.query(query))[0];
  const statements = [];
  for (const [table] of await rowsOf('SHOW TABLES')) {
    const [[, definition]] = await rowsOf(`SHOW CREATE TABLE ${table}`);
    statements.push(definition);
    const rows = await rowsOf(`SELECT * FROM ${table}`);
    if (rows.length > 0) statements.push(connection.format(`INSERT INTO ${table} VALUES ?`, [rows]));
  }
  await connection.end();
  await writeFile(path, statements.join(';\n'));
}

/** Makes a database on the server, as the migrations would leave it or else empty, and returns its URL. */
export async function createDatabase(serverUrl, { migrate }) {
  const database = unique('test');
  const schema = migrate ? await readFile(process.env.TEST_SCHEMA_TEMPLATE, 'utf8') : '';
  await askMysql({ url: serverUrl }, `CREATE DATABASE ${database}; USE ${database}; ${schema}`);
  return Object.assign(new URL(serverUrl), { pathname: database }).href;
}
