import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { OrdersModule } from '../orders';
import type { Feature } from '../platform';
import { SeckillModule } from '../seckill';
import { Promotion } from './promotion.entity';
import { PromotionControlService } from './promotion-control.service';
import { PROMOTION_AUDIT } from './promotions.audit';
import { AdminPromotionsController, PromotionsController } from './promotions.controller';
import { PromotionsRepository } from './promotions.repository';
import { PromotionsService } from './promotions.service';
import { ShopWindowService } from './shop-window.service';

@Module({
  imports: [TypeOrmModule.forFeature([Promotion]), SeckillModule, OrdersModule],
  controllers: [PromotionsController, AdminPromotionsController],
  providers: [PromotionControlService, PromotionsRepository, PromotionsService, ShopWindowService],
  exports: [PromotionsService],
})
export class PromotionsModule {}

export const PROMOTIONS: Feature = {
  module: PromotionsModule,
  tables: { promotions: { shardKey: 'id' } },
  audits: [PROMOTION_AUDIT],
};
