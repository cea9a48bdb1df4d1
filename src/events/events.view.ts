import { OneOf } from '../platform';
import { EVENT_VIEWS, type EventType } from './event.entity';

/** The OpenAPI schemas of an event, one for each `type`. */
const TYPED_EVENTS = Object.entries(EVENT_VIEWS).map(([type, view]) => ({
  type: 'object',
  required: ['type', 'data'],
  properties: { type: { type: 'string', enum: [type] }, data: { $ref: `#/components/schemas/${view}` } },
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
