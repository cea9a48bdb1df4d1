import { fieldError, type FieldError } from './field-errors';

/** Every code that an error can carry, with its HTTP status and its title. */
export const PROBLEMS = {
  validation_failed: [400, 'The request is not valid'],
  idempotency_key_required: [400, 'This route needs an Idempotency-Key header'],
  bad_notification: [400, 'The notification is not from the provider, or not for this merchant'],
  unauthenticated: [401, 'A valid bearer token is needed'],
  forbidden: [403, 'The caller may not do this'],
  not_a_recipient: [403, 'The packet is not for this user'],
  not_eligible: [403, 'It is for a group that the user is not in'],
  wrong_passphrase: [403, 'The passphrase is wrong'],
  blocked: [403, 'The user is blocked'],
  challenge_required: [403, 'A solved challenge is needed'],
  challenge_failed: [403, 'The solution is wrong, expired, or for another user, packet, sale or round'],
  pass_required: [403, 'A valid pass from the waiting room is needed'],
  not_found: [404, 'Not found'],
  not_started: [409, 'It has not started'],
  ended: [409, 'It has ended'],
  paused: [409, 'It is paused'],
  sold_out: [409, 'Nothing is left'],
  not_sold_out: [409, 'Units are left, so there is nothing to wait for'],
  raffle_only: [409, 'The sale is a raffle: take a ticket'],
  beacon_required: [409, 'A raffle needs a drand chain, or DRAND_URL=off'],
  limit_reached: [409, "The user's limit is reached"],
  too_many_attempts: [
    409,
    'The user has given up too many orders, used too many keys or made too many changes in this sale',
  ],
  purchase_in_progress: [409, 'The user has another purchase in progress'],
  price_changed: [409, 'The price is not the expected one'],
  insufficient_funds: [409, 'The wallet holds too little'],
  not_withdrawable: [409, "The wallet's money is unripe, topped up or held, and cannot be used for this"],
  insufficient_stock: [409, 'Too few units are available'],
  invalid_state: [409, 'This cannot be done in the present state'],
  order_incomplete: [409, "The order needs its delivery, or the shop's approval of that"],
  delivery_changed: [409, "The order's delivery has changed since that version"],
  refund_exceeds_payment: [409, 'The refund is more than is left of the payment'],
  refund_already_paid: [409, 'The refund was already paid back'],
  payment_disputed: [409, 'The buyer has disputed the payment, so it cannot be refunded'],
  provider_refused: [409, 'The payment provider refused'],
  payee_required: [409, 'The host has not said where, or to whom, the money goes'],
  account_taken: [409, "The account is another user's payee"],
  cursor_expired: [410, 'Events after this cursor have been deleted'],
  too_large: [413, 'The body is too large'],
  idempotency_key_reused: [422, 'The Idempotency-Key was used for another request'],
  reference_reused: [422, 'The reference was reported with another order or amount'],
  rate_limited: [429, 'Too many requests'],
  internal_error: [500, 'Something went wrong'],
  try_again: [503, 'The outcome is unknown: repeat the same request'],
} as const satisfies Record<string, readonly [number, string]>;

export type Code = keyof typeof PROBLEMS;

export interface RefusalFields {
  detail?: string;
  errors?: FieldError[];
  retryAfterSeconds?: number;
  [extension: string]: unknown;
}

/** A "no" that is part of the contract. It is returned, not thrown, and the request changes nothing. */
export class Refusal {
  constructor(
    readonly code: Code,
    readonly fields: RefusalFields = {},
  ) {}
}

export type Result<T> = T | Refusal;

export function refuse(code: Code, detail?: string): Refusal {
  return new Refusal(code, detail === undefined ? undefined : { detail });
}

export function invalid(...error: Parameters<typeof fieldError>): Refusal {
  return new Refusal('validation_failed', { errors: [fieldError(...error)] });
}

/** A refusal that one field is to blame for, though the request is valid. */
export function refuseField(code: Code, ...error: Parameters<typeof fieldError>): Refusal {
  const blamed = fieldError(...error);
  return new Refusal(code, { detail: blamed.message, errors: [blamed] });
}

/** MySQL or Redis did not answer, so the work may or may not have happened. */
export class Outage extends Error {}

/** For `.catch()` on work that something else makes up for when a server is away. Other faults go on. */
export function ignoreOutage(error: unknown): undefined {
  if (!(error instanceof Outage)) throw error;
}
