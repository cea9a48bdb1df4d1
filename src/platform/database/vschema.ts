import { hash } from 'node:crypto';
import { declaredTable, tableNames } from '../features/table';

export const SEQUENCE = 'event_numbers';

/** Vitess keeps a sequence only in a keyspace that is not sharded. This one holds nothing else. */
export const sequenceKeyspaceOf = (keyspace: string) => `${keyspace}_sequence`;
export const SEQUENCE_VSCHEMA = { tables: { [SEQUENCE]: { type: 'sequence' } } };

/** A promotion's ids agree in this many bits of their keyspace ids, so they share a shard of up to 32 equal ones. */
export const SHARD_BITS = 5;

export const shardKeyOf = (table: string) => declaredTable(table).shardKey;
export const liesWithSubject = (table: string) => declaredTable(table).lies === undefined;
export const isSpread = (table: string) => declaredTable(table).lies !== 'on the first shard';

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
  for (const table of tableNames()) tables[table] = { column_vindexes: [vindexOf(table)] };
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
