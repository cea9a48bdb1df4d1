export { idInNumber, isOwnNumber, MAX_NUMBERS, numberOf } from './numbers';
export { PretendModule } from './pretend/pretend.module';
export type {
  BuyerContext,
  Charge,
  CheckoutState,
  Handout,
  Notice,
  Provider,
  RefundTerms,
  StartedCheckout,
  StatementLine,
} from './provider';
export { ProvidersModule } from './providers.module';
export { ProvidersService } from './providers.service';
export { Providers } from './providers';
export type { Task } from './tasks/provider-task.entity';
export { ProviderTasks, type TaskOutcome } from './tasks/provider-tasks.processor';
export { ProviderTasksRepository } from './tasks/provider-tasks.repository';
