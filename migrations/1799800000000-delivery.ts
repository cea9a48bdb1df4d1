import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns } from './steps';

const COLUMNS = {
  sales: { delivery: 'TEXT' },
  promotions: { delivery: 'TEXT' },
  orders: {
    deliveryStatus: `ENUM('needed', 'chosen', 'awaiting_approval', 'approved')`,
    deliveryOption: 'VARBINARY(256)',
    deliveryTitle: 'VARCHAR(200)',
    deliveryFee: 'BIGINT NOT NULL DEFAULT 0',
    deliveryVersion: 'INT NOT NULL DEFAULT 0',
    address: 'TEXT',
    completedAt: 'DATETIME(3)',
  },
};

/** Adds the ways in which a sale delivers, and each order's choice among them. */
export class Delivery1799800000000 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return addColumns(runner, COLUMNS);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
