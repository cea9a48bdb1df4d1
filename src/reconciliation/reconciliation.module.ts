import { Module } from '@nestjs/common';
import { GateModule } from '../gate';
import { DriftFinder } from './drift-finder';
import { Reconciler } from './reconciler';
import { ReconciliationsController } from './reconciliations.controller';

@Module({
  imports: [GateModule],
  controllers: [ReconciliationsController],
  providers: [DriftFinder, Reconciler],
})
export class ReconciliationModule {}
