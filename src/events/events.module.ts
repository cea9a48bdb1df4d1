import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { EventCursor, EventGap } from './cursor.entities';
import { DeliveriesRepository } from './deliveries.repository';
import { DeliveriesService } from './deliveries.service';
import { Delivery } from './delivery.entity';
import { EventPurge } from './event-purge';
import { EventBatch } from './event.entity';
import { EventsController } from './events.controller';
import { EventsRepository } from './events.repository';
import { FeedService } from './feed.service';
import { Outbox } from './outbox';
import { SequencerCron } from './sequencer.cron';
import { WebhooksController } from './webhooks.controller';
import { WEBHOOK_QUEUE, WebhooksProcessor } from './webhooks.processor';
import { WebhooksService } from './webhooks.service';

@Module({
  imports: [
    TypeOrmModule.forFeature([EventBatch, EventCursor, EventGap, Delivery]),
    BullModule.registerQueue({ name: WEBHOOK_QUEUE }),
  ],
  controllers: [EventsController, WebhooksController],
  providers: [
    DeliveriesRepository,
    DeliveriesService,
    EventPurge,
    EventsRepository,
    FeedService,
    Outbox,
    SequencerCron,
    WebhooksProcessor,
    WebhooksService,
  ],
  exports: [EventPurge, Outbox, WebhooksService],
})
export class EventsModule {}
