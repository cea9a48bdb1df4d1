import { Module } from '@nestjs/common';
import { GateModule } from '../gate';
import { AuditController } from './audit.controller';
import { DriftFinder } from './drift-finder';
import { Reconciler } from './reconciler';
import { ReconciliationsController } from './reconciliations.controller';

@Module({
  imports: [GateModule],
  controllers: [AuditController, ReconciliationsController],
  providers: [DriftFinder, Reconciler],
})
export class ReconciliationModule {}
