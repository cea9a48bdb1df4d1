import { Module } from '@nestjs/common';
import { GateModule } from '../gate';
import { AuditController } from './audit/audit.controller';
import { AuditCron } from './audit/audit.cron';
import { ReconciliationCron } from './reconciliation.cron';
import { ReconciliationsController } from './reconciliations.controller';

@Module({
  imports: [GateModule],
  controllers: [AuditController, ReconciliationsController],
  providers: [AuditCron, ReconciliationCron],
})
export class ReconciliationModule {}
