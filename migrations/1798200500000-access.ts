import { randomBytes } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = {
  blocklist: `
    id VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    size BIGINT NOT NULL,
    changeCount BIGINT NOT NULL`,

  blocks: `
    userId VARBINARY(512) NOT NULL PRIMARY KEY,
    number BIGINT NOT NULL,
    state ENUM('blocked', 'lifted') NOT NULL,
    createdAt DATETIME(3) NOT NULL,
    UNIQUE KEY by_number (number)`,

  secrets: `
    name VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    secret VARCHAR(255) NOT NULL`,
};

export class Access1798200500000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(TABLES)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${definition}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`,
      );
    }
    await runner.query(`INSERT IGNORE INTO blocklist (id, size, changeCount) VALUES ('users', 0, 0)`);
    await runner.query(`INSERT IGNORE INTO secrets (name, secret) VALUES ('challenge', ?)`, [
      randomBytes(32).toString('hex'),
    ]);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
