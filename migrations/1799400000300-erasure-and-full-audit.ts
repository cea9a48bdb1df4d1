import { hash } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns, createTables } from './steps';

const ROWS_PER_STEP = 1_000;

const TABLES = {
  full_audit: `
    id VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    kind VARCHAR(16),
    position VARBINARY(512) NOT NULL DEFAULT '',
    ledgerSum BIGINT NOT NULL DEFAULT 0,
    startedAt DATETIME(3),
    finishedAt DATETIME(3)`,
};

const COLUMNS = { erasures: { hasFound: 'BOOLEAN NOT NULL DEFAULT TRUE' } };

interface UsedKey {
  idempotencyKey: string;
  fingerprint: string;
  resourceId: string;
  createdAt: Date;
}

export class ErasureAndFullAudit1799400000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, COLUMNS);
    await runner.query(`INSERT IGNORE INTO full_audit (id) VALUES ('full-audit')`);
    await runner.query(`INSERT IGNORE INTO chores (name, position) VALUES ('full-audit', '')`);
    await digestOperatorsKeys(runner);
    await finishEarlierErasures(runner);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}

/** The digests have a scope of their own, so a run that was cut short digests no key twice. */
async function digestOperatorsKeys(runner: QueryRunner): Promise<void> {
  for (;;) {
    const rows = (await runner.query(
      `SELECT * FROM idempotency_keys WHERE scope = 'operators' ORDER BY idempotencyKey LIMIT ?`,
      [ROWS_PER_STEP],
    )) as UsedKey[];
    if (rows.length === 0) return;
    const digested = rows.map(({ idempotencyKey, fingerprint, resourceId, createdAt }) => [
      'operator-digests',
      hash('sha256', idempotencyKey, 'base64'),
      fingerprint,
      resourceId,
      createdAt,
    ]);
    await runner.query(
      'INSERT IGNORE INTO idempotency_keys (scope, idempotencyKey, fingerprint, resourceId, createdAt) VALUES ?',
      [digested],
    );
    await runner.query(`DELETE FROM idempotency_keys WHERE scope = 'operators' AND idempotencyKey IN (?)`, [
      rows.map(({ idempotencyKey }) => idempotencyKey),
    ]);
  }
}

/** The host's side of a batch of transfers had a copy of the first one's reference, which no erasure can find. */
async function finishEarlierErasures(runner: QueryRunner): Promise<void> {
  const isAlias = (column: string) => `${column} LIKE 'erased-%' AND LENGTH(${column}) = 39`;
  await runner.query(
    `UPDATE ledger_entries SET reference = NULL WHERE reference IS NOT NULL AND (account = 'host' OR ${isAlias('holder')})`,
  );
  await runner.query(
    `UPDATE actions SET body = JSON_REMOVE(body, '$.reference') WHERE ${isAlias('target')} AND route LIKE '%/wallets/%'`,
  );
  const orders = (await runner.query(`SELECT id, saleId FROM orders WHERE ${isAlias('userId')}`)) as {
    id: string;
    saleId: string;
  }[];
  for (const { id, saleId } of orders)
    await runner.query(
      `UPDATE checkouts SET handout = JSON_REMOVE(handout, '$.url') WHERE saleId = ? AND orderId = ?`,
      [saleId, id],
    );
}
