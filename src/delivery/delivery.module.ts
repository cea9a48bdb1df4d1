import { Module } from '@nestjs/common';
import { AccessModule } from '../access';
import { CheckoutsModule } from '../checkouts';
import type { Feature } from '../platform';
import { DELIVERY_AUDIT } from './delivery.audit';
import { DeliveryController } from './delivery.controller';
import { DELIVERY_GAUGES } from './delivery.metrics';
import { DeliveryRepository } from './delivery.repository';
import { DeliveryService } from './delivery.service';

@Module({
  imports: [AccessModule, CheckoutsModule],
  controllers: [DeliveryController],
  providers: [DeliveryRepository, DeliveryService],
})
class DeliveryModule {}

export const DELIVERY: Feature = {
  module: DeliveryModule,
  audits: [DELIVERY_AUDIT],
  gauges: [DELIVERY_GAUGES],
};
