export { Order, Payment, type PaymentOutcome, totalOf, WALLET } from './order.entities';
export { OrderLifecycle } from './order-lifecycle';
export { OrdersModule } from './orders.module';
export { OrdersService } from './orders.service';
export { OrderView, PaymentView, withPayments } from './orders.view';
