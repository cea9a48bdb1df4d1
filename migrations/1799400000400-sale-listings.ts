import type { MigrationInterface, QueryRunner } from 'typeorm';
import { onEachShard } from './shards';
import { addColumns } from './steps';

const AS_OF = 'COALESCE(listedAt, createdAt)';
const HAS_ENDED = `closedAt IS NOT NULL OR endsAt <= ${AS_OF}`;

const LISTING = `CASE WHEN visibleAt > ${AS_OF} THEN 'hidden' WHEN ${HAS_ENDED} THEN 'ended'
  WHEN startsAt > ${AS_OF} THEN 'scheduled' WHEN pausedAt IS NULL THEN 'open' ELSE 'paused' END`;
const RELIST_AT = `CASE WHEN visibleAt > ${AS_OF} THEN visibleAt WHEN ${HAS_ENDED} THEN NULL
  WHEN startsAt > ${AS_OF} THEN startsAt ELSE endsAt END`;

// MySQL computes the last two whenever a sale changes. They are invisible, so that a row which was read can be written.
const COLUMNS = {
  listedAt: 'DATETIME(3)',
  listing: `VARBINARY(9) AS (${LISTING}) STORED INVISIBLE,
    ADD KEY by_listing (listing, id),
    ADD KEY by_sku_listing (sku, listing, id),
    ADD KEY by_promotion_listing (promotionId, listing, id)`,
  relistAt: `DATETIME(3) AS (${RELIST_AT}) STORED INVISIBLE, ADD KEY by_relisting (relistAt)`,
};

/** Indexes sales by their status, for the public list. */
export class SaleListings1799400000400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addColumns(runner, { sales: COLUMNS });
    await onEachShard(runner, () =>
      runner.query('UPDATE sales SET listedAt = UTC_TIMESTAMP(3) WHERE relistAt <= UTC_TIMESTAMP(3)'),
    );
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
