import type { MigrationInterface, QueryRunner } from 'typeorm';

const ID = 'VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin';
// Every collation merges some strings that the contract tells apart, so exact text is stored as bytes.
const USER_ID = 'VARBINARY(512)';
const REFERENCE = 'VARBINARY(1020)';
const TIME = 'DATETIME(3)';

// An id starts with its creation time, so an index that ends in `id` pages a list newest first.
const TABLES = {
  idempotency_keys: `
    scope VARBINARY(520) NOT NULL,
    idempotencyKey ${REFERENCE} NOT NULL,
    fingerprint VARBINARY(44) NOT NULL,
    resourceId ${ID} NOT NULL,
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (scope, idempotencyKey),
    KEY by_age (createdAt)`,

  wallets: `
    userId ${USER_ID} NOT NULL PRIMARY KEY,
    balance BIGINT NOT NULL,
    entryCount BIGINT NOT NULL,
    CONSTRAINT wallet_not_negative CHECK (balance >= 0)`,

  ledger_entries: `
    id ${ID} NOT NULL PRIMARY KEY,
    account ENUM('wallet', 'host', 'packet', 'order') NOT NULL,
    holder ${USER_ID} NOT NULL,
    number BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    balanceAfter BIGINT,
    kind ENUM('deposit', 'withdrawal', 'packet_sent', 'packet_claimed', 'order_paid', 'refund') NOT NULL,
    packetId ${ID},
    orderId ${ID},
    reference ${REFERENCE},
    createdAt ${TIME} NOT NULL,
    KEY by_account (account, holder, number)`,

  gates: `
    id ${ID} NOT NULL PRIMARY KEY,
    kind VARCHAR(16) NOT NULL,
    epoch BIGINT NOT NULL DEFAULT 0,
    drift VARCHAR(255),
    driftCount BIGINT NOT NULL DEFAULT 0,
    rebuildStartedAt ${TIME},
    KEY by_drift (drift(1))`,

  repairs: `
    id ${ID} NOT NULL PRIMARY KEY,
    kind VARCHAR(16) NOT NULL,
    subjectId ${ID} NOT NULL,
    finding VARCHAR(255) NOT NULL,
    action ENUM('rebuilt', 'dropped') NOT NULL,
    durationMs INT NOT NULL,
    createdAt ${TIME} NOT NULL`,

  rejections: `
    subjectId ${ID} NOT NULL,
    entryId ${ID} NOT NULL,
    userId ${USER_ID} NOT NULL,
    reason VARCHAR(32) NOT NULL,
    request MEDIUMTEXT NOT NULL,
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (subjectId, entryId),
    KEY by_user (subjectId, userId, entryId)`,

  events: `
    seq BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    id ${ID} NOT NULL,
    type VARCHAR(32) NOT NULL,
    count INT NOT NULL,
    payload LONGTEXT NOT NULL,
    position BIGINT,
    createdAt ${TIME} NOT NULL,
    KEY by_position (position)`,

  event_cursors: `
    name VARCHAR(32) NOT NULL PRIMARY KEY,
    position BIGINT NOT NULL`,

  webhook_deliveries: `
    position BIGINT NOT NULL PRIMARY KEY,
    seq BIGINT NOT NULL,
    failures INT NOT NULL,
    dueAt ${TIME} NOT NULL,
    KEY by_due (dueAt)`,

  packets: `
    id ${ID} NOT NULL PRIMARY KEY,
    senderId ${USER_ID} NOT NULL,
    kind ENUM('lucky', 'equal') NOT NULL,
    strategy ENUM('realtime', 'presplit', 'database') NOT NULL,
    amount BIGINT NOT NULL,
    count INT NOT NULL,
    minShare BIGINT,
    maxShare BIGINT,
    greeting VARCHAR(200),
    startsAt ${TIME} NOT NULL,
    endsAt ${TIME} NOT NULL,
    recipients MEDIUMTEXT,
    groupName VARBINARY(512),
    passphraseDigest VARBINARY(44),
    claimsVisibility ENUM('participants', 'sender') NOT NULL,
    metadata TEXT,
    challengedAt ${TIME},
    version INT NOT NULL,
    status ENUM('open', 'finished', 'expired') NOT NULL,
    claimedCount INT NOT NULL,
    claimedAmount BIGINT NOT NULL,
    refundedAmount BIGINT NOT NULL,
    luckiestUserId ${USER_ID},
    luckiestAmount BIGINT NOT NULL,
    finishedAt ${TIME},
    createdAt ${TIME} NOT NULL,
    KEY by_sender (senderId, id),
    KEY by_due (status, endsAt),
    CONSTRAINT packet_within_count CHECK (claimedCount <= count),
    CONSTRAINT packet_within_amount CHECK (claimedAmount + refundedAmount <= amount)`,

  claims: `
    packetId ${ID} NOT NULL,
    position INT NOT NULL,
    userId ${USER_ID} NOT NULL,
    entryId ${ID} NOT NULL,
    amount BIGINT NOT NULL,
    claimedAt ${TIME} NOT NULL,
    PRIMARY KEY (packetId, position),
    UNIQUE KEY one_per_user (packetId, userId),
    KEY by_user (userId, entryId)`,

  sales: `
    id ${ID} NOT NULL PRIMARY KEY,
    sku VARBINARY(512) NOT NULL,
    title VARCHAR(200) NOT NULL,
    price BIGINT NOT NULL,
    listPrice BIGINT,
    imageUrl VARCHAR(2048),
    startsAt ${TIME} NOT NULL,
    endsAt ${TIME} NOT NULL,
    visibleAt ${TIME},
    perUserLimit INT NOT NULL,
    highestLimit INT NOT NULL,
    paymentWindowSeconds INT NOT NULL,
    strategy ENUM('redis', 'database') NOT NULL,
    metadata TEXT,
    challengedAt ${TIME},
    pausedAt ${TIME},
    closedAt ${TIME},
    version INT NOT NULL,
    taken BIGINT NOT NULL,
    returned BIGINT NOT NULL,
    sold BIGINT NOT NULL,
    removed BIGINT NOT NULL,
    moveCount BIGINT NOT NULL,
    openPurchases BIGINT NOT NULL,
    stockAt ${TIME} NOT NULL,
    createdAt ${TIME} NOT NULL,
    KEY by_sku (sku, id),
    KEY by_end (endsAt)`,

  releases: `
    saleId ${ID} NOT NULL,
    id ${ID} NOT NULL,
    quantity BIGINT NOT NULL,
    at ${TIME},
    deletedAt ${TIME},
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (saleId, id)`,

  removals: `
    saleId ${ID} NOT NULL,
    id ${ID} NOT NULL,
    quantity BIGINT NOT NULL,
    createdAt ${TIME} NOT NULL,
    PRIMARY KEY (saleId, id)`,

  holdings: `
    saleId ${ID} NOT NULL,
    userId ${USER_ID} NOT NULL,
    paidUnits INT NOT NULL,
    openPurchaseId ${ID},
    PRIMARY KEY (saleId, userId)`,

  stock_moves: `
    saleId ${ID} NOT NULL,
    number BIGINT NOT NULL,
    userId ${USER_ID} NOT NULL,
    purchaseId ${ID} NOT NULL,
    returned INT NOT NULL,
    paidUnits INT NOT NULL,
    PRIMARY KEY (saleId, number)`,

  orders: `
    id ${ID} NOT NULL PRIMARY KEY,
    saleId ${ID} NOT NULL,
    purchaseId ${ID} NOT NULL,
    userId ${USER_ID} NOT NULL,
    sku VARBINARY(512) NOT NULL,
    quantity INT NOT NULL,
    unitPrice BIGINT NOT NULL,
    status ENUM('awaiting_payment', 'paid', 'refunded', 'cancelled', 'expired') NOT NULL,
    payBy ${TIME} NOT NULL,
    paymentId ${ID},
    refundedAmount BIGINT NOT NULL,
    restockedQuantity INT NOT NULL,
    metadata TEXT,
    createdAt ${TIME} NOT NULL,
    UNIQUE KEY one_per_purchase (saleId, userId, purchaseId),
    KEY by_sale (saleId, id),
    KEY by_user (userId, id),
    KEY by_status (status, id),
    KEY by_due (status, payBy)`,

  payments: `
    id ${ID} NOT NULL PRIMARY KEY,
    orderId ${ID} NOT NULL,
    provider VARBINARY(256) NOT NULL,
    reference ${REFERENCE} NOT NULL,
    amount BIGINT NOT NULL,
    outcome ENUM('applied', 'late', 'duplicate', 'wrong_amount') NOT NULL,
    refundId ${ID},
    paidAt ${TIME} NOT NULL,
    createdAt ${TIME} NOT NULL,
    UNIQUE KEY one_per_reference (provider, reference),
    KEY by_order (orderId, id),
    KEY by_provider (provider, id)`,

  refunds: `
    id ${ID} NOT NULL PRIMARY KEY,
    userId ${USER_ID} NOT NULL,
    orderId ${ID},
    packetId ${ID},
    paymentId ${ID},
    amount BIGINT NOT NULL,
    restockQuantity INT NOT NULL,
    cause ENUM('requested', 'packet_expired', 'late', 'duplicate', 'wrong_amount') NOT NULL,
    status ENUM('pending', 'completed', 'failed') NOT NULL,
    note VARCHAR(500),
    reference ${REFERENCE},
    completedAt ${TIME},
    createdAt ${TIME} NOT NULL,
    UNIQUE KEY one_per_packet (packetId),
    KEY by_order (orderId, id),
    KEY by_user (userId, id),
    KEY by_status (status, id)`,
};

export class Core1798200000000 implements MigrationInterface {
  // MySQL does not roll DDL back, so every step can be repeated after a run that was cut short.
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(TABLES)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${definition}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`,
      );
    }
    await runner.query(
      `INSERT IGNORE INTO event_cursors (name, position) VALUES ('sequencer', 0), ('webhooks', 0)`,
    );
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}
