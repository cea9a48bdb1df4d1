import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AdmissionService } from './admission/admission.service';
import { GateLoader } from './admission/gate-loader';
import { PreDeduction } from './admission/pre-deduction';
import { WaitingRequests } from './admission/waiting-requests';
import { Rejection, Repair } from './gate.entities';
import { GateKeys } from './gate-keys';
import { KnownHolders } from './holders/known-holders';
import { EarlierJournals } from './journal/earlier-journals';
import { Journal } from './journal/journal';
import { JournalConsumer } from './journal/journal.consumer';
import { DRAIN_QUEUE, JournalProcessor, JournalQueue } from './journal/journal.processor';
import { JournalFlusher } from './journal/journal-flusher';
import { RushKinds } from './rush-kind';
import { EntryBatches } from './settlement/entry-batches';
import { RejectionsRepository } from './settlement/rejections.repository';
import { SettlementService } from './settlement/settlement.service';
import { GateStore } from './store/gate-store';
import { RepairsRepository } from './store/repairs.repository';

const exported = [
  AdmissionService,
  GateStore,
  Journal,
  JournalFlusher,
  KnownHolders,
  RejectionsRepository,
  RepairsRepository,
  RushKinds,
];

@Module({
  imports: [TypeOrmModule.forFeature([Rejection, Repair]), BullModule.registerQueue({ name: DRAIN_QUEUE })],
  providers: [
    ...exported,
    EarlierJournals,
    EntryBatches,
    GateKeys,
    GateLoader,
    JournalConsumer,
    JournalProcessor,
    JournalQueue,
    PreDeduction,
    SettlementService,
    WaitingRequests,
  ],
  exports: exported,
})
export class GateModule {}
