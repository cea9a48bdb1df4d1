import { randomBytes } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTables } from './steps';

/** The rehearsals that are not removed yet, and the secret that their tokens come from. */
export class Rehearsals1800200000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, {
      rehearsals: `
        id VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
        expiresAt DATETIME(3) NOT NULL`,
    });
    await runner.query(`INSERT IGNORE INTO secrets (name, secret) VALUES ('rehearsal', ?)`, [
      randomBytes(32).toString('hex'),
    ]);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
