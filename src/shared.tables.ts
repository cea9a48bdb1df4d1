import { ownedByUser, type Table, type Tables } from './platform';

const onFirstShard = (shardKey: string): Table => ({ shardKey, lies: 'on the first shard' });

/** The tables of the machinery that all features use. */
export const SHARED_TABLES: Tables = {
  repairs: { shardKey: 'subjectId', isPurged: true },
  sealed_subjects: { shardKey: 'subjectId' },
  rejections: {
    shardKey: 'subjectId',
    personal: {
      ...ownedByUser({
        request: `JSON_REMOVE(request, '$.metadata', '$.groups', '$.fingerprint', '$.network')`,
      }),
      parts: { rejected: 'SELECT DISTINCT subjectId FROM rejections WHERE userId = :userId' },
    },
  },

  blocklist: onFirstShard('id'),
  blocklist_revisions: onFirstShard('blocklistId'),
  blocks: {
    ...onFirstShard('userId'),
    personal: {
      ...ownedByUser(),
      obstacles: { blocked: `blocks WHERE userId = :userId AND state = 'blocked'` },
    },
  },
  block_changes: { ...onFirstShard('userId'), personal: ownedByUser() },
  secrets: onFirstShard('name'),

  // Events and actions have no index by user, so an erasure searches them: see `operations/users/mentions.ts`.
  events: { shardKey: 'subjectId' },
  actions: { shardKey: 'subjectId', isPurged: true },
  event_cursors: onFirstShard('name'),
  event_gaps: onFirstShard('position'),
  // Only a webhook that is still owed has a row here. They lie together, so that a change to several is seen whole.
  webhook_deliveries: onFirstShard('position'),

  provider_tasks: {
    shardKey: 'ownerId',
    personal: { where: `ownerId = :userId AND kind IN ('top-up', 'payout')`, erase: { ownerId: ':alias' } },
  },
  provider_budgets: onFirstShard('name'),
  statements: onFirstShard('provider'),
  refusal_counts: { shardKey: 'subjectId' },
  imported_sales: { shardKey: 'saleId' },
  import_lock: onFirstShard('id'),
  erasures: onFirstShard('id'),
  audit_backlog: {
    shardKey: 'subjectId',
    personal: { where: `subjectId = :userId AND kind = 'wallet'`, erase: { subjectId: ':alias' } },
  },
  full_audit: {
    ...onFirstShard('id'),
    personal: { where: `position = :userId AND kind = 'wallet'`, erase: { position: `''` } },
  },

  idempotency_keys: {
    shardKey: 'idempotencyKey',
    lies: 'by its key',
    personal: {
      where: 'scope = :scope',
      erase: { scope: ':alias', idempotencyKey: 'resourceId', fingerprint: `''` },
    },
  },
  chores: onFirstShard('name'),
  migrations: onFirstShard('name'),
  stored_settings: onFirstShard('name'),
};
