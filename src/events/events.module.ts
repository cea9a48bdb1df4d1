import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { EventBatch } from './event.entity';
import { Outbox } from './outbox';

@Module({ imports: [TypeOrmModule.forFeature([EventBatch])], providers: [Outbox], exports: [Outbox] })
export class EventsModule {}
