import { Module, type OnModuleInit } from '@nestjs/common';
import { AttemptsModule } from '../../attempts';
import { EventsModule } from '../../events';
import { GateModule } from '../../gate';
import { ProvidersModule } from '../../providers';
import { AuditModule, StatementsModule } from '../../reconciliation';
import { ReportsModule } from '../../reports';
import { UsersModule } from '../users';
import { ActivityService } from './activity.service';
import { AnswerCounter } from './answer-counter';
import { MetricsController } from './metrics.controller';
import { startProcessMetrics } from './process-metrics';
import { SharedGauges } from './shared-gauges';

@Module({
  imports: [
    AttemptsModule,
    GateModule,
    EventsModule,
    AuditModule,
    ProvidersModule,
    ReportsModule,
    StatementsModule,
    UsersModule,
  ],
  controllers: [MetricsController],
  providers: [ActivityService, AnswerCounter, SharedGauges],
})
export class MetricsModule implements OnModuleInit {
  onModuleInit(): void {
    startProcessMetrics();
  }
}
