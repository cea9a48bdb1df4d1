import { Module, type OnModuleInit } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { join } from 'node:path';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { GateModule, RushKinds } from '../gate';
import { ProvidersModule } from '../providers';
import { SALE, SaleGate, SeckillModule } from '../seckill';
import { BlockingController } from './blocking.controller';
import { BlockingService } from './blocking.service';
import { CancellationsService } from './cancellations.service';
import { Order, Payment, Restock } from './order.entities';
import { OrderExpiryCron } from './order-expiry.cron';
import { OrderStepsService } from './order-steps.service';
import { AdminOrdersController, OrdersController } from './orders.controller';
import { OrdersRepository } from './orders.repository';
import { OrdersService } from './orders.service';
import { PaymentsRepository } from './payments.repository';
import { PurchaseLookupsService } from './purchase-lookups.service';
import { PurchaseRepeatsService } from './purchase-repeats.service';
import { PurchaseSettlement } from './purchase-settlement';
import { PurchasesController } from './purchases.controller';
import { PurchasesRepository } from './purchases.repository';
import { PurchasesService } from './purchases.service';
import { RestocksService } from './restocks.service';

@Module({
  imports: [
    TypeOrmModule.forFeature([Order, Payment, Restock]),
    AccessModule,
    SeckillModule,
    GateModule,
    EventsModule,
    ProvidersModule,
  ],
  controllers: [PurchasesController, OrdersController, AdminOrdersController, BlockingController],
  providers: [
    BlockingService,
    CancellationsService,
    OrderExpiryCron,
    OrdersRepository,
    OrdersService,
    OrderStepsService,
    PaymentsRepository,
    PurchaseLookupsService,
    PurchaseRepeatsService,
    PurchaseSettlement,
    PurchasesRepository,
    PurchasesService,
    RestocksService,
  ],
  exports: [
    CancellationsService,
    OrdersRepository,
    OrderStepsService,
    PaymentsRepository,
    PurchasesRepository,
  ],
})
export class OrdersModule implements OnModuleInit {
  constructor(
    private readonly kinds: RushKinds,
    private readonly gate: SaleGate,
    private readonly winners: PurchasesRepository,
    private readonly settlement: PurchaseSettlement,
  ) {}

  onModuleInit(): void {
    const { gate, winners, settlement } = this;
    this.kinds.register({ name: SALE, rules: join(__dirname, 'purchase.lua'), gate, winners, settlement });
  }
}
