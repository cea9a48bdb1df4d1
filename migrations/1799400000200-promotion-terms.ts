import type { MigrationInterface, QueryRunner } from 'typeorm';
import { onEachShard } from './shards';
import { addColumns } from './steps';

const TIME = 'DATETIME(3)';

const COLUMNS = { sales: { followsLimitAt: TIME, ownPausedAt: TIME, promotionPausedAt: TIME } };

/**
 * Tells what a sale has of its own from what it has of its promotion.
 *
 * No row says whether an operator named a sale's limit, so every stored limit stays the sale's own. A promotion's pause
 * gave its own time to each sale that was running, so a sale that was paused at any other time was paused by itself.
 */
export class PromotionTerms1799400000200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addColumns(runner, COLUMNS);
    await onEachShard(runner, () => tellPausesApart(runner));
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}

async function tellPausesApart(runner: QueryRunner): Promise<void> {
  await runner.query('UPDATE sales SET ownPausedAt = pausedAt WHERE pausedAt IS NOT NULL');
  const paused = (await runner.query(
    'SELECT id, CAST(pausedAt AS CHAR) AS pausedAt FROM promotions WHERE pausedAt IS NOT NULL',
  )) as { id: string; pausedAt: string }[];
  for (const { id, pausedAt } of paused)
    await runner.query(
      `UPDATE sales SET promotionPausedAt = ?, ownPausedAt = IF(pausedAt = ?, NULL, pausedAt)
         WHERE promotionId = ? AND pausedAt IS NOT NULL`,
      [pausedAt, pausedAt, id],
    );
}
