export { AdmissionService, type EntryRequest, type LookUp } from './admission/admission.service';
export { type Attempt, attemptOf, CountedAs, gateRefusal, TakesAttempt } from './admission/attempt';
export { type Entry, GATE_LAG_MS, isAdmittedBefore, type Outcome, type Subject } from './entry';
export { newIdsBeside, partitionOf, PARTITIONS } from './gate-keys';
export { Rejection, Repair } from './gate.entities';
export { GateModule } from './gate.module';
export { KnownHolders } from './holders/known-holders';
export { isQuiet, keepQuiet, LEASE_MS, outwaitQuiet, skipQuiet } from './holders/lease';
export { JournalFlusher } from './journal/journal-flusher';
export { Journal } from './journal/journal';
export { outwaitJournals } from './journal/outwait-journals';
export {
  type GateSource,
  type Images,
  RushKinds,
  type SettlementBatch,
  type UnlockedBatch,
  type WinnerSource,
  type WinRow,
} from './rush-kind';
export { RejectionsRepository } from './settlement/rejections.repository';
export { seal, whyNotReopened } from './settlement/seals.repository';
export type { GateImage } from './store/gate-image';
export { forEachGate, GateStore, type Inspection } from './store/gate-store';
export { type Finding, MISSING, RepairsRepository } from './store/repairs.repository';
