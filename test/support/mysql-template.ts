import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { findMysql, MysqlServer, TemporaryDirectory } from '../servers';

/** Gives a new server a copy of an empty one's files, which costs a tenth of making them. */
export async function provideMysqlData(directory) {
  const data = join(directory, 'data');
  if (existsSync(data)) return;
  const { version } = await findMysql();
  const digest = createHash('sha256').update(version).digest('hex').slice(0, 16);
  // It holds nothing of Qiang's, so later runs can use it too.
  const template = join(tmpdir(), `empty-mysql-${userInfo().uid}-${digest}`);
  if (!existsSync(template)) await makeTemplate(template);
  await cp(template, data, { recursive: true });
}

async function makeTemplate(template) {
  const draft = new TemporaryDirectory();
  const server = await new MysqlServer({ directory: draft.path, redoLogMb: 8 }).start();
  await server.stop();
  // Each copy then makes up a server id of its own.
  await rm(draft.join('data/auto.cnf'), { force: true });
  await rename(draft.join('data'), template).catch((error) => {
    const wasAnotherRunFirst = existsSync(template);
    if (!wasAnotherRunFirst) throw error;
  });
  await draft.remove();
}
