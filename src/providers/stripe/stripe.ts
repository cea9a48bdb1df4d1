import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import type Stripe from 'stripe';
import {
  Currency,
  DAY_MS,
  type Diagnosis,
  MINUTE_MS,
  present,
  refuse,
  type Result,
  type Settings,
  SetupError,
  sum,
} from '../../platform';
import { isOwnNumber } from '../numbers';
import {
  type BuyerContext,
  type CheckoutState,
  type CheckoutTerms,
  type Dispute,
  type Handout,
  type Notice,
  notifyUrlOf,
  type Pace,
  type PaymentTerms,
  type Provider,
  type RefundsAtProvider,
  type RefundState,
  type RefundTerms,
  type StartedCheckout,
} from '../provider';
import { isRefusal, StripeApi } from './stripe-api';
import { checkStripe } from './stripe-check';
import { readNotification } from './stripe-notifications';
import { chargeOf, createdAtOf, isLive, numberOfRefund } from './stripe-objects';
import { StripePayouts } from './stripe-payouts';
import { linesOf } from './stripe-statement';
import { minimumIn, SLOW_METHODS } from './stripe-terms';

/** A Stripe session lasts at least 30 minutes, so Qiang expires it itself when its order falls due. */
const SHORTEST_SESSION_MS = 35 * MINUTE_MS;
/** Stripe counts these in other minor units than ISO 4217 does. */
const OTHER_UNITS = ['ISK', 'MGA', 'UGX'];

/** The other statuses of a dispute, and those of an inquiry, mean that it is open. */
const DISPUTE_ENDS: Partial<Record<string, Dispute['status']>> = {
  lost: 'lost',
  won: 'won',
  prevented: 'won',
  warning_closed: 'won',
};

const seconds = (timeMs: number) => Math.floor(timeMs / 1_000);

/** Stripe Checkout. A payment is known by its PaymentIntent. */
export class StripeProvider implements Provider {
  readonly name = 'stripe';
  readonly channels = { checkout: { lifeMs: DAY_MS - 60 * MINUTE_MS } };
  readonly acknowledgement = '';
  readonly refundsSettleInMs = 30 * DAY_MS;
  readonly statements = {
    zone: 'UTC',
    listsPayouts: true,
    isLive: true,
    read: (day: DateTime) => linesOf(this.api, day, this.settings.payouts === 'on'),
  };
  readonly rate: number;
  readonly minimumAmount: number;
  readonly payouts: StripePayouts;
  private readonly api: StripeApi;

  constructor(
    private readonly settings: Settings,
    pace: Pace,
  ) {
    const { currency } = settings;
    if (OTHER_UNITS.includes(currency) || new Currency(currency).digits > 2)
      throw new SetupError(
        `Qiang cannot take CURRENCY ${currency} through Stripe, whose minor units for it differ`,
      );
    this.api = new StripeApi(settings, pace);
    this.payouts = new StripePayouts(this.api, currency);
    this.rate = settings.stripeRate;
    this.minimumAmount = minimumIn(currency);
  }

  /**
   * It sends no idempotency key, since Stripe would replay a 500 for a day. A repeat may then leave a spare session,
   * which is harmless because no buyer has its address.
   */
  async start(checkout: CheckoutTerms, { returnUrl }: BuyerContext): Promise<Result<Handout>> {
    const { id, amount, title, expiresAt } = checkout;
    const price = {
      currency: this.settings.currency.toLowerCase(),
      unit_amount: amount,
      product_data: { name: title.trim() || 'Order' },
    };
    try {
      const session = await this.api.call(({ checkout: { sessions } }) =>
        sessions.create({
          mode: 'payment',
          client_reference_id: id,
          line_items: [{ quantity: 1, price_data: price }],
          payment_intent_data: { metadata: { qiang_checkout: id } },
          excluded_payment_method_types: SLOW_METHODS,
          success_url: returnUrl,
          cancel_url: returnUrl,
          expires_at: seconds(Math.max(expiresAt.getTime(), Date.now() + SHORTEST_SESSION_MS)),
        }),
      );
      return { providerId: session.id, url: present(session.url) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return error.code === 'amount_too_small'
        ? this.tooSmall(amount)
        : refuse('provider_refused', `Stripe said ${error.code ?? error.param}.`);
    }
  }

  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice> {
    return readNotification(this.settings, body, headers);
  }

  async query({ providerId }: StartedCheckout): Promise<CheckoutState> {
    const expand = ['payment_intent.latest_charge'];
    const session = await this.api.call(({ checkout }) =>
      checkout.sessions.retrieve(present(providerId), { expand }),
    );
    const intent = session.payment_intent as Stripe.PaymentIntent | null;
    const charge = intent?.latest_charge as Stripe.Charge | null | undefined;
    if (session.payment_status === 'paid') return chargeOf(session, charge?.created ?? seconds(Date.now()));
    if (session.status === 'open') return 'open';
    const hasFailed = intent?.status === 'canceled' || intent?.status === 'requires_payment_method';
    return session.status === 'expired' || hasFailed ? 'closed' : 'processing';
  }

  async close(checkout: StartedCheckout): Promise<CheckoutState> {
    try {
      await this.api.call((stripe) => stripe.checkout.sessions.expire(present(checkout.providerId)));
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
    const refund = (await this.listRefunds(payment)).find((each) => numberOfRefund(each) === number);
    return refund && stateOf(refund);
  }

  async refund({ number, amount, payment }: RefundTerms): Promise<RefundState> {
    const terms = { payment_intent: payment.reference, amount, metadata: { qiang_refund: number } };
    try {
      return stateOf(await this.api.call(({ refunds }) => refunds.create(terms, { idempotencyKey: number })));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const reason = error.code ?? 'invalid_request';
      // These may pass. Stripe would go on replaying them for the same key, so the next try needs a new number.
      return ['balance_insufficient', 'charge_disputed'].includes(reason)
        ? { status: 'failed', reference: number, reason }
        : { status: 'refused', reason };
    }
  }

  async refundsOf(payment: PaymentTerms): Promise<RefundsAtProvider> {
    const all = (await this.listRefunds(payment)).map((refund) => ({
      number: numberOfRefund(refund),
      amount: refund.amount,
      status: stateOf(refund).status,
    }));
    return {
      outside: all.filter(({ number }) => !isOwnNumber(number)),
      refundedAtLeast: sum(all, ({ amount, status }) => (status === 'failed' ? 0 : amount)),
    };
  }

  /** A payment rarely has several. Then those that are open count, or else those that are lost. */
  async disputeOf({ reference }: PaymentTerms): Promise<Dispute | undefined> {
    const { data } = await this.api.call(({ disputes }) =>
      disputes.list({ payment_intent: reference, limit: 100 }),
    );
    for (const status of ['open', 'lost', 'won'] as const) {
      const those = data.filter((dispute) => (DISPUTE_ENDS[dispute.status] ?? 'open') === status);
      // Stripe lists the newest first.
      const first = those.at(-1);
      if (first) return { status, amount: sum(those, ({ amount }) => amount), openedAt: createdAtOf(first) };
    }
    return undefined;
  }

  check(): Promise<Diagnosis[]> {
    const address = notifyUrlOf(present(this.settings.publicUrl), this);
    return checkStripe(
      this.api.call(({ webhookEndpoints }) => webhookEndpoints.list({ limit: 100 })),
      address,
      isLive(this.settings),
      this.settings.payouts === 'on',
    );
  }

  private async listRefunds({ reference }: PaymentTerms): Promise<Stripe.Refund[]> {
    const refunds: Stripe.Refund[] = [];
    for await (const refund of this.api.each((stripe, page) =>
      stripe.refunds.list({ payment_intent: reference, ...page }),
    ))
      refunds.push(refund);
    return refunds;
  }

  private tooSmall(amount: number): Result<never> {
    const currency = new Currency(this.settings.currency);
    const show = (minorUnits: number) => `${currency.code} ${currency.toMajorUnits(minorUnits)}`;
    const hint = amount < this.minimumAmount ? `, which is about ${show(this.minimumAmount)}` : '';
    return refuse('provider_refused', `The total of ${show(amount)} is below Stripe's minimum${hint}.`);
  }
}

function stateOf({
  id: reference,
  status,
  failure_reason: reason,
}: Stripe.Refund): Exclude<RefundState, { status: 'refused' }> {
  if (status === 'succeeded') return { status: 'completed', reference };
  if (status === 'failed' || status === 'canceled')
    return { status: 'failed', reference, reason: reason ?? status };
  return { status: 'processing' };
}
