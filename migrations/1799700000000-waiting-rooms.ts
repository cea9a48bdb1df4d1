import type { MigrationInterface, QueryRunner } from 'typeorm';
import { addColumns, createTables } from './steps';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
const TIME = 'DATETIME(3)';
const COUNT = 'INT NOT NULL DEFAULT 0';

const TABLES = {
  rooms: `
    id ${ID} NOT NULL PRIMARY KEY,
    secret VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    earlyCount ${COUNT},
    earlyShuffled INT,
    mainCount ${COUNT},
    mainShuffled INT,
    reachedRank ${COUNT},
    waitingCount ${COUNT},
    leftCount ${COUNT},
    calledCount ${COUNT},
    passCount ${COUNT},
    boughtCount ${COUNT},
    lapsedCount ${COUNT},
    clockMs BIGINT NOT NULL DEFAULT 0,
    tickedAt ${TIME},
    busyUntilMs BIGINT NOT NULL DEFAULT 0,
    calls TEXT`,

  passes: `
    roomId ${ID} NOT NULL,
    userId VARBINARY(512) NOT NULL,
    endsAtMs BIGINT,
    PRIMARY KEY (roomId, userId),
    KEY by_end (roomId, endsAtMs)`,
};

const TERMS = { roomOpensAt: TIME, roomRate: 'INT', passSeconds: 'INT' };

const COLUMNS = {
  sales: { ...TERMS, roomId: ID, roomSharedAt: TIME, lastOfferAt: TIME },
  promotions: TERMS,
  tickets: { rejoins: 'TINYINT NOT NULL DEFAULT 0', calledAt: TIME, passEndsAtMs: 'BIGINT' },
};

/** Adds waiting rooms, whose places are tickets, and lets a user take a new ticket once the last one is over. */
export class WaitingRooms1799700000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createTables(runner, TABLES);
    await addColumns(runner, COLUMNS);
    await runner.query(`ALTER TABLE tickets
      MODIFY state ENUM('waiting', 'offered', 'passed_over', 'withdrawn', 'unlisted', 'called', 'bought', 'lapsed') NOT NULL,
      DROP KEY one_per_user, ADD UNIQUE KEY one_per_user (userId, saleId, rejoins)`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
