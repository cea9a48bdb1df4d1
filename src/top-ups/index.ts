export { asCheckout, outsideRefundsOf, type TopUp } from './top-up.entity';
export { TopUpNewsService } from './top-up-news.service';
export { TopUpStepsService } from './top-up-steps.service';
export { TOP_UPS, TopUpsModule } from './top-ups.module';
export { TopUpsRepository } from './top-ups.repository';
