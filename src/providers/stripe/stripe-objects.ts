import type Stripe from 'stripe';
import { present, type Settings } from '../../platform';
import { isOwnNumber } from '../numbers';
import type { Charge } from '../provider';

export const isLive = ({ stripeSecretKey }: Settings) => present(stripeSecretKey).includes('k_live_');

export const stripeIdOf = (object: string | { id: string } | null) =>
  typeof object === 'string' ? object : (object?.id ?? '');

export const createdAtOf = ({ created }: { created: number }) => new Date(created * 1_000);

export function numberOfRefund({ id, metadata }: Stripe.Refund): string {
  return isOwnNumber(metadata?.qiang_refund) ? metadata.qiang_refund : id;
}

export function chargeOf(session: Stripe.Checkout.Session, paidAtSeconds: number): Charge {
  return {
    checkoutId: present(session.client_reference_id),
    reference: stripeIdOf(present(session.payment_intent)),
    amount: present(session.amount_total),
    paidAt: new Date(paidAtSeconds * 1_000),
  };
}
