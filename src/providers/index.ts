export { adaptersFor } from './adapters';
export { BudgetsService } from './budgets/budgets.service';
export { idInNumber, isOwnNumber, MAX_NUMBERS, numberOf } from './numbers';
export { patiently } from './patiently';
export type { PayoutMethod, PayoutState, PayoutTerms } from './payout-method';
export { PretendModule } from './pretend/pretend.module';
export type {
  BuyerContext,
  Channel,
  Charge,
  CheckoutState,
  CheckoutTerms,
  Dispute,
  Handout,
  Notice,
  OutsideRefund,
  Provider,
  RefundsAtProvider,
  RefundState,
  RefundTerms,
  StartedCheckout,
  StatementLine,
} from './provider';
export { ProviderBusy, safeWordsFor, TooManyCalls } from './provider';
export { ProvidersModule } from './providers.module';
export { ProvidersService } from './providers.service';
export { Providers } from './providers';
export { firstOpenDay, STATEMENT_READY_AFTER } from './statement-days';
export type { ProviderTask, Task, TaskKey } from './tasks/provider-task.entity';
export { ProviderTasks, type TaskOutcome } from './tasks/provider-tasks.processor';
export { ProviderTasksRepository } from './tasks/provider-tasks.repository';
