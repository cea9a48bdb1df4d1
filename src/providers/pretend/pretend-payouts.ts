import type { PayoutMethod } from '../payout-method';

/** No money moves, so any account will do, and no list of payouts is kept. */
export const PRETEND_PAYOUTS: PayoutMethod = {
  minimumAmount: 1,
  account: { pattern: /./s, mustBe: 'any text' },
  find: () => Promise.resolve(undefined),
  send: ({ number }) => Promise.resolve({ status: 'completed', reference: `pretend-${number}` }),
};
