import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { useQiang } from '../support';

const qiang = useQiang({ roles: [] });

/** The server ends a session after five silent seconds, and this process hears nothing for six. */
const BUSY_PROCESS = `
  const { connectToServe, dataSourceOptions } = require('./dist/src/platform/database/data-source');
  connectToServe(dataSourceOptions({ mysqlUrl: process.argv[1], mysqlPoolSize: 4 })).then(async (source) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6_000);
    console.log(JSON.stringify(await source.query('SELECT 1 AS one')));
    await source.destroy();
  });`;

it('gets an answer from MySQL after being too busy to retire its idle connections', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', BUSY_PROCESS, qiang.env.MYSQL_URL]);
  expect(JSON.parse(stdout)).toEqual([{ one: 1 }]);
});
