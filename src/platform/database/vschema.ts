import { hash } from 'node:crypto';

/** The tables that lie with their sale, promotion, quota, packet or rain, and the column that names it. */
const BY_SUBJECT = {
  ...keyedBy('id', 'sales promotions quotas raffles packets rains'),
  ...keyedBy('saleId', 'releases removals holdings paid_units imported_sales'),
  ...keyedBy('saleId', 'orders purchase_keys restocks payments checkouts tickets ranks'),
  ...keyedBy('quotaId', 'quota_holdings'),
  ...keyedBy('packetId', 'claims'),
  ...keyedBy('rainId', 'rain_rounds rain_prizes rain_wins'),
  ...keyedBy('subjectId', 'refunds refund_steps events actions rejections refusal_counts'),
  ...keyedBy('subjectId', 'repairs sealed_subjects audit_backlog'),
  provider_tasks: 'ownerId',
};

/** A wallet's entries lie with it, and those of a packet's or a rain's own account with that. */
const BY_HOLDER = { wallets: 'userId', ledger_entries: 'holder' };

const LOOKUPS = { idempotency_keys: 'idempotencyKey', payment_references: 'reference' };

/** Only a webhook that is still owed has a row here for a win. They lie together, so that a change to several is seen whole. */
const ON_FIRST_SHARD = {
  ...keyedBy('name', 'migrations event_cursors chores secrets stored_settings'),
  ...keyedBy('position', 'event_gaps webhook_deliveries'),
  ...keyedBy('id', 'blocklist import_lock erasures full_audit'),
  ...keyedBy('userId', 'blocks block_changes'),
  blocklist_revisions: 'blocklistId',
  statements: 'provider',
};

const HASHED: Record<string, string> = { ...BY_SUBJECT, ...BY_HOLDER, ...LOOKUPS };
const SHARD_KEYS: Record<string, string> = { ...HASHED, ...ON_FIRST_SHARD };

export const TABLES = Object.keys(SHARD_KEYS);
export const SEQUENCE = 'event_numbers';

/** Vitess keeps a sequence only in a keyspace that is not sharded. This one holds nothing else. */
export const sequenceKeyspaceOf = (keyspace: string) => `${keyspace}_sequence`;
export const SEQUENCE_VSCHEMA = { tables: { [SEQUENCE]: { type: 'sequence' } } };

/** A promotion's ids agree in this many bits of their keyspace ids, so they share a shard of up to 32 equal ones. */
export const SHARD_BITS = 5;

export const shardKeyOf = (table: string): string | undefined => SHARD_KEYS[table];
export const liesWithSubject = (table: string) => table in BY_SUBJECT;
export const isSpread = (table: string) => table in HASHED;

/** In hex, as Vitess's `binary_md5` computes it and as shards are named. */
export const keyspaceIdOf = (key: string) => hash('md5', key);

/** Keys of one slice lie on one shard. */
export const sliceOf = (key: string) => parseInt(keyspaceIdOf(key).slice(0, 2), 16) >> (8 - SHARD_BITS);

export function vschemaOf(keyspace: string): object {
  const tables: Record<string, object> = {};
  const vindexOf = (table: string) => ({
    column: shardKeyOf(table),
    name: isSpread(table) ? 'md5' : 'first',
  });
  for (const table of TABLES) tables[table] = { column_vindexes: [vindexOf(table)] };
  const lookup = { table: `${keyspace}.payment_references`, from: 'reference,provider', to: 'keyspace_id' };
  return {
    sharded: true,
    vindexes: {
      md5: { type: 'binary_md5' },
      first: { type: 'null' },
      // It routes nothing, and is there to keep a provider's reference unique over all shards.
      references: {
        type: 'consistent_lookup_unique',
        owner: 'payments',
        params: { ...lookup, write_only: 'true' },
      },
    },
    tables: {
      ...tables,
      payments: {
        column_vindexes: [vindexOf('payments'), { columns: ['reference', 'provider'], name: 'references' }],
      },
      // It is read as soon as it is made, before vtgate has heard of its columns.
      migrations: {
        ...tables.migrations,
        columns: [{ name: 'id' }, { name: 'timestamp' }, { name: 'name' }],
        column_list_authoritative: true,
      },
      events: {
        ...tables.events,
        auto_increment: { column: 'seq', sequence: `${sequenceKeyspaceOf(keyspace)}.${SEQUENCE}` },
      },
    },
  };
}

function keyedBy(column: string, tables: string): Record<string, string> {
  return Object.fromEntries(tables.split(' ').map((table) => [table, column]));
}
