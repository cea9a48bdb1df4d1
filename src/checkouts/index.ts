export type { Amender, Amendment } from './amendments';
export { asStarted, Checkout, LOST_HANDOUT } from './checkout.entity';
export { type CheckoutRequest, CheckoutRequests } from './checkout-requests';
export { CheckoutDto } from './checkouts.dto';
export { CHECKOUTS, CheckoutsModule } from './checkouts.module';
export { CheckoutsRepository } from './checkouts.repository';
export { CheckoutsService } from './checkouts.service';
export type { CheckoutOptions } from './locked-checkouts';
