import type { DeliveryView, PaymentView } from '../orders';
import { isId, isRecord, MAX_MONEY, SetupError, toUserId } from '../platform';
import { idInNumber, isOwnNumber, numberOf } from '../providers';

/** What a provider cannot tell of a lost order, top-up or payout. Only an order has a `saleId`. */
export interface LostRecord {
  userId: string;
  saleId?: string;
  quantity?: number;
  unitPrice?: number;
  delivery?: DeliveryView | null;
  metadata?: object | null;
}

/** A number to ask a provider about, since its statement may not have it. */
export interface Lead {
  kind: 'payment' | 'payout';
  provider: string;
  number: string;
  amount: number;
}

/** An order that was free, or paid from a wallet or to the host. */
export interface PaidOrder extends Pick<LostRecord, 'userId' | 'saleId' | 'quantity'> {
  id: string;
  /** Of its event. */
  timestamp: string;
}

type EventData = LostRecord & Lead & { id: string; payment?: PaymentView | null; topUpId?: string | null };

const isCount = (value: unknown, least: number) =>
  Number.isInteger(value) && Number(value) >= least && Number(value) <= MAX_MONEY;

/** The events that the host's application received, which outlive a restore. */
export class LostRecords {
  readonly leads = new Map<string, Lead>();
  private readonly byId = new Map<string, LostRecord>();
  private readonly paidElsewhere = new Map<string, PaidOrder>();

  /** Takes one event as JSON. Of several about one order, a paid one has its last terms. */
  add(line: string, lineNumber: number): void {
    const { type, timestamp, data } = parsed(line, lineNumber);
    const [subject] = type.split('.');
    if (!['order', 'top_up', 'payout'].includes(subject ?? '') || data.topUpId) return;
    const { id, userId, saleId, quantity, unitPrice, delivery, metadata, provider, amount, payment } = data;
    const isWhole =
      subject === 'order'
        ? isId(saleId) && isCount(quantity, 1) && isCount(unitPrice, 0)
        : isCount(amount, 1);
    if (!isId(id) || toUserId(userId) === undefined || !isWhole)
      throw new SetupError(`Line ${lineNumber} of the events is not a whole ${type} event.`);
    if (type === 'order.paid' || !this.byId.has(id))
      this.byId.set(id, { userId, saleId, quantity, unitPrice, delivery, metadata });
    if (type === 'order.paid' && !payment?.checkoutId)
      this.paidElsewhere.set(id, { id, userId, saleId, quantity, timestamp });
    if (subject === 'payout') this.lead({ kind: 'payout', provider, number: numberOf(id, 1), amount });
    if (type === 'top_up.paid') this.lead({ kind: 'payment', provider, number: numberOf(id, 1), amount });
    if (payment?.checkoutId)
      this.lead({
        kind: 'payment',
        provider: payment.provider,
        number: payment.checkoutId,
        amount: payment.amount,
      });
  }

  of(number: string): LostRecord | undefined {
    return this.byId.get(idInNumber(number));
  }

  paidElsewhereSince(time: Date): PaidOrder[] {
    return [...this.paidElsewhere.values()].filter(({ timestamp }) => !(new Date(timestamp) < time));
  }

  private lead(lead: Lead): void {
    if (isOwnNumber(lead.number)) this.leads.set(lead.number, lead);
  }
}

function parsed(line: string, lineNumber: number): { type: string; timestamp: string; data: EventData } {
  let event: unknown;
  try {
    event = JSON.parse(line);
  } catch {
    throw new SetupError(`Line ${lineNumber} of the events is not JSON.`);
  }
  if (!isRecord(event) || typeof event.type !== 'string' || !isRecord(event.data))
    throw new SetupError(`Line ${lineNumber} of the events has no type and data.`);
  return { type: event.type, timestamp: String(event.timestamp), data: event.data as unknown as EventData };
}
