import { isIncomplete, type Order, type Payment, type PaymentOutcome, totalOf, wasPaid } from '../orders';
import { erasedFormOf, newId } from '../platform';
import type { PaymentReportDto } from './payments.dto';

/** Money that a provider took. It has a `checkoutId` if it came through one of Qiang's own checkouts. */
export type ReportedCharge = PaymentReportDto & { checkoutId?: string };

/** `retakes` says that the order has expired but is given its units again, so that the payment is applied. */
export function newPayment(order: Order, dto: ReportedCharge, now: Date, retakes = false): Payment {
  const { provider, reference, checkoutId = null, amount } = dto;
  const outcome = retakes ? 'applied' : outcomeOf(order, amount);
  const refundId = outcome === 'applied' ? null : newId(now);
  const [id, paidAt] = [newId(now), paidAtOf(dto, now)];
  return {
    id,
    saleId: order.saleId,
    orderId: order.id,
    provider,
    reference,
    checkoutId,
    amount,
    outcome,
    refundId,
    paidAt,
    createdAt: now,
  };
}

/** What an earlier report of it may be stored as, since an erasure replaces a host's reference that holds the user's id. */
export function storedFormsOf(dto: ReportedCharge): ReportedCharge[] {
  return dto.checkoutId ? [dto] : [dto, { ...dto, reference: erasedFormOf(dto.reference) }];
}

/** Whether the buyer paid in time, and the order expired only because the report came late. */
export function isPunctual(order: Order, dto: PaymentReportDto, now: Date): boolean {
  return order.status === 'expired' && pays(dto.amount, order) && paidAtOf(dto, now) <= order.payBy;
}

function pays(amount: number, order: Order): boolean {
  return !isIncomplete(order) && amount === totalOf(order);
}

function paidAtOf({ paidAt }: PaymentReportDto, now: Date): Date {
  return paidAt && paidAt < now ? paidAt : now;
}

function outcomeOf(order: Order, amount: number): PaymentOutcome {
  if (wasPaid(order)) return 'duplicate';
  if (order.status !== 'awaiting_payment') return 'late';
  return pays(amount, order) ? 'applied' : 'wrong_amount';
}
