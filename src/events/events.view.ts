import type { EventType } from './event.entity';

export class EventView {
  id!: string;
  type!: EventType;
  timestamp!: Date;
  /** The admin view of the order, refund, claim or packet, as it was then. */
  data!: Record<string, unknown>;
}
