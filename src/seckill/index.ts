export { Inventory } from './inventory';
export { SaleControlService } from './sale-control.service';
export { type PurchaseAsk, type PurchaseGrant, SALE, SaleGate, saleSubject } from './sale-gate';
export { MAX_UNITS } from './sales.dto';
export { SalesService } from './sales.service';
export { AdminSaleView } from './sales.view';
export { SeckillModule } from './seckill.module';
export { type PurchaseEntry, StockBook } from './stock-book';
export { StorefrontService } from './storefront.service';
