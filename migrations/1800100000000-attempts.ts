import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns, createTables } from './steps';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
const TIME = 'DATETIME(3)';

const TABLES = {
  attempts: `
    userId VARBINARY(512) NOT NULL,
    subjectId ${ID} NOT NULL,
    code ${ID} NOT NULL,
    id ${ID} NOT NULL,
    kind VARCHAR(16),
    count BIGINT NOT NULL,
    firstAt ${TIME} NOT NULL,
    lastAt ${TIME} NOT NULL,
    PRIMARY KEY (userId, subjectId, code),
    KEY by_age (id)`,
};

/** Adds each user's refusals, and what tells a retry in the action log from a second request. */
export class Attempts1800100000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, { actions: { retryDigest: 'VARBINARY(44)' } });
    await runner.query(`INSERT IGNORE INTO chores (name, position) VALUES ('attempts', '')`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
