import { createConnection } from 'mysql2/promise';
import { SHARDS } from '../servers';

export const IS_ON_VITESS = Boolean(process.env.TEST_VITESS);

/** For a test that cannot apply to Vitess. The reason is for whoever reads the list of skipped tests. */
export const itOnOneServer = (reason) =>
  IS_ON_VITESS ? (name, test) => it.skip(`${name} (not on Vitess: ${reason})`, test) : it;

/** What the migrations put into these tables stays, and is set back. */
const SEEDED = {
  migrations: undefined,
  secrets: undefined,
  event_cursors: 'position = 0, stoppedAt = NULL',
  chores: `position = '', takenUntil = NULL`,
  full_audit: `kind = NULL, position = '', ledgerSum = 0, startedAt = NULL, finishedAt = NULL`,
  pulse: 'witnessKey = NULL, heldSince = NULL, lostAfter = NULL',
  blocklist: 'size = 0, changeCount = 0',
};

export async function addressesOf(cluster) {
  const primaries = await Promise.all(SHARDS.map((shard) => cluster.primaryOf(shard)));
  return {
    url: cluster.url,
    primaryUrls: primaries.map(({ mysql }) => mysql.url.replace('/qiang?', '/vt_qiang?')),
    tabletUrls: primaries.map(({ vttablet }) => `http://127.0.0.1:${vttablet.flags.port}`),
  };
}

/** Of this worker's cluster. */
export const sharedAddresses = () =>
  JSON.parse(process.env.TEST_VITESS)[Number(process.env.JEST_WORKER_ID) - 1];

/** The addresses of this worker's cluster, which is as empty as a new one then. */
export async function emptiedVitess() {
  const addresses = sharedAddresses();
  const resets = Object.entries(SEEDED).flatMap(([table, values]) =>
    values ? `UPDATE ${table} SET ${values}` : [],
  );
  for (const uri of addresses.primaryUrls) {
    const connection = await createConnection({ uri, multipleStatements: true });
    const tables = (await connection.query('SHOW TABLES'))[0].flatMap(Object.values).map(String);
    const statements = [
      ...tables.filter((table) => !(table in SEEDED)).map((table) => `DELETE FROM ${table}`),
      ...resets,
    ];
    await connection.query(['BEGIN', ...statements, 'COMMIT'].join(';')).finally(() => connection.destroy());
  }
  return addresses;
}
