import type { Gauges } from '../platform';
import { DeliveryRepository } from './delivery.repository';

export const DELIVERY_GAUGES: Gauges<DeliveryRepository> = {
  help: {
    orders_awaiting_approval:
      "Orders whose delivery awaits the host's approval, among the 1,000 unpaid ones that fall due first.",
  },
  from: DeliveryRepository,
  read: (delivery, database) =>
    database.session(async (sql) => ({
      orders_awaiting_approval: await delivery.countAwaitingApproval(sql),
    })),
};
