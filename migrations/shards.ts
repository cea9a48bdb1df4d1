import type { QueryRunner } from 'typeorm';

/**
 * Runs `work` once, or on Vitess once on each shard, where its statements go as they are. vtgate knows neither a column
 * that was only just added nor a table that has left the VSchema. Released migrations use this, so it may not change.
 */
export async function onEachShard(runner: QueryRunner, work: () => Promise<unknown>): Promise<void> {
  const [{ version }] = (await runner.query('SELECT VERSION() AS version')) as [{ version: string }];
  if (!version.includes('Vitess')) return void (await work());
  const keyspace = String(runner.dataSource.options.database);
  for (const { Shards: shard } of (await runner.query('SHOW VITESS_SHARDS')) as { Shards: string }[])
    if (shard.startsWith(`${keyspace}/`)) await runner.query(`USE \`${shard.replace('/', ':')}\``).then(work);
  await runner.query(`USE \`${keyspace}\``);
}
