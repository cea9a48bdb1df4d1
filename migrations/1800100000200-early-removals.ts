import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns } from './steps';

/** Notes on a removal how many of its units had not gone on sale yet. */
export class EarlyRemovals1800100000200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addColumns(runner, { removals: { unreleased: 'BIGINT NOT NULL DEFAULT 0' } });
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
