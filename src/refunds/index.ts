export { AutomaticRefundsService } from './automatic-refunds.service';
export { DisputesService } from './disputes.service';
export { OutsideRefundsService } from './outside-refunds.service';
export { type NewRefunds, RefundIssuer, termsOfRefund } from './refund-issuer';
export { Refund } from './refund.entity';
export { REFUNDS, RefundsModule } from './refunds.module';
export { RefundsRepository } from './refunds.repository';
