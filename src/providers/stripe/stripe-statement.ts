import type { DateTime } from 'luxon';
import type Stripe from 'stripe';
import type { StatementLine } from '../provider';
import type { StripeApi } from './stripe-api';
import { createdAtOf, numberOfRefund, stripeIdOf } from './stripe-objects';

/** Stripe has no daily bill, so this lists what was made on the day. */
export async function* linesOf(
  api: StripeApi,
  day: DateTime,
  hasPayouts: boolean,
): AsyncIterable<StatementLine> {
  const created = { gte: day.toSeconds(), lt: day.plus({ days: 1 }).toSeconds() };
  for await (const charge of api.each(({ charges }, page) => charges.list({ created, ...page })))
    if (charge.status === 'succeeded') yield lineOf('payment', charge.metadata.qiang_checkout ?? '', charge);
  for await (const refund of api.each(({ refunds }, page) => refunds.list({ created, ...page })))
    if (refund.status === 'succeeded') yield lineOf('refund', numberOfRefund(refund), refund);
  for await (const dispute of api.each(({ disputes }, page) => disputes.list({ created, ...page })))
    yield lineOf('dispute', dispute.id, dispute);
  // Without payouts, a restricted key may have no right to read transfers.
  if (!hasPayouts) return;
  for await (const sent of api.each(({ transfers }, page) => transfers.list({ created, ...page }))) {
    const [number, amount] = [sent.transfer_group ?? '', sent.amount - sent.amount_reversed];
    if (amount > 0)
      yield { kind: 'payout', number, paymentReference: sent.id, amount, at: createdAtOf(sent) };
  }
}

function lineOf(
  kind: StatementLine['kind'],
  number: string,
  money: Stripe.Charge | Stripe.Refund | Stripe.Dispute,
) {
  return {
    kind,
    number,
    paymentReference: stripeIdOf(money.payment_intent),
    amount: money.amount,
    at: createdAtOf(money),
  };
}
