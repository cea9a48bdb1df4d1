import { ownedByUser, type Tables } from '../platform';

export const WALLET_TABLES: Tables = {
  wallets: {
    shardKey: 'userId',
    lies: 'by its key',
    personal: {
      ...ownedByUser(),
      obstacles: { balance: 'wallets WHERE userId = :userId AND (balance > 0 OR held > 0)' },
      locksFirst: true,
    },
  },
  spent_top_ups: { shardKey: 'userId', lies: 'by its key', personal: ownedByUser() },
  // A wallet's entries lie with it, and those of a subject's own account with that.
  ledger_entries: {
    shardKey: 'holder',
    lies: 'by its key',
    personal: {
      where: `account = 'wallet' AND holder = :userId`,
      erase: { holder: ':alias', reference: 'NULL' },
    },
  },
};
