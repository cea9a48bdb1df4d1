const { loadavg } = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');

const LOOK_TIMEOUT_MS = 1_500;
const MAX_NAMED = 5;

const LAST_REPAIRS = `SELECT subjectId, finding, durationMs, createdAt FROM repairs ORDER BY id DESC LIMIT ${MAX_NAMED}`;
const OLD_TRANSACTIONS = `SELECT trx_state AS state, TIMESTAMPDIFF(SECOND, trx_started, NOW()) AS seconds,
    trx_rows_locked AS locks, LEFT(trx_query, 100) AS statement
  FROM information_schema.innodb_trx WHERE trx_started < NOW() - INTERVAL 2 SECOND
  ORDER BY trx_started LIMIT ${MAX_NAMED}`;
const OLD_COMMITS = `SELECT CONVERT(dtid USING ascii) AS id, state, ROUND(UNIX_TIMESTAMP() - time_created / 1e9) AS seconds
  FROM _vt.dt_state HAVING seconds > 2 ORDER BY time_created LIMIT ${MAX_NAMED}`;

/** What may explain a slow recovery. A part that cannot be read says so, which is a clue too. */
async function lookAround(stage) {
  const looks = {
    'load average': async () => loadavg()[0],
    health: () => Promise.all([...stage.apis, ...stage.workers].map((server) => stage.healthOf(server))),
    'Redis master': async () => (await stage.redis.master()).port,
    'last repairs': () => stage.query(LAST_REPAIRS),
    'old transactions': () => stage.query(OLD_TRANSACTIONS),
    ...(stage.mysqlKind === 'vitess' && {
      'old transactions': () => stage.mysql.askPrimaries(OLD_TRANSACTIONS),
      'old commits across shards': () => stage.mysql.askPrimaries(OLD_COMMITS),
    }),
  };
  const take = async ([name, look]) => [
    name,
    await Promise.race([look().catch(({ message }) => message), sleep(LOOK_TIMEOUT_MS, 'no answer')]),
  ];
  return Object.fromEntries(await Promise.all(Object.entries(looks).map(take)));
}

/** The first few of the calls that have no final answer, each with its last one. */
function describeCalls(calls) {
  const describe = ({ call, startedAt, tries, last }) =>
    `${call.op} at ${call.path}, ${tries} tries in ${Date.now() - startedAt} ms, last ${last ?? 'not answered yet'}`;
  return { count: calls.length, oldest: calls.slice(0, MAX_NAMED).map(describe) };
}

module.exports = { describeCalls, lookAround };
