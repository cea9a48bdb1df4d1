import type Stripe from 'stripe';
import type { PayoutMethod, PayoutState, PayoutTerms } from '../payout-method';
import { isRefusal, type StripeApi } from './stripe-api';

/** Connect's transfers, from the platform's available balance to a connected account's. */
export class StripePayouts implements PayoutMethod {
  readonly minimumAmount = 1;
  readonly mayResend = true;
  readonly account = { pattern: /^acct_\w+$/, mustBe: "a connected account's id, which starts with acct_" };

  constructor(
    private readonly api: StripeApi,
    private readonly currency: string,
  ) {}

  /** Stripe may forget an idempotency key after a day, so each transfer is also a group of its own. */
  async find({ number }: PayoutTerms): Promise<PayoutState | undefined> {
    const { data } = await this.api.call(({ transfers }) => transfers.list({ transfer_group: number }));
    return data[0] && stateOf(data[0]);
  }

  /** Stripe would replay a refusal for a day, so each attempt has its own key. */
  async send({ number, amount, account: destination, attempt }: PayoutTerms): Promise<PayoutState> {
    const terms = { amount, currency: this.currency.toLowerCase(), destination, transfer_group: number };
    const idempotencyKey = `${number}-${attempt}`;
    try {
      return stateOf(await this.api.call(({ transfers }) => transfers.create(terms, { idempotencyKey })));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const reason = error.code ?? 'invalid_request';
      return { status: reason === 'balance_insufficient' ? 'postponed' : 'refused', reason };
    }
  }
}

function stateOf({ id: reference, reversed, amount, amount_reversed }: Stripe.Transfer): PayoutState {
  return reversed
    ? { status: 'failed', reason: 'reversed' }
    : { status: 'completed', reference, amount: amount - amount_reversed };
}
