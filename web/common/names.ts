import type { Schemas } from 'qiang/client';
import { t } from './language';
import { trimBlanks } from './unseen';

/** The API takes a title of spaces, whose link could not be clicked. */
export const titleOf = ({ title }: { title: string }) => (trimBlanks(title) ? title : t('Untitled'));

export const greetingOf = ({ greeting }: Schemas['PacketView']) =>
  greeting && trimBlanks(greeting) ? greeting : t('Red packet');

/** The API says `refunded` as soon as the refund is made, which may be long before the money is back. */
export function orderStatusOf({ status, owedAmount, delivery }: Schemas['OrderView']) {
  if (status === 'awaiting_payment' && delivery?.status === 'awaiting_approval') return delivery.status;
  return status === 'refunded' && owedAmount > 0 ? 'refund_owed' : status;
}
