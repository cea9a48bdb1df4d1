export { deliveryTermsOf, deliveryText, flawInDelivery } from './delivery/delivery-terms';
export { DeliveryTermsDto, isOptionCode } from './delivery/delivery-terms.dto';
export { type DeliveryOptionView, DeliveryTermsView } from './delivery/delivery-terms.view';
export { InventoryRepository } from './inventory.repository';
export { InventoryService } from './inventory.service';
export { type Buyer, LockedStock, nameOfBuyer, type Units } from './locked-stock';
export {
  flawInEnd,
  flawInNewTime,
  hasOrders,
  moveAnnouncements,
  moveSale,
  type Obstacle,
  obstacleTo,
  obstructed,
} from './postponement';
export { PromotionSalesService } from './promotion-sales.service';
export { Quota } from './quotas/quota.entities';
export { QuotasRepository } from './quotas/quotas.repository';
export { Drand } from './raffles/drand';
export { Raffle } from './raffles/raffle.entity';
export { hasRanks, makesOffers, OFFERS_AFTER_END_MS, OFFERS_END, takesTickets } from './raffles/ticket-terms';
export { Pass } from './rooms/pass.entity';
export { editRoom, ROOM_TERMS, setRoomTerms } from './rooms/room-terms';
export { type Revision, SaleControlService } from './sale-control.service';
export { SALE, SaleGate, saleImageOf, saleSubject } from './sale-gate';
export { copyOfSale, flawInTerms, followLimit, newAudience, newSale, setPause } from './sale-rules';
export { Audience, Holding, type KeyName, PurchaseKey, Sale, type SaleStatus } from './sale.entities';
export {
  AudienceDto,
  CreateSaleDto,
  EditWaitingRoomDto,
  MAX_RELEASES,
  MAX_UNITS,
  OfferDto,
} from './sales.dto';
export { SalesRepository } from './sales.repository';
export { SalesService } from './sales.service';
export {
  AdminSaleView,
  audienceView,
  AudienceView,
  SaleView,
  saleView,
  StockView,
  termsView,
  EarlyAccessView,
} from './sales.view';
export { SECKILL, SeckillModule } from './seckill.module';
export { Stock } from './stock';
export { CACHE_CONTROL } from './storefront.controller';
export { FRESH_MS, StorefrontService } from './storefront.service';
export { UnlockedStock } from './unlocked-stock';
