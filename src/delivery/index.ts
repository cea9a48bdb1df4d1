export { DELIVERY } from './delivery.module';
