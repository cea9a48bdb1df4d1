export { PayeesService } from './payees.service';
export type { Payout } from './payout.entities';
export { PayoutSendingService } from './payout-sending.service';
export { PayoutStepsService } from './payout-steps.service';
export { PAYOUTS, PayoutsModule } from './payouts.module';
export { PayoutsRepository } from './payouts.repository';
export { payoutView, PayoutView } from './payouts.view';
