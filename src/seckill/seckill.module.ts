import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { GateModule } from '../gate';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { AdminSalesController } from './admin-sales.controller';
import { InventoryRepository } from './inventory.repository';
import { InventoryService } from './inventory.service';
import { ListingsRepository } from './listings.repository';
import { PromotionSalesService } from './promotion-sales.service';
import { Quota, QuotaHolding } from './quotas/quota.entities';
import { QuotasRepository } from './quotas/quotas.repository';
import { Drand } from './raffles/drand';
import { Raffle } from './raffles/raffle.entity';
import { RelistingCron } from './relisting.cron';
import { Pass } from './rooms/pass.entity';
import { SaleControlService } from './sale-control.service';
import { SaleGate } from './sale-gate';
import { SaleWrites } from './sale-writes';
import { Holding, PaidUnits, PurchaseKey, Release, Removal, Sale } from './sale.entities';
import { SalesRepository } from './sales.repository';
import { SalesService } from './sales.service';
import { SECKILL_TABLES } from './seckill.tables';
import { StorefrontController } from './storefront.controller';
import { StorefrontService } from './storefront.service';

const exported = [
  Drand,
  InventoryRepository,
  InventoryService,
  PromotionSalesService,
  QuotasRepository,
  SaleControlService,
  SaleGate,
  SalesRepository,
  SalesService,
  StorefrontService,
];

@Module({
  imports: [
    TypeOrmModule.forFeature([Sale, Release, Removal, Holding, PaidUnits, PurchaseKey]),
    TypeOrmModule.forFeature([Quota, QuotaHolding, Raffle, Pass]),
    AccessModule,
    GateModule,
    ProvidersModule,
  ],
  controllers: [StorefrontController, AdminSalesController],
  providers: [...exported, ListingsRepository, RelistingCron, SaleWrites],
  exports: exported,
})
export class SeckillModule {}

export const SECKILL: Feature = { module: SeckillModule, tables: SECKILL_TABLES };
