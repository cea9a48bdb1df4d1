import { randomBytes } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { onEachShard } from './shards';
import { addColumns } from './steps';

const COUNT = 'INT NOT NULL DEFAULT 0';

const COLUMNS = {
  sales: { quietUntil: 'DATETIME(3)', editedAt: 'DATETIME(3)' },
  rains: { quietUntil: 'DATETIME(3)' },
  holdings: { lapsedOrders: COUNT, boundKeys: COUNT },
  orders: { retakenAt: 'DATETIME(3)' },
};

// All of these served only to keep a gate's copy exact.
const DROPPED_TABLES = [
  'purged_moves',
  'stock_moves',
  'quota_moves',
  'direct_claims',
  'lagging_gates',
  'gates',
];
const DROPPED_COLUMNS = {
  sales: ['takenCorrection', 'lastDirect', 'moveCount', 'openPurchases'],
  packets: ['claimedCountCorrection', 'claimedAmountCorrection', 'lastCorrection', 'lastDirect'],
  quotas: ['gatedFrom', 'version', 'taken', 'moveCount'],
};

/** Only a stock move said that an expired order had taken its units again. A purged one no longer says which. */
const KEEP_RETAKES = [
  `UPDATE stock_moves m JOIN orders o USING (userId, saleId, purchaseId) JOIN payments p ON p.id = o.paymentId
   SET o.retakenAt = p.createdAt WHERE m.returned < 0`,
  `UPDATE purged_moves m JOIN sales s ON s.id = m.saleId
   SET s.retaken = (SELECT COALESCE(SUM(quantity), 0) FROM orders WHERE saleId = s.id AND retakenAt IS NOT NULL)
   WHERE m.retaken > 0`,
];

export class GateFilter1799400000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`INSERT IGNORE INTO secrets (name, secret) VALUES ('identity', ?)`, [
      randomBytes(16).toString('hex'),
    ]);
    await addColumns(runner, COLUMNS);
    // It is dropped first, so a run that is repeated finds it only if the retakes may not be kept yet.
    if (await runner.hasTable('purged_moves'))
      await onEachShard(runner, () => runner.query(KEEP_RETAKES.join(';')));
    for (const table of DROPPED_TABLES) await runner.query(`DROP TABLE IF EXISTS ${table}`);
    for (const [table, columns] of Object.entries(DROPPED_COLUMNS))
      if (await runner.hasColumn(table, String(columns[0])))
        await runner.query(`ALTER TABLE ${table} ${columns.map((name) => `DROP COLUMN ${name}`).join(', ')}`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
