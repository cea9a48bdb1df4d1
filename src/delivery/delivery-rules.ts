import type { Amender, Amendment } from '../checkouts';
import {
  type AddressView,
  deliveryView,
  type DeliveryView,
  type Order,
  totalOf,
  wasPaid,
  whyNotOpen,
} from '../orders';
import { invalid, isAlias, MAX_MONEY, Refusal, refuse, type Result, toJsonText } from '../platform';
import { type DeliveryOptionView, deliveryTermsOf, type Sale } from '../seckill';
import type { AddressDto, ChooseDeliveryDto, CorrectDeliveryDto } from './delivery.dto';

/** Each change may cost an event, and the host an approval. It is far above what a shopper does. */
const MAX_CHANGES = 50;

const NO_DELIVERY = refuse('invalid_state', 'The order has no delivery.');
const WAIVED = refuse(
  'invalid_state',
  'The fee was waived, so only the shop can change to a cheaper option.',
);
const UNCHANGED: Amendment = { terms: {} };

interface Choice {
  option: string | null;
  address: AddressView | null;
}

/** The buyer's choice. */
export function choosing({ option, address }: ChooseDeliveryDto): Amender {
  return (order, sale, now) => {
    const delivery = whyNotOpen(order, now) ?? deliveryView(order) ?? NO_DELIVERY;
    if (delivery instanceof Refusal) return delivery;
    const choice = { option, address: address ? addressOf(address) : null };
    if (isSame(choice, delivery)) return UNCHANGED;
    if (delivery.version >= MAX_CHANGES)
      return refuse('too_many_attempts', `A delivery can be changed ${MAX_CHANGES} times.`);
    const chosen = choose(order, sale, choice, delivery.version + 1);
    return chosen instanceof Refusal || !cashesInWaiver(order, chosen) ? chosen : WAIVED;
  };
}

/** An operator's change. Until the order is paid it counts as the buyer's, and afterwards it changes no amount. */
export function correcting({ option, address }: CorrectDeliveryDto): Amender {
  let isForPaid = true;
  return (order, sale, now) => {
    // Closing its checkout may find the order paid, which must not turn a choice into a correction that needs no approval.
    isForPaid &&= wasPaid(order);
    const delivery = (isForPaid ? undefined : whyNotOpen(order, now)) ?? deliveryView(order) ?? NO_DELIVERY;
    if (delivery instanceof Refusal) return delivery;
    const choice = {
      option: option ?? delivery.option,
      address: address ? addressOf(address) : delivery.address,
    };
    if (isSame(choice, delivery)) return UNCHANGED;
    return isForPaid ? correct(order, delivery, choice) : choose(order, sale, choice, delivery.version + 1);
  };
}

function choose(
  order: Order,
  sale: Sale,
  { option: code, address }: Choice,
  version: number,
): Result<Amendment> {
  const { options = [], needsApproval = false } = deliveryTermsOf(sale) ?? {};
  const option = options.find((each) => each.code === code);
  const choices = options.map((each) => each.code).join(', ');
  if (!option) return invalid('option', 'not_a_choice', `must be one of ${choices}`, { choices });
  // Mending a street's name must not take up a fee that has changed since.
  const before = deliveryView(order);
  const isKept = before?.option === code && before.address?.country === address?.country;
  const { title, fee } = isKept ? before : option;
  const refusal = flawInAddress(address, option) ?? flawInTotal({ ...order, deliveryFee: fee });
  if (refusal) return refusal;
  return {
    terms: {
      deliveryStatus: needsApproval ? 'awaiting_approval' : 'chosen',
      deliveryOption: option.code,
      deliveryTitle: title,
      deliveryFee: fee,
      deliveryVersion: version,
      address: toJsonText(address),
    },
    event: needsApproval ? 'order.awaiting_approval' : undefined,
  };
}

/** A discount that covers the fee would become one on the goods, and without an approval the host would not hear of it. */
function cashesInWaiver({ adjustment, deliveryFee = 0 }: Order, { terms }: Amendment): boolean {
  return (
    terms.deliveryStatus === 'chosen' && -adjustment >= deliveryFee && (terms.deliveryFee ?? 0) < deliveryFee
  );
}

function correct(order: Order, delivery: DeliveryView, { option, address }: Choice): Result<Amendment> {
  if (option !== delivery.option)
    return refuse('invalid_state', 'The order is paid, so only its address can change.');
  if (isAlias(order.userId))
    return refuse('invalid_state', 'The buyer was erased, so no address can be kept.');
  const terms = { address: toJsonText(address), deliveryVersion: delivery.version + 1 };
  return { terms, event: 'order.address_corrected' };
}

function flawInAddress(address: AddressView | null, option: DeliveryOptionView): Refusal | undefined {
  if (!address)
    return option.needsAddress ? invalid('address', 'required', 'is needed for this option') : undefined;
  if (!option.countries || option.countries.includes(address.country)) return undefined;
  const countries = option.countries.join(', ');
  return invalid('address.country', 'not_delivered_there', `must be one of ${countries}`, { countries });
}

/** The host may have given a discount that counted on another option's fee. */
function flawInTotal(order: Order): Refusal | undefined {
  const total = totalOf(order);
  if (total >= 0 && total <= MAX_MONEY) return undefined;
  return refuse(
    'invalid_state',
    `With this option the total would be ${total < 0 ? 'below 0' : `above ${MAX_MONEY}`}.`,
  );
}

/** A repeat must not undo an approval, or take up a fee that has changed since. */
function isSame(a: Choice, b: Choice): boolean {
  return a.option === b.option && toJsonText(a.address) === toJsonText(b.address);
}

function addressOf({
  name,
  phone,
  line1,
  line2,
  city,
  region,
  postalCode,
  country,
}: AddressDto): AddressView {
  return {
    name,
    phone,
    line1,
    line2: line2 || null,
    city,
    region: region || null,
    postalCode: postalCode || null,
    country,
  };
}
