import { ownedByUser, type Tables } from '../platform';
import { IS_UNDER_WAY } from './payouts.repository';

const PAYEE = { account: 'NULL', name: 'NULL' };

export const PAYOUT_TABLES: Tables = {
  // They lie together, so that one unique key keeps an account to one user.
  payees: { shardKey: 'userId', lies: 'on the first shard', personal: ownedByUser(PAYEE) },
  payouts: {
    shardKey: 'userId',
    lies: 'by its key',
    personal: {
      ...ownedByUser(PAYEE),
      obstacles: { money_owed: `payouts WHERE userId = :userId AND ${IS_UNDER_WAY}` },
      withheld: ['confirmation'],
    },
  },
};
