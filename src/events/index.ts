export { Deliveries } from './deliveries';
export type { EventType } from './event.entity';
export { EventsModule } from './events.module';
export { Outbox } from './outbox';
export { WEBHOOK_QUEUE } from './webhooks';
