import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { CheckoutsModule } from '../checkouts';
import { EventsModule } from '../events';
import { PayoutsModule } from '../payouts';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { WalletsModule } from '../wallets';
import { TopUp } from './top-up.entity';
import { TopUpNewsService } from './top-up-news.service';
import { TopUpRefundsService } from './top-up-refunds.service';
import { TopUpStepsService } from './top-up-steps.service';
import { TOP_UP_AUDIT } from './top-ups.audit';
import { AdminTopUpsController, TopUpsController } from './top-ups.controller';
import { TopUpsRepository } from './top-ups.repository';
import { TopUpsService } from './top-ups.service';
import { TOP_UP_TABLES } from './top-ups.tables';

@Module({
  imports: [
    TypeOrmModule.forFeature([TopUp]),
    AccessModule,
    CheckoutsModule,
    EventsModule,
    PayoutsModule,
    ProvidersModule,
    WalletsModule,
  ],
  controllers: [TopUpsController, AdminTopUpsController],
  providers: [TopUpNewsService, TopUpRefundsService, TopUpsRepository, TopUpsService, TopUpStepsService],
  exports: [TopUpNewsService, TopUpsRepository, TopUpStepsService],
})
export class TopUpsModule {}

export const TOP_UPS: Feature = { module: TopUpsModule, tables: TOP_UP_TABLES, audits: [TOP_UP_AUDIT] };
