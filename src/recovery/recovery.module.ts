import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CheckoutsModule } from '../checkouts';
import { EventsModule } from '../events';
import { OrdersModule } from '../orders';
import { PaymentsModule } from '../payments';
import { PayoutsModule } from '../payouts';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { RefundsModule } from '../refunds';
import { SeckillModule } from '../seckill';
import { TopUpsModule } from '../top-ups';
import { WalletsModule } from '../wallets';
import { BooksRepository } from './books.repository';
import { HeldSalesCron } from './held-sales.cron';
import { ProviderSearch } from './provider-search';
import { PulseRepository } from './pulse.repository';
import { STRAY_AUDIT } from './recovery.audit';
import { RecoveryController } from './recovery.controller';
import { RECOVERY_GAUGES } from './recovery.metrics';
import { RecoveryService } from './recovery.service';
import { RECOVERY_TABLES } from './recovery.tables';
import { ReinstatingService } from './reinstating.service';
import { RestoreWatch } from './restore-watch';
import { Stray } from './stray.entity';
import { StraySettlingService } from './stray-settling.service';
import { StraysRepository } from './strays.repository';
import { StraysService } from './strays.service';

@Module({
  imports: [
    TypeOrmModule.forFeature([Stray]),
    CheckoutsModule,
    EventsModule,
    OrdersModule,
    PaymentsModule,
    PayoutsModule,
    ProvidersModule,
    RefundsModule,
    SeckillModule,
    TopUpsModule,
    WalletsModule,
  ],
  controllers: [RecoveryController],
  providers: [
    BooksRepository,
    HeldSalesCron,
    ProviderSearch,
    PulseRepository,
    RecoveryService,
    ReinstatingService,
    RestoreWatch,
    StraySettlingService,
    StraysRepository,
    StraysService,
  ],
  exports: [StraysRepository],
})
export class RecoveryModule {}

export const RECOVERY: Feature = {
  module: RecoveryModule,
  tables: RECOVERY_TABLES,
  audits: [STRAY_AUDIT],
  gauges: [RECOVERY_GAUGES],
};
