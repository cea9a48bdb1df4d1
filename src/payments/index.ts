export { PAYMENTS, PaymentsModule } from './payments.module';
export { PaymentsService } from './payments.service';
export type { ReportResult } from './report-batch';
