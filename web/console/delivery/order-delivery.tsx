import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { Badge, Card, Facts } from '../parts/layout';

type Order = Schemas['OrderView'];
type Address = Schemas['AddressView'];
type Props = { order: Order; delivery: Schemas['DeliveryView'] };

function linesOf({ name, phone, line1, line2, city, region, postalCode, country }: Address): string[] {
  const place = [city, region, postalCode, country].filter(Boolean).join(' ');
  return [name, phone, line1, line2 ?? [], place].flat();
}

export const deliveryText = ({ title, address }: Schemas['DeliveryView']) =>
  [title, address && linesOf(address).join(', ')].filter(Boolean).join(': ');

export function DeliveryCard({ order, delivery }: Props) {
  const { status, option, title, address } = delivery;
  const isOpen = order.status === 'awaiting_payment' && !hasPassed(order.payBy);
  return (
    <Card
      title={t('Delivery')}
      aside={
        option !== null && (isOpen || order.paidAt) && <ChangeAddress order={order} delivery={delivery} />
      }
    >
      <Facts
        facts={[
          [t('Status'), <Badge status={status === 'needed' ? 'not_chosen' : status} />],
          [t('Delivery option'), option !== null && `${title} (${spellOut(option)})`],
          [t('Address'), address && linesOf(address).map((line) => <div>{line}</div>)],
        ]}
      />
    </Card>
  );
}

/** It approves the delivery that the dialog shows, and no newer one. */
export function ApproveDelivery({ order, delivery }: Props) {
  const hint = t('Tax, or a discount with a minus sign');
  return (
    <Action
      needs="PATCH orders/{id}"
      label={t('Approve')}
      tone="primary"
      title={t('Approve the delivery to {userId}?', { userId: spellOut(order.userId) })}
      note={deliveryText(delivery)}
      fields={{
        adjustment: required(is.signedMoney, { label: t('Adjustment'), value: order.adjustment, hint }),
      }}
      submit={({ adjustment }) => {
        const body = { approved: true, deliveryVersion: delivery.version, adjustment };
        return api.patch('/v1/admin/orders/{id}', { id: order.id, body });
      }}
    />
  );
}

function ChangeAddress({ order, delivery: { address, status } }: Props) {
  const fields = {
    name: required(is.text(100), { label: t('Recipient'), value: address?.name }),
    phone: required(is.text(40), { label: t('Phone'), value: address?.phone }),
    line1: required(is.text(200), { label: t('Address'), value: address?.line1, wide: true }),
    line2: optional(is.text(200), { label: t('Second line'), value: address?.line2, wide: true }),
    city: required(is.text(100), { label: t('City'), value: address?.city }),
    region: optional(is.text(100), { label: t('Province or state'), value: address?.region }),
    postalCode: optional(is.text(20), { label: t('Postal code'), value: address?.postalCode }),
    country: required(is.text(100), { label: t('Country code'), value: address?.country }),
  };
  const unpaidNote = status === 'chosen' ? undefined : t('A new address needs a new approval.');
  return (
    <Action
      needs="PUT orders/{id}/delivery"
      label={t('Change the address')}
      title={t('Change the address of {userId}', { userId: spellOut(order.userId) })}
      note={order.paidAt ? t('No money moves. Your shop is told by an event.') : unpaidNote}
      confirm={t('Save')}
      fields={fields}
      names={Object.fromEntries(Object.keys(fields).map((name) => [`address.${name}`, name]))}
      submit={(address) => api.put('/v1/admin/orders/{id}/delivery', { id: order.id, body: { address } })}
    />
  );
}
