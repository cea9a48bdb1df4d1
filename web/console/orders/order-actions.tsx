import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { MISTAKES } from '../../common/explain';
import { money } from '../../common/format';
import { t } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { ApproveDelivery } from '../delivery/order-delivery';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';

export type Order = Schemas['OrderView'];

const heldBy = ({ quantity, restockedQuantity }: Order) => quantity - restockedQuantity;
const namesOf = ({ userId, sku }: Order) => ({ userId: spellOut(userId), sku: spellOut(sku) });

export function OrderActions({ order }: { order: Order }) {
  const { delivery } = order;
  const isOpen = order.status === 'awaiting_payment' && !hasPassed(order.payBy);
  return (
    <>
      {isOpen &&
        (delivery?.status === 'awaiting_approval' ? (
          <ApproveDelivery order={order} delivery={delivery} />
        ) : (
          <AdjustOrder order={order} />
        ))}
      {order.status === 'awaiting_payment' && <CancelOrder order={order} />}
      {order.status === 'paid' && order.payment && (order.dispute?.status ?? 'won') === 'won' && (
        <RefundOrder order={order} />
      )}
      {order.paidAt && heldBy(order) > 0 && <RestockOrder order={order} />}
    </>
  );
}

function RefundOrder({ order }: { order: Order }) {
  const left = order.total - order.refundedAmount;
  return (
    <Action
      needs="POST orders/{id}/refunds"
      label={t('Refund')}
      title={t('Refund {userId} for {sku}?', namesOf(order))}
      note={t('The money goes back the way it came. This cannot be undone.')}
      fields={{
        amount: required(is.money, { label: t('Amount'), value: left }),
        restockQuantity: optional(is.integer(0, heldBy(order)), { label: t('Units back on sale'), value: 0 }),
        note: optional(is.text(500), { label: t('Note'), wide: true }),
      }}
      check={({ amount = 0 }) => ({ amount: amount > left && MISTAKES.more_than_left({ maximum: left }) })}
      doubts={({ amount, restockQuantity = 0 }) => [
        amount === left &&
          restockQuantity > 0 &&
          restockQuantity < heldBy(order) &&
          t('This refunds all that is left, though only some of the units come back.'),
      ]}
      submit={(body, key) => api.post('/v1/admin/orders/{id}/refunds', { id: order.id, body, key })}
    />
  );
}

function AdjustOrder({ order }: { order: Order }) {
  const hint = t('Tax, or a discount with a minus sign');
  return (
    <Action
      needs="PATCH orders/{id}"
      label={t('Adjust')}
      title={t('Adjust the total of {userId} for {sku}', namesOf(order))}
      note={t('The units cost {amount}. An open checkout is closed first.', {
        amount: money(order.quantity * order.unitPrice),
      })}
      confirm={t('Save')}
      fields={{
        adjustment: required(is.signedMoney, { label: t('Adjustment'), value: order.adjustment, hint }),
      }}
      submit={(body) => api.patch('/v1/admin/orders/{id}', { id: order.id, body })}
    />
  );
}

function CancelOrder({ order }: { order: Order }) {
  return (
    <Action
      needs="POST orders/{id}/cancel"
      label={t('Cancel order')}
      title={t('Cancel the order of {userId} for {sku}?', namesOf(order))}
      note={t('Its units go back on sale. This cannot be undone.')}
      submit={() => api.post('/v1/admin/orders/{id}/cancel', { id: order.id })}
    />
  );
}

function RestockOrder({ order }: { order: Order }) {
  return (
    <Action
      needs="POST orders/{id}/restocks"
      label={t('Restock')}
      title={t('Put the {sku} of {userId} back on sale?', namesOf(order))}
      note={t('No money moves. This cannot be undone.')}
      fields={{
        quantity: required(is.integer(1, heldBy(order)), { label: t('Units'), value: heldBy(order) }),
      }}
      submit={(body, key) => api.post('/v1/admin/orders/{id}/restocks', { id: order.id, body, key })}
    />
  );
}
