import { Module, type OnModuleInit } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import { GateModule, RushKinds } from '../gate';
import { AdminSalesController } from './admin-sales.controller';
import { InventoryRepository } from './inventory.repository';
import { InventoryService } from './inventory.service';
import { ListingsRepository } from './listings.repository';
import { QUOTA, QuotaGate } from './quotas/quota-gate';
import { Quota, QuotaHolding, QuotaMove } from './quotas/quota.entities';
import { QuotasRepository } from './quotas/quotas.repository';
import { Drand } from './raffles/drand';
import { Raffle } from './raffles/raffle.entity';
import { RelistingCron } from './relisting.cron';
import { SaleControlService } from './sale-control.service';
import { SaleGate } from './sale-gate';
import { Holding, PaidUnits, PurchaseKey, Release, Removal, Sale, StockMove } from './sale.entities';
import { SalesRepository } from './sales.repository';
import { SalesService } from './sales.service';
import { StorefrontController } from './storefront.controller';
import { StorefrontService } from './storefront.service';

const exported = [
  Drand,
  InventoryService,
  QuotaGate,
  QuotasRepository,
  SaleControlService,
  SaleGate,
  SalesRepository,
  SalesService,
  StorefrontService,
];

@Module({
  imports: [
    TypeOrmModule.forFeature([Sale, Release, Removal, Holding, PaidUnits, PurchaseKey, StockMove]),
    TypeOrmModule.forFeature([Quota, QuotaHolding, QuotaMove, Raffle]),
    AccessModule,
    GateModule,
  ],
  controllers: [StorefrontController, AdminSalesController],
  providers: [...exported, InventoryRepository, ListingsRepository, RelistingCron],
  exports: exported,
})
export class SeckillModule implements OnModuleInit {
  constructor(
    private readonly kinds: RushKinds,
    private readonly quotaGate: QuotaGate,
  ) {}

  onModuleInit(): void {
    this.kinds.registerGates({ name: QUOTA, gate: this.quotaGate });
  }
}
