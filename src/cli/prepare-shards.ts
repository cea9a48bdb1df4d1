import {
  advanceChore,
  type Database,
  idFloor,
  idRanges,
  keyAhead,
  LAST_ID,
  named,
  positionOfChore,
  SetupError,
  type Sql,
} from '../platform';

const ROWS_PER_STEP = 1_000;
const STEP_TIMEOUT_MS = 60_000;
/** A row may commit long after the time in its id, so the next run goes back this far. */
const OVERLAP_MS = 600_000;

const IN_RANGE = 't.id > :after AND t.id <= :end';

/** By the table whose ids they go through. A refund's steps follow it, since a new step copies the refund's key. */
const STEPS = {
  payments: [
    `UPDATE payments t STRAIGHT_JOIN orders o ON o.id = t.orderId SET t.saleId = o.saleId WHERE ${IN_RANGE} AND t.saleId = ''`,
    `INSERT IGNORE INTO payment_references (reference, provider, keyspace_id)
     SELECT reference, provider, UNHEX(MD5(saleId)) FROM payments t WHERE ${IN_RANGE}`,
  ],
  refunds: [
    `UPDATE refunds t LEFT JOIN orders o ON o.id = t.orderId SET t.subjectId = COALESCE(o.saleId, t.packetId, t.rainId)
     WHERE ${IN_RANGE} AND t.subjectId = ''`,
    `UPDATE refunds t STRAIGHT_JOIN refund_steps s ON s.userId = t.userId AND s.refundId = t.id SET s.subjectId = t.subjectId
     WHERE ${IN_RANGE} AND s.subjectId = ''`,
  ],
};

/**
 * Gives older rows their shard keys and every payment its row in Vitess's lookup, on one MySQL that may be serving.
 * A second run takes only what is new. Returns how many rows it changed.
 */
export async function prepareShards(database: Database): Promise<number> {
  if (database.isSharded)
    throw new SetupError('MYSQL_URL names Vitess. Run this on the one MySQL, before the move.');
  const step = <T>(work: (sql: Sql) => Promise<T>) => database.session(work, STEP_TIMEOUT_MS);
  const from = await database.session((sql) => positionOfChore(sql, 'shard-keys'));
  const next = idFloor(new Date(Date.now() - OVERLAP_MS));
  let changed = 0;
  for (const [table, statements] of Object.entries(STEPS)) {
    const ahead = (after: string) => step((sql) => keyAhead(sql, table, 'id', after, ROWS_PER_STEP));
    for await (const [after, end] of idRanges(from, LAST_ID, ahead))
      for (const statement of statements)
        changed += await step((sql) => sql.run(...named(statement, { after, end })));
  }
  await database.session((sql) => advanceChore(sql, 'shard-keys', next));
  return changed;
}
