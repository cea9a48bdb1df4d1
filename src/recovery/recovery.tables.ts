import type { Tables } from '../platform';

export const RECOVERY_TABLES: Tables = {
  pulse: { shardKey: 'name', lies: 'on the first shard' },
  strays: { shardKey: 'id' },
};
