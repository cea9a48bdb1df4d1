import { Module } from '@nestjs/common';
import { OrdersModule } from '../orders';
import type { Feature } from '../platform';
import { RefundsModule } from '../refunds';
import { WalletsModule } from '../wallets';
import { PAYMENT_AUDIT } from './payments.audit';
import { PaymentsController } from './payments.controller';
import { PaymentsService } from './payments.service';

@Module({
  imports: [OrdersModule, RefundsModule, WalletsModule],
  controllers: [PaymentsController],
  providers: [PaymentsService],
  exports: [PaymentsService],
})
export class PaymentsModule {}

export const PAYMENTS: Feature = { module: PaymentsModule, audits: [PAYMENT_AUDIT] };
