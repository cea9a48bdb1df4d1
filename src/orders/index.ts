export { CancellationsService } from './cancellations.service';
export { CheckoutLooksService } from './checkout-looks.service';
export { AddressView, type DeliveryColumns, DeliveryView, deliveryView } from './delivery.view';
export { LockedOrders } from './locked-orders';
export { eventsOfNew, newOrder } from './new-order';
export { ORDERS_PER_BATCH, type OrderStep, OrderStepsService, saleOfStep } from './order-steps.service';
export {
  incomplete,
  isIncomplete,
  moreThanHeld,
  Order,
  type OrderTerms,
  Payment,
  type PaymentOutcome,
  TOTAL,
  totalOf,
  WALLET,
  wasPaid,
  whyNotOpen,
  whyNotPayable,
  whyNotRefundable,
} from './order.entities';
export { AUDITED_PAYMENTS, HELD_UNITS, IS_LIVE, withOrder } from './orders.audit';
export { OF_OWN_ORDERS } from './orders.tables';
export { CloseSaleDto, SaleFilter } from './orders.dto';
export { ORDERS, OrdersModule } from './orders.module';
export { IS_OWED_FOR_ORDER, type OrderRef, OrdersRepository, ofOrders } from './orders.repository';
export { OrderView, PaymentView, paymentView, cancellationView, CancellationView } from './orders.view';
export { type PaymentsById, PaymentsRepository } from './payments.repository';
export { type PurchaseRequest, weightWith } from './purchase-entry';
export { isEligible, SHUT } from './purchase-rules';
export { PurchasesRepository } from './purchases.repository';
