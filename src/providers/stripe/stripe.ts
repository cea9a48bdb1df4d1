import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import Stripe from 'stripe';
import { Currency, present, refuse, type Result, type Settings, SetupError } from '../../platform';
import { isOwnNumber } from '../numbers';
import {
  badNotification,
  type BuyerContext,
  type Charge,
  type CheckoutState,
  type CheckoutTerms,
  type Handout,
  type Notice,
  type Provider,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
  type StatementLine,
} from '../provider';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
/** A Stripe session lasts at least 30 minutes, so Qiang expires it itself when its order falls due. */
const SHORTEST_SESSION_MS = 35 * MINUTE_MS;
/** Stripe counts these in other minor units than ISO 4217 does. */
const OTHER_UNITS = ['ISK', 'MGA', 'UGX'];

const seconds = (timeMs: number) => Math.floor(timeMs / 1_000);
const stripeIdOf = (object: string | { id: string } | null) =>
  typeof object === 'string' ? object : (object?.id ?? '');
const isRefusal = (error: unknown): error is Stripe.errors.StripeError =>
  error instanceof Stripe.errors.StripeInvalidRequestError && error.statusCode === 400;

/** Stripe Checkout. A payment is known by its PaymentIntent. */
export class StripeProvider implements Provider {
  readonly name = 'stripe';
  readonly channels = { checkout: { lifeMs: DAY_MS - 60 * MINUTE_MS } };
  readonly acknowledgement = '';
  readonly refundsSettleInMs = 30 * DAY_MS;
  readonly statements = { zone: 'UTC', read: (day: DateTime) => this.linesOf(day) };
  private readonly stripe: Stripe;
  private readonly currency: string;
  private readonly webhookSecret: string;
  private readonly isLive: boolean;

  constructor(settings: Settings) {
    const { currency, stripeSecretKey: key } = settings;
    if (OTHER_UNITS.includes(currency) || new Currency(currency).digits > 2)
      throw new SetupError(
        `Qiang cannot take CURRENCY ${currency} through Stripe, whose minor units for it differ`,
      );
    const { protocol, hostname: host, port } = new URL(settings.stripeApiUrl);
    const isPlain = protocol === 'http:';
    this.stripe = new Stripe(present(key), {
      host,
      port: port || (isPlain ? 80 : 443),
      protocol: isPlain ? 'http' : 'https',
      timeout: settings.providerTimeoutSeconds * 1_000,
      maxNetworkRetries: 0,
      telemetry: false,
    });
    this.currency = currency.toLowerCase();
    this.webhookSecret = present(settings.stripeWebhookSecret);
    this.isLive = present(key).includes('k_live_');
  }

  /**
   * It sends no idempotency key, since Stripe would replay a 500 for a day. A repeat may then leave a spare session,
   * which is harmless because no buyer has its address.
   */
  async start(checkout: CheckoutTerms, { returnUrl }: BuyerContext): Promise<Result<Handout>> {
    const { id, amount, title, expiresAt } = checkout;
    const price = {
      currency: this.currency,
      unit_amount: amount,
      product_data: { name: title.trim() || 'Order' },
    };
    try {
      const session = await this.stripe.checkout.sessions.create({
        mode: 'payment',
        client_reference_id: id,
        line_items: [{ quantity: 1, price_data: price }],
        payment_intent_data: { metadata: { qiang_checkout: id } },
        success_url: returnUrl,
        cancel_url: returnUrl,
        expires_at: seconds(Math.max(expiresAt.getTime(), Date.now() + SHORTEST_SESSION_MS)),
      });
      return { providerId: session.id, url: present(session.url) };
    } catch (error) {
      if (isRefusal(error)) return refuse('provider_refused', `Stripe said ${error.code ?? error.param}.`);
      throw error;
    }
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    const signature = headers['stripe-signature'] ?? '';
    let event: Stripe.Event;
    try {
      event = this.stripe.webhooks.constructEvent(body, signature, this.webhookSecret);
    } catch {
      return badNotification('The signature is wrong or too old.');
    }
    const notice = this.noticeOf(event);
    const isForOthers = Boolean(event.account) || Boolean(event.livemode) !== this.isLive;
    return notice && isForOthers ? badNotification('It is for another account or mode.') : notice;
  }

  async query({ providerId }: StartedCheckout): Promise<CheckoutState> {
    const expand = ['payment_intent.latest_charge'];
    const session = await this.stripe.checkout.sessions.retrieve(present(providerId), { expand });
    const intent = session.payment_intent as Stripe.PaymentIntent | null;
    const charge = intent?.latest_charge as Stripe.Charge | null | undefined;
    if (session.payment_status === 'paid') return chargeOf(session, charge?.created ?? seconds(Date.now()));
    if (session.status === 'open') return 'open';
    const hasFailed = intent?.status === 'canceled' || intent?.status === 'requires_payment_method';
    return session.status === 'expired' || hasFailed ? 'closed' : 'processing';
  }

  async close(checkout: StartedCheckout): Promise<CheckoutState> {
    try {
      await this.stripe.checkout.sessions.expire(present(checkout.providerId));
      return 'closed';
    } catch (error) {
      // The refusal does not say whether the session was paid or had expired.
      if (isRefusal(error)) return this.query(checkout);
      throw error;
    }
  }

  /**
   * Called before each try at a refund. Stripe may forget an idempotency key after a day, so the key alone would not
   * prevent a second refund.
   */
  async findRefund({ number, payment }: RefundTerms): Promise<RefundState | undefined> {
    for await (const refund of this.stripe.refunds.list({ payment_intent: payment.reference, limit: 100 }))
      if (refund.metadata?.qiang_refund === number) return stateOf(refund);
    return undefined;
  }

  async refund({ number, amount, payment }: RefundTerms): Promise<RefundState> {
    const terms = { payment_intent: payment.reference, amount, metadata: { qiang_refund: number } };
    try {
      return stateOf(await this.stripe.refunds.create(terms, { idempotencyKey: number }));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const reason = error.code ?? 'invalid_request';
      // Stripe would replay this refusal for the same key even once there is money, so the next try needs a new
      // number.
      return reason === 'balance_insufficient'
        ? { status: 'failed', reference: number, reason }
        : { status: 'refused', reason };
    }
  }

  private noticeOf(event: Stripe.Event): Result<Notice> {
    const { type, created, data } = event;
    if (type === 'refund.updated' || type === 'refund.failed' || type === 'charge.refund.updated') {
      const refundNumber = data.object.metadata?.qiang_refund;
      return isOwnNumber(refundNumber) ? { refundNumber } : undefined;
    }
    if (type !== 'checkout.session.completed' && type !== 'checkout.session.async_payment_succeeded')
      return undefined;
    const session = data.object;
    // With a slow method, a session completes before its money comes.
    if (session.payment_status !== 'paid' || !isOwnNumber(session.client_reference_id)) return undefined;
    return session.currency === this.currency
      ? { charge: chargeOf(session, created) }
      : badNotification('It is in another currency.');
  }

  private async *linesOf(day: DateTime): AsyncIterable<StatementLine> {
    const query = { created: { gte: day.toSeconds(), lt: day.plus({ days: 1 }).toSeconds() }, limit: 100 };
    for await (const charge of this.stripe.charges.list(query))
      if (charge.status === 'succeeded')
        yield lineOf('payment', charge.metadata.qiang_checkout ?? '', charge);
    for await (const refund of this.stripe.refunds.list(query))
      if (refund.status === 'succeeded')
        yield lineOf('refund', refund.metadata?.qiang_refund ?? refund.id, refund);
  }
}

function lineOf(kind: StatementLine['kind'], number: string, money: Stripe.Charge | Stripe.Refund) {
  return { kind, number, paymentReference: stripeIdOf(money.payment_intent), amount: money.amount };
}

function chargeOf(session: Stripe.Checkout.Session, paidAtSeconds: number): Charge {
  return {
    checkoutId: present(session.client_reference_id),
    reference: stripeIdOf(present(session.payment_intent)),
    amount: present(session.amount_total),
    paidAt: new Date(paidAtSeconds * 1_000),
  };
}

function stateOf({ id: reference, status, failure_reason: reason }: Stripe.Refund): RefundState {
  if (status === 'succeeded') return { status: 'completed', reference };
  if (status === 'failed' || status === 'canceled')
    return { status: 'failed', reference, reason: reason ?? status };
  return { status: 'processing' };
}
