import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import { refuse, type Result } from '../platform';

/** What an adapter is told of a checkout. Its `id` is our order number at the provider. */
export interface CheckoutTerms {
  id: string;
  channel: string;
  amount: number;
  title: string;
  openId: string | null;
  expiresAt: Date;
  createdAt: Date;
}

/** Who is about to pay, and where they come back to. */
export interface BuyerContext {
  /** Where Qiang is reached. */
  baseUrl: string;
  returnUrl: string;
  address: string;
}

/** What the buyer needs in order to pay: one of the first three. */
export interface Handout {
  url?: string;
  qrCode?: string;
  appParameters?: Record<string, string>;
  /** The provider's own id for the checkout, if it cannot be asked for by ours. */
  providerId?: string;
}

export type StartedCheckout = CheckoutTerms & Handout;

/** Money that a provider took. */
export interface Charge {
  checkoutId: string;
  /** The provider's id for it. It is the same however Qiang hears of the payment. */
  reference: string;
  amount: number;
  paidAt: Date;
}

/** With `processing` the buyer has paid by a slow method, which may yet fail. */
export type CheckoutState = Charge | 'open' | 'processing' | 'closed';

/** A notification that is proved. Of a refund it only says that there is news, and Qiang then asks. */
export type Notice = { charge: Charge } | { refundNumber: string } | undefined;

export interface RefundTerms {
  /** Ours, for this attempt. */
  number: string;
  amount: number;
  payment: { reference: string; amount: number };
}

/**
 * `failed` is final for its number: no money has moved under it, and none can. With `refused` none has moved, but the
 * provider has kept nothing, so the number could still be paid and must be kept.
 */
export type RefundState =
  | { status: 'processing' }
  | { status: 'completed'; reference: string }
  | { status: 'failed'; reference: string; reason: string }
  | { status: 'refused'; reason: string };

/** Money that moved, by the provider's own list or bill. It has the merchant's other business too. */
export interface StatementLine {
  kind: 'payment' | 'refund';
  /** The merchant's number for the order or the refund. */
  number: string;
  /** The provider's id for the payment, also on a refund's line. */
  paymentReference: string;
  amount: number;
}

/**
 * One payment provider. `stripe/stripe.ts` is a short example. Amounts are minor units. A method throws whenever the
 * outcome is unknown or may change, and is then called again with the same terms, so each must be safe to repeat.
 */
export interface Provider {
  readonly name: string;
  /** For each way to pay, how long its link lasts. The first is the default. */
  readonly channels: Record<string, { lifeMs: number; needsOpenId?: boolean }>;
  /** The body of the answer to a notification. */
  readonly acknowledgement: string;
  /** For how long a completed refund may still fail. */
  readonly refundsSettleInMs?: number;
  /** `zone` is where its days begin. */
  readonly statements?: { zone: string; read(day: DateTime): AsyncIterable<StatementLine> };

  start(checkout: CheckoutTerms, buyer: BuyerContext): Promise<Result<Handout>>;
  /** Refuses what is forged, stale, for another merchant or in another currency. */
  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice>;
  query(checkout: StartedCheckout): Promise<CheckoutState>;
  /** It is still `open` afterwards if the provider has no way to stop it yet. */
  close(checkout: StartedCheckout): Promise<CheckoutState>;
  findRefund(refund: RefundTerms): Promise<RefundState | undefined>;
  refund(refund: RefundTerms): Promise<RefundState>;
}

/** Why a call came to nothing, in words that hold no secret. An SDK's own errors may carry keys. */
export class ProviderError extends Error {}

export const badNotification = (reason: string) => refuse('bad_notification', reason);

export const notifyUrlOf = (baseUrl: string, { name }: Provider) =>
  `${baseUrl}/v1/providers/${name}/notifications`;
