import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTables } from './steps';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
const NAME = 'VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin';
const TIME = 'DATETIME(3)';

const TABLES = {
  pulse: `
    name ${NAME} NOT NULL PRIMARY KEY,
    beats BIGINT NOT NULL,
    beatAt ${TIME} NOT NULL,
    witnessKey VARBINARY(512),
    heldSince ${TIME},
    lostAfter ${TIME}`,

  strays: `
    id ${ID} NOT NULL PRIMARY KEY,
    kind ENUM('payment', 'payout') NOT NULL,
    provider ${NAME} NOT NULL,
    number ${ID} NOT NULL,
    reference VARBINARY(255) NOT NULL,
    amount BIGINT NOT NULL,
    paidAt ${TIME} NOT NULL,
    refundedAmount BIGINT NOT NULL,
    status ENUM('open', 'refunding', 'refunded', 'reinstating', 'reinstated', 'dismissed') NOT NULL,
    attempt INT NOT NULL,
    reason VARCHAR(100),
    createdAt ${TIME} NOT NULL,
    KEY by_status (status, id),
    KEY by_reference (reference)`,
};

/** Adds the count by which a restore is noticed, and the providers' payments and payouts that the books lack. */
export class Recovery1800200000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await runner.query(`INSERT IGNORE INTO pulse (name, beats, beatAt) VALUES ('pulse', 0, ?)`, [new Date()]);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
