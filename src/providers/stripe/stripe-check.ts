import Stripe from 'stripe';
import { diagnosis, type Diagnosis } from '../../platform';

const PAYMENT_EVENTS = [
  'checkout.session.completed',
  'refund.created',
  'refund.updated',
  'refund.failed',
  'charge.dispute.created',
  'charge.dispute.closed',
];

/** The account's list of endpoints proves the key, and shows whether notifications will come. */
export async function checkStripe(
  listing: Promise<{ data: Stripe.WebhookEndpoint[] }>,
  address: string,
  isLive: boolean,
  hasPayouts: boolean,
): Promise<Diagnosis[]> {
  const events = hasPayouts ? [...PAYMENT_EVENTS, 'transfer.reversed'] : PAYMENT_EVENTS;
  const accepted = diagnosis('ok', `Stripe takes STRIPE_SECRET_KEY, in ${isLive ? 'live' : 'test'} mode.`);
  try {
    const own = (await listing).data.filter(({ url, status }) => url === address && status === 'enabled');
    const sent = own.flatMap((endpoint) => endpoint.enabled_events);
    const missing = sent.includes('*') ? [] : events.filter((event) => !sent.includes(event));
    if (missing.length === 0) return [accepted, diagnosis('ok', `Stripe sends its events to ${address}.`)];
    const advice =
      own.length > 0
        ? `In Stripe's dashboard, add these events to the endpoint ${address}`
        : `Stripe has no enabled endpoint at ${address}. Add one, with snapshot events and not thin ones, for`;
    return [accepted, diagnosis('failed', `${advice}: ${missing.join(', ')}.`)];
  } catch (error) {
    if (error instanceof Stripe.errors.StripeAuthenticationError)
      return [
        diagnosis(
          'failed',
          "Stripe does not know STRIPE_SECRET_KEY. Copy it again from the dashboard's API keys.",
        ),
      ];
    if (!(error instanceof Stripe.errors.StripePermissionError)) throw error;
    return [
      accepted,
      diagnosis(
        'warning',
        `This key may not read webhook endpoints. See for yourself that ${address} gets ${events.join(', ')}.`,
      ),
    ];
  }
}
