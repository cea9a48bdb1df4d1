import { Module, type OnModuleInit } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { join } from 'node:path';
import { AccessModule } from '../access';
import { EventsModule } from '../events';
import { GateModule, RushKinds } from '../gate';
import type { Feature } from '../platform';
import { ProvidersModule } from '../providers';
import { ReportsModule } from '../reports';
import { RoomsModule } from '../rooms';
import { SALE, SaleGate, SeckillModule } from '../seckill';
import { BlockingController } from './blocking.controller';
import { BlockingService } from './blocking.service';
import { CancellationsService } from './cancellations.service';
import { CheckoutLooksService } from './checkout-looks.service';
import { Order, Payment, Restock } from './order.entities';
import { OrderExpiryCron } from './order-expiry.cron';
import { OrderStepsService } from './order-steps.service';
import { SALE_AUDIT } from './orders.audit';
import { AdminOrdersController, OrdersController } from './orders.controller';
import { OrdersRepository } from './orders.repository';
import { OrdersService } from './orders.service';
import { ORDER_TABLES } from './orders.tables';
import { PaymentsRepository } from './payments.repository';
import { PurchaseLookupsService } from './purchase-lookups.service';
import { PurchaseRepeatsService } from './purchase-repeats.service';
import { PurchaseSettlement } from './purchase-settlement';
import { PurchasesController } from './purchases.controller';
import { PurchasesRepository } from './purchases.repository';
import { PurchasesService } from './purchases.service';
import { ReportsController } from './reports/reports.controller';
import { SalesReport } from './reports/sales.report';
import { SumsRepository } from './reports/sums.repository';
import { RestocksService } from './restocks.service';

@Module({
  imports: [
    TypeOrmModule.forFeature([Order, Payment, Restock]),
    AccessModule,
    SeckillModule,
    GateModule,
    EventsModule,
    ProvidersModule,
    ReportsModule,
    RoomsModule,
  ],
  controllers: [
    PurchasesController,
    OrdersController,
    AdminOrdersController,
    BlockingController,
    ReportsController,
  ],
  providers: [
    BlockingService,
    CancellationsService,
    CheckoutLooksService,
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
    SalesReport,
    SumsRepository,
  ],
  exports: [
    CancellationsService,
    CheckoutLooksService,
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

export const ORDERS: Feature = { module: OrdersModule, tables: ORDER_TABLES, audits: [SALE_AUDIT] };
