import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { OrdersModule } from '../orders';
import { PaymentsModule } from '../payments';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { RefundsModule } from '../refunds';
import { SeckillModule } from '../seckill';
import { Checkout } from './checkout.entity';
import { CheckoutEndingsService } from './checkout-endings.service';
import { CheckoutRequests } from './checkout-requests';
import { CheckoutStartsService } from './checkout-starts.service';
import { CheckoutStepsService } from './checkout-steps.service';
import { CHECKOUT_AUDIT } from './checkouts.audit';
import { CheckoutsController } from './checkouts.controller';
import { CheckoutsRepository } from './checkouts.repository';
import { CheckoutsService } from './checkouts.service';
import { CHECKOUT_TABLES } from './checkouts.tables';
import { NotificationsController } from './notifications.controller';

@Module({
  imports: [
    TypeOrmModule.forFeature([Checkout]),
    AccessModule,
    OrdersModule,
    PaymentsModule,
    ProvidersModule,
    RefundsModule,
    SeckillModule,
  ],
  controllers: [CheckoutsController, NotificationsController],
  providers: [
    CheckoutEndingsService,
    CheckoutRequests,
    CheckoutsRepository,
    CheckoutsService,
    CheckoutStartsService,
    CheckoutStepsService,
  ],
  exports: [CheckoutRequests, CheckoutsRepository, CheckoutsService],
})
export class CheckoutsModule {}

export const CHECKOUTS: Feature = {
  module: CheckoutsModule,
  tables: CHECKOUT_TABLES,
  audits: [CHECKOUT_AUDIT],
};
