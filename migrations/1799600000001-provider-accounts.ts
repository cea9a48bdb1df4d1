import type { MigrationInterface, QueryRunner } from 'typeorm';
import { onEachShard } from './shards';
import { addColumns, createTables } from './steps';

const TIME = 'DATETIME(3)';

const TABLES = {
  provider_budgets: `
    name VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    nextCallMs DOUBLE NOT NULL,
    nextTurnMs DOUBLE NOT NULL,
    nextTaskMs DOUBLE NOT NULL,
    slowedTo DOUBLE NOT NULL,
    slowedUntilMs DOUBLE NOT NULL`,
};

const COLUMNS = {
  checkouts: { turnAt: TIME },
  payments: { disputeStatus: `ENUM('open', 'won', 'lost')`, disputedAmount: 'BIGINT', disputeSeenAt: TIME },
  refunds: { sentAt: TIME, outsideAt: TIME },
};

/** An earlier release kept no note of a request, so any refund that it still owed may have been sent. */
const MARK_AS_SENT = `UPDATE refunds SET sentAt = createdAt
  WHERE status IN ('pending', 'failed') AND attempt > 0 AND sentAt IS NULL`;

const POLL_OPEN_CHECKOUTS = `INSERT IGNORE INTO provider_tasks (ownerId, id, kind, provider, stamp, dueAt, tries)
  SELECT saleId, checkoutId, 'poll', checkoutProvider, checkoutId, UTC_TIMESTAMP(3), 0 FROM orders
  WHERE status = 'awaiting_payment' AND checkoutId IS NOT NULL`;

/** Adds the providers' budgets, turns, disputes, and refunds that were made outside Qiang. */
export class ProviderAccounts1799600000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, COLUMNS);
    await runner.query('ALTER TABLE provider_tasks DROP KEY by_due, ADD KEY by_due (provider, kind, dueAt)');
    await onEachShard(runner, async () => {
      await runner.query(MARK_AS_SENT);
      await runner.query(POLL_OPEN_CHECKOUTS);
    });
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
