import type { MigrationInterface, QueryRunner } from 'typeorm';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
const TIME = 'DATETIME(3)';

const TABLES = {
  actions: `
    id ${ID} NOT NULL PRIMARY KEY,
    operator VARBINARY(256) NOT NULL,
    method VARCHAR(16) NOT NULL,
    route VARCHAR(255) NOT NULL,
    target VARBINARY(512),
    params TEXT,
    body TEXT,
    status SMALLINT,
    code VARCHAR(32),
    createdAt ${TIME} NOT NULL,
    KEY by_operator (operator, id),
    KEY by_target (target, id)`,

  imported_sales: `
    saleId ${ID} NOT NULL PRIMARY KEY,
    looseSku VARBINARY(512) NOT NULL,
    fileDigest VARBINARY(64) NOT NULL,
    plan TEXT NOT NULL,
    KEY by_sku (looseSku)`,

  import_lock: `
    id TINYINT NOT NULL PRIMARY KEY`,
};

export class Operators1798200000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(TABLES)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${definition}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`,
      );
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
