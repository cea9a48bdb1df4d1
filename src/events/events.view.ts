import { OneOf } from '../platform';
import { EVENT_VIEWS, type EventType } from './event.entity';

/** The OpenAPI schemas of an event, one for each `type`. Each is whole and has a name, since generators make a class of it alone. */
const TYPED_EVENTS = Object.entries(EVENT_VIEWS).map(([type, view]) => ({
  title: `${type.replace(/(?:^|[._])(\w)/g, (_, first: string) => first.toUpperCase())}Event`,
  type: 'object',
  required: ['id', 'type', 'timestamp', 'data'],
  properties: {
    id: { type: 'string' },
    type: { type: 'string', enum: [type] },
    timestamp: { type: 'string', format: 'date-time' },
    data: { $ref: `#/components/schemas/${view}` },
  },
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
