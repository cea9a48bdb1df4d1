import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Every purchase and every payment wrote to `by_status`. A list by status can use `by_due`, which starts with it too. */
export class CheaperOrders1799500000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const found = (await runner.query(`SHOW INDEX FROM orders WHERE Key_name = 'by_status'`)) as unknown[];
    if (found.length > 0) await runner.query('ALTER TABLE orders DROP KEY by_status');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
