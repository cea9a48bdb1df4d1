import { useState } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { useAction } from '../core/action';
import { msUntil, useMoments } from '../core/clock';
import { useShop } from '../core/shop';
import { Button, GiveUp } from '../parts/button';
import { Countdown } from '../parts/countdown';
import { Notice, Outcome, Status } from '../parts/notice';
import { DeliveryForm } from './delivery-form';
import { Paying } from './paying';
import { type Order, Receipt } from './receipt';

/** An order that awaits payment: its deadline, its delivery, the ways to pay, and Cancel. */
export function OpenOrder({
  order,
  sale,
}: {
  order: Order;
  sale: Pick<Schemas['SaleView'], 'title' | 'delivery'>;
}) {
  const { text } = useShop();
  const action = useAction();
  const [changedFrom, setChangedFrom] = useState<number>();
  const { id, payBy, delivery } = order;
  useMoments(payBy);
  if (msUntil(payBy) <= 0) return <Notice isWaiting>{text('timeIsUp')}</Notice>;

  const isChoosing = delivery !== null && (delivery.status === 'needed' || delivery.version === changedFrom);
  return (
    <>
      <div class="panel" part="order">
        <Status icon="bag" title={text('reserved')}>
          <Countdown label={text('payWithin')} until={payBy} />
        </Status>
        {!isChoosing && <Receipt order={order} title={sale.title} />}
        {!isChoosing && delivery && (
          <Button kind="link" onPress={!action.busy && (() => setChangedFrom(delivery.version))}>
            {text('changeDelivery')}
          </Button>
        )}
      </div>
      {isChoosing ? (
        <DeliveryForm
          order={order}
          options={sale.delivery?.options ?? []}
          action={action}
          onDone={() => setChangedFrom(undefined)}
        />
      ) : delivery?.status === 'awaiting_approval' ? (
        <Notice isWaiting>{text('awaitingApproval')}</Notice>
      ) : (
        <Paying order={order} action={action} />
      )}
      {!action.problem?.errors.some(({ field }) => field.startsWith('address.')) && (
        <Outcome action={action} />
      )}
      <GiveUp
        action={action}
        work={(client) => client.post('/v1/orders/{id}/cancel', { id })}
        texts={['cancel', 'cancelQuestion', 'keepOrder']}
      />
    </>
  );
}
