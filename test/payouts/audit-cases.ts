/** For each invariant of top-ups and payouts: the row to corrupt, and its wrong values. They need a provider, so `cash.e2e-spec.ts` runs them. */
export const CASH_CASES = {
  top_up_matches_ledger: ['topUp', { amount: 2001 }],
  top_up_refunds_within_payment: ['refund', { amount: 2001 }],
  wallet_hold_matches_top_ups: ['topUp', { heldAmount: 1 }],
  top_up_is_watched: ['oldTopUp', { status: 'open' }],
  payout_matches_ledger: ['payout', { amount: 1 }],
  payout_is_pursued: ['payout', { status: 'pending' }],
  completed_payout_has_reference: ['payout', { status: 'completed' }],
};
