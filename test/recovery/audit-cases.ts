/** For each invariant of strays, the wrong values of one that is open. `recovery.e2e-spec.ts` runs them. */
export const STRAY_CASES = {
  decided_stray_is_pursued: { status: 'refunding' },
  refunded_stray_was_paid_back: { status: 'refunded' },
};
