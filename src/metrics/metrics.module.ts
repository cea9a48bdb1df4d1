import { Module, type OnModuleInit } from '@nestjs/common';
import { EventsModule } from '../events';
import { GateModule } from '../gate';
import { RefundsModule } from '../refunds';
import { Activity } from './activity';
import { MetricsController } from './metrics.controller';
import { Outcomes } from './outcomes';
import { startProcessMetrics } from './process-metrics';
import { SharedGauges } from './shared-gauges';

@Module({
  imports: [GateModule, EventsModule, RefundsModule],
  controllers: [MetricsController],
  providers: [Activity, Outcomes, SharedGauges],
})
export class MetricsModule implements OnModuleInit {
  onModuleInit(): void {
    startProcessMetrics();
  }
}
