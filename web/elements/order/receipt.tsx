import type { Schemas } from 'qiang/client';
import { useShop } from '../core/shop';

export type Order = Schemas['OrderView'];

/** What an order's total is made of, and where it goes. */
export function Receipt({ order, title }: { order: Order; title: string }) {
  const { text, money, locale } = useShop();
  const { quantity, unitPrice, delivery, adjustment, total, refundedAmount, owedAmount } = order;
  const line = (label: string, amount: number, kind = '') => (
    <div class={kind}>
      <dt>{label}</dt>
      <dd>{money(amount)}</dd>
    </div>
  );
  const address = delivery?.address;
  const country = address && new Intl.DisplayNames(locale, { type: 'region' }).of(address.country);
  const place = address && [
    address.line1,
    address.line2,
    address.city,
    address.region,
    address.postalCode,
    country,
  ];
  return (
    <>
      <dl class="receipt" part="receipt">
        {line(text('units', { title, count: quantity }), quantity * unitPrice)}
        {delivery?.option && line(delivery.title ?? text('deliveryFee'), delivery.fee)}
        {adjustment !== 0 && line(text(adjustment > 0 ? 'charges' : 'discount'), adjustment)}
        {delivery?.status !== 'needed' && line(text('total'), total, 'total')}
        {refundedAmount > owedAmount && line(text('refundedAmount'), refundedAmount - owedAmount)}
        {owedAmount > 0 && line(text('refundOwed'), owedAmount)}
      </dl>
      {address && (
        <p class="address" part="address">
          <b>
            {address.name} · {address.phone}
          </b>{' '}
          {place?.filter(Boolean).join(', ')}
        </p>
      )}
      {order.status !== 'awaiting_payment' && (
        <small class="number">{text('orderNumber', { id: order.id })}</small>
      )}
    </>
  );
}
