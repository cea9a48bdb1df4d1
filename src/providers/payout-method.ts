/** What an adapter is told of a payout. It has one `number` for good, so it cannot be paid under two. */
export interface PayoutTerms {
  number: string;
  amount: number;
  account: string;
  name: string | null;
  /** Grows only when the provider has turned down every request so far. */
  attempt: number;
}

/**
 * `failed` is the provider's last word on the number. With `refused` and `postponed`, this request has moved nothing and
 * left no record, so another that is still on its way could succeed. `postponed` is for the merchant to mend.
 */
export type PayoutState =
  | { status: 'processing' }
  /** `confirmation` is what the user's page needs, if this answer has it. */
  | { status: 'awaiting_user'; confirmation?: Record<string, string> }
  | { status: 'completed'; reference: string; amount?: number }
  | { status: 'failed' | 'refused' | 'postponed'; reason: string };

/** How a provider sends money to a user's account. As with any call, one whose outcome is unknown throws. */
export interface PayoutMethod {
  readonly minimumAmount: number;
  /** What an account looks like, and the same in words. */
  readonly account: { pattern: RegExp; mustBe: string };
  /** Its SDK may repeat a request by itself, so a 429 says nothing of the first. */
  readonly mayResend?: boolean;
  /** The one spelling of an account that has several. */
  normalise?(account: string): string;
  needsName?(account: string, amount: number): boolean;
  find(payout: PayoutTerms): Promise<PayoutState | undefined>;
  send(payout: PayoutTerms): Promise<PayoutState>;
}
