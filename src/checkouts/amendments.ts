import type { EventType } from '../events';
import { incomplete, type Order, type OrderTerms, totalOf, whyNotOpen } from '../orders';
import { invalid, MAX_MONEY, Refusal, refuse, type Result, toJsonText } from '../platform';
import type { Sale } from '../seckill';
import type { AdjustOrderDto } from './checkouts.dto';

export interface Amendment {
  terms: OrderTerms;
  event?: EventType;
}

/** Decides a change under the order's lock. It is asked again if a checkout had to be closed first. */
export type Amender = (order: Order, sale: Sale, now: Date) => Result<Amendment>;

/** The host's change: a tax or a discount, metadata, and its approval of the delivery. */
export function adjusting(dto: AdjustOrderDto): Amender {
  return (order, _sale, now) => {
    const adjustment = dto.adjustment ?? order.adjustment;
    const deliveryStatus = whyNotOpen(order, now) ?? approvalOf(order, dto);
    if (deliveryStatus instanceof Refusal) return deliveryStatus;
    const metadata = dto.metadata === undefined ? order.metadata : toJsonText(dto.metadata);
    return flawInAdjustment(order, adjustment) ?? { terms: { adjustment, metadata, deliveryStatus } };
  };
}

function approvalOf(
  order: Order,
  { approved, deliveryVersion }: AdjustOrderDto,
): Result<Order['deliveryStatus']> {
  const { deliveryStatus: status } = order;
  if (deliveryVersion !== undefined && deliveryVersion !== order.deliveryVersion)
    return refuse('delivery_changed', `It is at version ${order.deliveryVersion}.`);
  if (approved === undefined) return status;
  if (status === 'needed') return incomplete(order);
  if (status === 'awaiting_approval' || status === 'approved')
    return approved ? 'approved' : 'awaiting_approval';
  return approved ? status : refuse('invalid_state', 'The order needs no approval. Cancel it instead.');
}

function flawInAdjustment(order: Order, adjustment: number): Refusal | undefined {
  const unadjusted = totalOf(order) - order.adjustment;
  const [minimum, maximum] = [0 - unadjusted, MAX_MONEY - unadjusted];
  if (adjustment >= minimum && adjustment <= maximum) return undefined;
  return invalid('adjustment', 'amount_out_of_range', `must keep the total from 0 to ${MAX_MONEY}`, {
    minimum,
    maximum,
  });
}
