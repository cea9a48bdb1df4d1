export { asStarted } from './checkout.entity';
export { CHECKOUTS, CheckoutsModule } from './checkouts.module';
export { CheckoutsRepository } from './checkouts.repository';
