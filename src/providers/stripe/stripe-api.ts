import Stripe from 'stripe';
import { present, type Settings } from '../../platform';
import { type Pace, TooManyCalls } from '../provider';

export const isRefusal = (error: unknown): error is Stripe.errors.StripeError =>
  error instanceof Stripe.errors.StripeInvalidRequestError && error.statusCode === 400;

/** Stripe's SDK, with every call kept to the budget. */
export class StripeApi {
  private readonly stripe: Stripe;

  constructor(
    settings: Settings,
    private readonly pace: Pace,
  ) {
    const { protocol, hostname: host, port } = new URL(settings.stripeApiUrl);
    const isPlain = protocol === 'http:';
    this.stripe = new Stripe(present(settings.stripeSecretKey), {
      host,
      port: port || (isPlain ? 80 : 443),
      protocol: isPlain ? 'http' : 'https',
      timeout: settings.providerTimeoutSeconds * 1_000,
      maxNetworkRetries: 0,
      telemetry: false,
    });
  }

  async call<T>(send: (stripe: Stripe) => Promise<T>): Promise<T> {
    await this.pace();
    return send(this.stripe).catch((error: unknown) => {
      // Stripe also answers 429 when one object is busy, which says nothing of the rate.
      const isLimit = error instanceof Stripe.errors.StripeRateLimitError && error.code !== 'lock_timeout';
      throw isLimit ? new TooManyCalls('rate_limit') : error;
    });
  }

  /** The SDK would fetch the later pages by itself, outside the budget. */
  async *each<T extends { id: string }>(
    list: (stripe: Stripe, page: Stripe.PaginationParams) => Promise<Stripe.ApiList<T>>,
  ): AsyncIterable<T> {
    for (let after: string | undefined; ;) {
      const page = await this.call((stripe) => list(stripe, { limit: 100, starting_after: after }));
      yield* page.data;
      if (!page.has_more) return;
      after = page.data.at(-1)?.id;
    }
  }
}
