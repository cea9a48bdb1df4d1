import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTables } from './steps';

const TABLES = {
  stored_settings: `
    name VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    value VARCHAR(255) NOT NULL`,
};

/** `qiang migrate` is told nothing but MYSQL_URL, so the first process that starts fills this table. */
export class StoredSettings1799400000100 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createTables(runner, TABLES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
