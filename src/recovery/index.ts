export { type LostRecord, LostRecords } from './lost-records';
export { RECOVERY, RecoveryModule } from './recovery.module';
export { type Findings, RecoveryService } from './recovery.service';
export { strayView } from './recovery.view';
export { ReinstatingService } from './reinstating.service';
export type { Stray } from './stray.entity';
export { StraySettlingService } from './stray-settling.service';
export { StraysRepository } from './strays.repository';
export { StraysService } from './strays.service';
