import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns, createTables } from './steps';

const TABLES = {
  rain_coupons: `
    rainId VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    round INT NOT NULL,
    prize INT NOT NULL,
    number INT NOT NULL,
    code VARBINARY(128) NOT NULL,
    PRIMARY KEY (rainId, round, prize, number),
    UNIQUE KEY one_per_rain (rainId, code)`,
};

const COLUMNS = {
  rains: {
    challengedAt: 'DATETIME(3)',
    formerOdds: 'DOUBLE',
    oddsLoweredAt: 'DATETIME(3)',
    formerTaps: 'INT',
    formerWins: 'INT',
  },
  rain_prizes: { couponsAt: 'DATETIME(3)' },
  rain_wins: { coupon: 'INT', network: 'VARCHAR(48) CHARACTER SET ascii' },
};

/** Gives rains a challenge, edits, coupon codes and the network of each win. */
export class RainGuards1800000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, COLUMNS);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
