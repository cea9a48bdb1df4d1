import type { MigrationInterface, QueryRunner } from 'typeorm';
import { onEachShard } from './shards';
import { addColumns } from './steps';

const TIME = 'DATETIME(3)';

const COLUMNS = {
  payments: { disputedAt: TIME },
  top_ups: { disputedAt: TIME, refundedOutsideAt: TIME },
  statements: { startsAt: TIME, sums: 'MEDIUMTEXT' },
};

/** `by_time` finds both what was paid in a period and what was disputed in it, so a payment writes to only one more index. */
const INDEXES = [
  ['payments', 'by_time', 'disputedAt, paidAt'],
  ['top_ups', 'by_time', 'disputedAt, paidAt'],
  ['top_ups', 'by_outside_refund', 'refundedOutsideAt'],
  ['refunds', 'by_completion', 'completedAt'],
  ['payouts', 'by_end', 'endedAt'],
  ['statements', 'by_start', 'startsAt'],
];

/** Earlier releases did not keep these times, so the nearest that they did keep stand in. */
const FILLS = [
  'UPDATE payments SET disputedAt = disputeSeenAt WHERE disputedAt IS NULL AND disputeStatus IS NOT NULL',
  'UPDATE top_ups SET disputedAt = disputeSeenAt WHERE disputedAt IS NULL AND disputeStatus IS NOT NULL',
  'UPDATE top_ups SET refundedOutsideAt = paidAt WHERE refundedOutsideAt IS NULL AND outsideRefunds IS NOT NULL',
];

/** Lets money be found by the time at which it moved, and keeps the sums of providers' statements. */
export class MoneyByDay1800100000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addColumns(runner, COLUMNS);
    for (const [table, name, columns] of INDEXES) {
      const found = (await runner.query(`SHOW INDEX FROM ${table} WHERE Key_name = '${name}'`)) as unknown[];
      if (found.length === 0) await runner.query(`ALTER TABLE ${table} ADD KEY ${name} (${columns})`);
    }
    await onEachShard(runner, async () => {
      for (const fill of FILLS) await runner.query(fill);
    });
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
