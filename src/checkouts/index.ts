export type { Amender, Amendment } from './amendments';
export { asStarted } from './checkout.entity';
export { CHECKOUTS, CheckoutsModule } from './checkouts.module';
export { CheckoutsRepository } from './checkouts.repository';
export { CheckoutsService } from './checkouts.service';
