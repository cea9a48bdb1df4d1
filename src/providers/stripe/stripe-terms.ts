import type Stripe from 'stripe';

/** With these, the money comes hours or days after the buyer has left the page. An order cannot wait so long. */
export const SLOW_METHODS: Stripe.Checkout.SessionCreateParams.ExcludedPaymentMethodType[] = [
  ...['acss_debit', 'au_becs_debit', 'bacs_debit', 'nz_bank_account', 'sepa_debit', 'us_bank_account'],
  ...['boleto', 'konbini', 'multibanco', 'oxxo'],
  ...['customer_balance', 'pay_by_bank', 'sofort'],
];

/** Stripe's smallest charges in minor units, where they are not 50. It lists none for CNY, so that is about USD 0.50. */
const MINIMUMS: Partial<Record<string, number>> = {
  ...{ AED: 200, CNY: 400, CZK: 1_500, DKK: 250, GBP: 30, HKD: 400, HUF: 17_500 },
  ...{ MXN: 1_000, MYR: 200, NOK: 300, PLN: 200, RON: 200, SEK: 300, THB: 1_000 },
};

/** Only a guide, because Stripe judges an amount in the currency that the account is paid out in. */
export const minimumIn = (currency: string) => MINIMUMS[currency] ?? 50;
