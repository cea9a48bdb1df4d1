const REDIS_READS = {
  string: ['GET'],
  hash: ['HGETALL'],
  set: ['SMEMBERS'],
  list: ['LRANGE', 0, -1],
  zset: ['ZRANGE', 0, -1],
  stream: ['XRANGE', '-', '+'],
};

export const tablesOf = async (qiang) => (await qiang.sql('SHOW TABLES')).flatMap(Object.values).map(String);

/** Every column of every table, as the server lists them. */
export async function columnsOf(qiang) {
  const [columns] = await qiang.primaries[0].query(
    'SELECT TABLE_NAME AS t, COLUMN_NAME AS c FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()',
  );
  return columns.map(({ t, c }) => ({ table: String(t), column: String(c) }));
}

/** The tables and the Redis keys that hold any of these texts. It finds both by itself, so none can be forgotten. */
export async function placesWith(qiang, ...texts) {
  const holds = (values) => values.some((value) => texts.some((text) => String(value).includes(text)));
  const [tables, keys] = [[], []];
  const columns = await columnsOf(qiang);
  for (const table of new Set(columns.map((each) => each.table))) {
    const names = columns.filter((each) => each.table === table).map(({ column }) => column);
    if (holds((await qiang.sql('SELECT ?? FROM ??', [names, table])).flatMap(Object.values)))
      tables.push(table);
  }
  for (const key of await qiang.redis.keys(`*${qiang.env.REDIS_PREFIX}*`)) {
    const [command, ...rest] = REDIS_READS[await qiang.redis.type(key)] ?? ['EXISTS'];
    if (holds([key, await qiang.redis.call(command, key, ...rest)].flat(Infinity))) keys.push(key);
  }
  return { tables, keys };
}
