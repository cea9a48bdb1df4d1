import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns, createTables } from './steps';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';

const TABLES = {
  spent_top_ups: `
    userId VARBINARY(512) NOT NULL,
    subjectId ${ID} NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (userId, subjectId)`,
};

const COLUMNS = {
  wallets: { toppedUp: 'BIGINT', held: 'BIGINT', winnings: 'MEDIUMTEXT CHARACTER SET ascii' },
  ledger_entries: { topUpId: ID, payoutId: ID },
  // Nothing says who made an older packet, so its shares ripen like a campaign's.
  packets: { madeBy: `ENUM('user', 'operator') NOT NULL DEFAULT 'operator'` },
};

/** Lets a wallet tell unripe winnings and topped-up money from the rest. A choice that is added at the end rewrites no row. */
export class WinningsAndTopUps1800000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, COLUMNS);
    await runner.query(`ALTER TABLE ledger_entries
      MODIFY account ENUM('wallet', 'host', 'packet', 'order', 'rain', 'top_up', 'payout') NOT NULL,
      MODIFY kind ENUM('deposit', 'withdrawal', 'packet_sent', 'packet_claimed', 'order_paid', 'refund', 'rain_sent', 'rain_won',
        'top_up', 'top_up_refund', 'top_up_returned', 'chargeback', 'payout', 'payout_returned', 'taken_back', 'given_back') NOT NULL`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
