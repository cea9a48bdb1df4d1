import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTables } from './steps';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
const NAME = 'VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin';
const EXACT = 'VARBINARY(512)';
const TIME = 'DATETIME(3)';

const TABLES = {
  top_ups: `
    userId ${EXACT} NOT NULL,
    id ${ID} NOT NULL,
    provider ${NAME} NOT NULL,
    channel ${NAME} NOT NULL,
    amount BIGINT NOT NULL,
    status ENUM('open', 'paid', 'expired') NOT NULL,
    openId ${EXACT},
    handout TEXT,
    reference VARBINARY(255),
    disputeStatus ENUM('open', 'won', 'lost'),
    disputedAmount BIGINT NOT NULL,
    disputeSeenAt ${TIME},
    outsideRefunds TEXT,
    heldAmount BIGINT NOT NULL,
    chargedBackAmount BIGINT NOT NULL,
    expiresAt ${TIME} NOT NULL,
    paidAt ${TIME},
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (userId, id),
    UNIQUE KEY by_id (id),
    KEY by_status (status, id),
    KEY by_reference (reference),
    KEY by_paid (provider, paidAt)`,

  payees: `
    userId ${EXACT} NOT NULL PRIMARY KEY,
    provider ${NAME} NOT NULL,
    account ${EXACT},
    name VARCHAR(100),
    updatedAt ${TIME} NOT NULL,
    UNIQUE KEY by_account (provider, account)`,

  payouts: `
    userId ${EXACT} NOT NULL,
    id ${ID} NOT NULL,
    provider ${NAME} NOT NULL,
    account ${EXACT},
    name VARCHAR(100),
    topUpId ${ID},
    topUpReference VARBINARY(255),
    topUpAmount BIGINT,
    amount BIGINT NOT NULL,
    status ENUM('in_review', 'pending', 'awaiting_user', 'completed', 'failed') NOT NULL,
    reason VARCHAR(100),
    confirmation TEXT,
    reference VARBINARY(255),
    attempt INT NOT NULL,
    liveRequests INT NOT NULL,
    sentAt ${TIME},
    rejectedAt ${TIME},
    endedAt ${TIME},
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (userId, id),
    UNIQUE KEY by_id (id),
    KEY by_status (status, id),
    KEY by_sent (provider, sentAt)`,
};

/** Adds money that users put into their wallets through a provider, and money that goes out through one. */
export class TopUpsAndPayouts1800000000100 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createTables(runner, TABLES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
