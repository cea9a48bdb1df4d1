import { Logger } from '@nestjs/common';
import type { IncomingHttpHeaders } from 'node:http';
import Stripe from 'stripe';
import { present, type Result, type Settings } from '../../platform';
import { isOwnNumber } from '../numbers';
import { badNotification, type Notice } from '../provider';
import { chargeOf, isLive, numberOfRefund, stripeIdOf } from './stripe-objects';

const REFUND_EVENTS = ['refund.created', 'refund.updated', 'refund.failed', 'charge.refund.updated'];
const THIN_EVENTS =
  'This endpoint sends thin events, which Qiang cannot read. Make one that sends snapshot events.';

const logger = new Logger('Stripe');

export function readNotification(
  settings: Settings,
  body: Buffer,
  headers: IncomingHttpHeaders,
): Result<Notice> {
  if (!present(settings.stripeWebhookSecret).some((secret) => isSigned(body, headers, secret)))
    return badNotification('The signature is wrong or too old.');
  const event = JSON.parse(body.toString()) as Stripe.Event | { object: 'v2.core.event' };
  if (event.object === 'v2.core.event') {
    logger.warn(THIN_EVENTS);
    return badNotification(THIN_EVENTS);
  }
  const notice = noticeOf(event, settings.currency);
  const isForOthers = Boolean(event.account) || Boolean(event.livemode) !== isLive(settings);
  return notice && isForOthers ? badNotification('It is for another account or mode.') : notice;
}

function isSigned(body: Buffer, headers: IncomingHttpHeaders, secret: string): boolean {
  const { signature, DEFAULT_TOLERANCE } = Stripe.webhooks;
  try {
    return present(signature).verifyHeader(
      body,
      headers['stripe-signature'] ?? '',
      secret,
      DEFAULT_TOLERANCE,
    );
  } catch {
    return false;
  }
}

function noticeOf(event: Stripe.Event, currency: string): Result<Notice> {
  const { type, created, data } = event;
  if (type.startsWith('charge.dispute.'))
    return { disputedReference: stripeIdOf((data.object as Stripe.Dispute).payment_intent) };
  if (type === 'charge.refunded') return { refundedReference: stripeIdOf(data.object.payment_intent) };
  if (type === 'transfer.reversed')
    return isOwnNumber(data.object.transfer_group) ? { payoutNumber: data.object.transfer_group } : undefined;
  if (REFUND_EVENTS.includes(type)) {
    const refund = data.object as Stripe.Refund;
    const refundNumber = numberOfRefund(refund);
    return refundNumber === refund.id
      ? { refundedReference: stripeIdOf(refund.payment_intent) }
      : { refundNumber };
  }
  if (type !== 'checkout.session.completed' && type !== 'checkout.session.async_payment_succeeded')
    return undefined;
  const session = data.object;
  // With a slow method, a session completes before its money comes.
  if (session.payment_status !== 'paid' || !isOwnNumber(session.client_reference_id)) return undefined;
  return session.currency === currency.toLowerCase()
    ? { charge: chargeOf(session, created) }
    : badNotification('It is in another currency.');
}
