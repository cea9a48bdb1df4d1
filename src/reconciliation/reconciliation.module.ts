import { Module } from '@nestjs/common';
import { GateModule } from '../gate';
import { ReconciliationCron } from './reconciliation.cron';
import { ReconciliationsController } from './reconciliations.controller';

@Module({
  imports: [GateModule],
  controllers: [ReconciliationsController],
  providers: [ReconciliationCron],
})
export class ReconciliationModule {}
