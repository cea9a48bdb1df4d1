import { fromJsonText } from '../platform';
import type { DeliveryStatus, Order } from './order.entities';

export class AddressView {
  name!: string;
  phone!: string;
  line1!: string;
  line2!: string | null;
  city!: string;
  region!: string | null;
  postalCode!: string | null;
  country!: string;
}

export class DeliveryView {
  /** The order can be paid once this is `chosen`, which needs no approval, or `approved`. */
  status!: DeliveryStatus;
  /** The option's code. It keeps the title and the fee that it had when it was chosen. */
  option!: string | null;
  title!: string | null;
  /** It is part of the order's `total`. */
  fee!: number;
  address!: AddressView | null;
  /** Counts the changes of the option and the address. */
  version!: number;
}

export type DeliveryColumns = Partial<Pick<Order, Extract<keyof Order, `delivery${string}`> | 'address'>>;

export function deliveryView(order: DeliveryColumns): DeliveryView | null {
  if (!order.deliveryStatus) return null;
  return {
    status: order.deliveryStatus,
    option: order.deliveryOption ?? null,
    title: order.deliveryTitle ?? null,
    fee: order.deliveryFee ?? 0,
    address: fromJsonText<AddressView>(order.address ?? null),
    version: order.deliveryVersion ?? 0,
  };
}
