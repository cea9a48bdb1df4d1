import { OneOf } from '../platform';
import type { EventType } from './event.entity';

const schemaOf = (view: string) => ({ $ref: `#/components/schemas/${view}` });

/**
 * The view that each type of event has as its `data`. They are given by name, since importing them would be a cycle.
 */
const VIEWS: Record<EventType, string> = {
  'order.created': 'OrderView',
  'order.paid': 'OrderView',
  'order.cancelled': 'OrderView',
  'order.expired': 'OrderView',
  'refund.created': 'RefundView',
  'refund.completed': 'RefundView',
  'refund.failed': 'RefundView',
  'restock.created': 'RestockView',
  'raffle.drawn': 'RaffleView',
  'ticket.offered': 'TicketView',
  'packet.claimed': 'ClaimView',
  'packet.finished': 'PacketView',
  'packet.expired': 'PacketView',
  'rain.won': 'WinView',
};

/** The OpenAPI schemas of an event, one for each `type`. */
const TYPED_EVENTS = Object.entries(VIEWS).map(([type, view]) => ({
  type: 'object',
  required: ['type', 'data'],
  properties: { type: { type: 'string', enum: [type] }, data: schemaOf(view) },
}));

@OneOf(TYPED_EVENTS)
export class EventView {
  id!: string;
  type!: EventType;
  timestamp!: Date;
  /** The admin view of what it is about, such as an order, as it was then. */
  data!: Record<string, unknown>;
}

export class WebhooksView {
  /** `stopped` from the receiver's 410 until an operator resumes. `off` if this process has no `WEBHOOK_URL`. */
  status!: 'sending' | 'stopped' | 'off';
  stoppedAt!: Date | null;
  /** Events that are not yet delivered or passed over. */
  backlog!: number;
}
