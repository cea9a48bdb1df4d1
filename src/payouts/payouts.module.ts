import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { WalletsModule } from '../wallets';
import { PayeesRepository } from './payees.repository';
import { PayeesService } from './payees.service';
import { Payee, Payout } from './payout.entities';
import { PayoutSendingService } from './payout-sending.service';
import { PayoutStepsService } from './payout-steps.service';
import { PAYOUT_AUDIT } from './payouts.audit';
import { AdminPayoutsController, PayeesController, PayoutsController } from './payouts.controller';
import { PAYOUT_GAUGES } from './payouts.metrics';
import { PayoutsRepository } from './payouts.repository';
import { PayoutsService } from './payouts.service';
import { PAYOUT_TABLES } from './payouts.tables';

const SHARED = [PayeesService, PayoutSendingService, PayoutsRepository, PayoutStepsService];

@Module({
  imports: [
    TypeOrmModule.forFeature([Payee, Payout]),
    AccessModule,
    EventsModule,
    ProvidersModule,
    WalletsModule,
  ],
  controllers: [PayoutsController, AdminPayoutsController, PayeesController],
  providers: [...SHARED, PayeesRepository, PayoutsService],
  exports: SHARED,
})
export class PayoutsModule {}

export const PAYOUTS: Feature = {
  module: PayoutsModule,
  tables: PAYOUT_TABLES,
  audits: [PAYOUT_AUDIT],
  gauges: [PAYOUT_GAUGES],
};
