export { PromotionPlan } from './promotion-plan';
export { MAX_SALES } from './promotions.dto';
export { PROMOTIONS, PromotionsModule } from './promotions.module';
export { PromotionsService } from './promotions.service';
