import type { DateTime } from 'luxon';
import type { IncomingHttpHeaders } from 'node:http';
import { type Diagnosis, Outage, refuse, type Result } from '../platform';
import type { PayoutMethod } from './payout-method';

/** What an adapter is told of a checkout. Its `id` is our order number at the provider. */
export interface CheckoutTerms {
  id: string;
  channel: string;
  amount: number;
  title: string;
  openId: string | null;
  expiresAt: Date;
  /** Set if the buyer had to wait until then. */
  turnAt: Date | null;
  createdAt: Date;
}

/** Who is about to pay, and where they come back to. */
export interface BuyerContext {
  /** Where Qiang is reached. */
  baseUrl: string;
  returnUrl: string;
  address: string;
}

/** What the buyer needs in order to pay: a `url`, a `qrCode` or `appParameters`. */
export interface Handout {
  url?: string;
  qrCode?: string;
  appParameters?: Record<string, string>;
  /** The provider's own id for the checkout, if its API cannot find a checkout by our number. */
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

/**
 * A notification whose signature is verified. Of a refund, a payout or a dispute it gives only a name, since notifications come
 * in any order, and Qiang then asks for the state. `undefined` is a notification that does not concern Qiang.
 */
export type Notice =
  | { charge: Charge }
  | { refundNumber: string }
  | { payoutNumber: string }
  | { refundedReference: string; outsideNumber?: string }
  | { disputedReference: string }
  | undefined;

export interface PaymentTerms {
  checkoutId: string | null;
  reference: string;
  amount: number;
}

/** A refund that Qiang did not ask for, such as one made in the provider's dashboard. */
export interface OutsideRefund {
  /** As the provider's statement has it. */
  number: string;
  amount: number;
  status: 'processing' | 'completed' | 'failed';
}

/** What a provider can tell of a payment's refunds. */
export interface RefundsAtProvider {
  outside: OutsideRefund[];
  /** What it has paid back or is paying, whoever asked. It may be more than it can list. */
  refundedAtLeast: number;
  /** It knows only that some refund was asked for, which may have failed. */
  isUnconfirmed?: boolean;
}

export interface Dispute {
  status: 'open' | 'won' | 'lost';
  amount: number;
  openedAt: Date;
}

export interface RefundTerms {
  /** Our number for this attempt at the refund. */
  number: string;
  amount: number;
  payment: PaymentTerms;
}

/**
 * With `failed`, no money has moved under this refund number and none ever can, so a new attempt is safe. With
 * `refused`, none has moved either, but the provider has not recorded the number. A request that is still on its way
 * could succeed, so the next try must use the same number.
 */
export type RefundState =
  | { status: 'processing' }
  | { status: 'completed'; reference: string }
  | { status: 'failed'; reference: string; reason: string }
  | { status: 'refused'; reason: string };

/** A payment, refund, payout or dispute in the provider's daily statement, which also lists the merchant's other business. */
export interface StatementLine {
  kind: 'payment' | 'refund' | 'payout' | 'dispute';
  /** The merchant's number for the order, the refund or the payout. */
  number: string;
  /** The provider's id for the payment, also on a refund's line, or for the payout. */
  paymentReference: string;
  amount: number;
  at: Date;
  /** The statement counts it, though it had not ended. The check asks the provider how it did. */
  isUnsettled?: boolean;
}

export interface Channel {
  /** How long its link lasts. */
  lifeMs: number;
  needsOpenId?: boolean;
  /** Qiang signs the link itself, so a buyer never waits for a turn. */
  needsNoCall?: boolean;
}

/** An adapter awaits this before each request that it sends. */
export type Pace = () => Promise<void>;

/**
 * One payment provider. `stripe/stripe.ts` is a short example. Amounts are minor units. A method throws whenever the
 * outcome is unknown or may change, and is then called again with the same terms, so each must be safe to repeat.
 */
export interface Provider {
  readonly name: string;
  /** The ways to pay. The first is the default. */
  readonly channels: Record<string, Channel>;
  /** How many calls a second it takes. */
  readonly rate: number;
  /** A stricter limit on refunds: how many a second, and how far apart those of one payment must be. */
  readonly refundLimit?: { rate: number; apartMs: number };
  /** It is likely to refuse a smaller total. */
  readonly minimumAmount?: number;
  /** The body of the answer to a notification. */
  readonly acknowledgement: string;
  /** For how long a completed refund may still fail. */
  readonly refundsSettleInMs?: number;
  /** Reads the statement of one day. `zone` is the time zone in which the provider counts its days. */
  readonly statements?: {
    zone: string;
    listsPayouts?: boolean;
    /** It has today's lines as they happen, and not only the next morning. */
    isLive?: boolean;
    read(day: DateTime): AsyncIterable<StatementLine>;
  };
  readonly payouts: PayoutMethod;

  start(checkout: CheckoutTerms, buyer: BuyerContext): Promise<Result<Handout>>;
  /** Refuses what is forged, stale, for another merchant or in another currency. */
  verify(body: Buffer, headers: IncomingHttpHeaders): Result<Notice>;
  query(checkout: StartedCheckout): Promise<CheckoutState>;
  /** Stops the checkout from being paid. The result is `open` if the provider has no way to stop it yet. */
  close(checkout: StartedCheckout): Promise<CheckoutState>;
  findRefund(refund: RefundTerms): Promise<RefundState | undefined>;
  refund(refund: RefundTerms): Promise<RefundState>;
  /** A provider that cannot list a payment's refunds tells only of the one that `outsideNumber` names. */
  refundsOf(payment: PaymentTerms, outsideNumber?: string): Promise<RefundsAtProvider>;
  disputeOf?(payment: PaymentTerms): Promise<Dispute | undefined>;
  /** Tries the settings with one call that changes nothing. It throws if no answer comes. */
  check(): Promise<Diagnosis[]>;
}

/** A failed call, with a message that is safe to log. An SDK's own errors may contain keys. */
export class ProviderError extends Error {}

/** The provider's 429, in whatever form it has. */
export class TooManyCalls extends ProviderError {}

/** The call must wait for a limit. Unlike any other outage, it does not mean that the provider is down. */
export class ProviderBusy extends Outage {
  constructor(
    message: string,
    readonly waitMs = 1_000,
  ) {
    super(message);
  }
}

/** Words for any failure of a call that are safe to log. */
export function safeWordsFor(error: unknown): string {
  if (error instanceof ProviderError || error instanceof Outage) return error.message;
  const { code, type, name, statusCode } = error as Partial<Record<string, string | number>>;
  return [code ?? type ?? name, statusCode].filter(Boolean).join(' ');
}

export const badNotification = (reason: string) => refuse('bad_notification', reason);

export const notifyUrlOf = (baseUrl: string, { name }: Pick<Provider, 'name'>) =>
  `${baseUrl.replace(/\/$/, '')}/v1/providers/${name}/notifications`;
