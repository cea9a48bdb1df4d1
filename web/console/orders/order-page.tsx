import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { orderStatusOf } from '../../common/names';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { spellOut } from '../../common/unseen';
import { addressOf } from '../address';
import { DeliveryCard } from '../delivery/order-delivery';
import { Badge, Card, Facts, Heading } from '../parts/layout';
import { Exact, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { RefundList } from '../refunds/refund-list';
import { may } from '../rights';
import { cancellationText } from './cancellation';
import { OrderActions } from './order-actions';
import { providerName } from './order-list';

const disputeOf = ({ dispute }: Pick<Schemas['PaymentView'], 'dispute'>) =>
  dispute && (
    <div>
      <Badge status={`dispute_${dispute.status}`} /> {money(dispute.amount)}
    </div>
  );

const PAYMENT_COLUMNS: Column<Schemas['PaymentView']>[] = [
  [t('Through'), ({ provider }) => providerName(provider), 'text'],
  [t('Payment reference'), ({ reference }) => <Exact text={reference} />, 'text'],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [
    t('Outcome'),
    (payment) => (
      <>
        <Badge status={payment.outcome} />
        {disputeOf(payment)}
      </>
    ),
  ],
  [t('Time'), ({ paidAt }) => time(paidAt), 'muted'],
];

const CHECKOUT_COLUMNS: Column<Schemas['CheckoutView']>[] = [
  [t('Through'), ({ provider, channel }) => `${provider} · ${channel}`],
  [t('Number at the provider'), ({ id }) => <code>{id}</code>],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Status'), ({ status }) => <Badge status={status} />],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
];

export function OrderPage({ id }: { id: string }) {
  const { data: order, problem } = useResource(() => api.get('/v1/admin/orders/{id}', { id }), 2_000);
  const checkouts = useResource(() => api.get('/v1/admin/orders/{id}/checkouts', { id }), 2_000).data?.items;
  if (!order) return <Unread problem={problem} />;
  const metadata = Object.entries(order.metadata ?? {}).map(([name, value]) => (
    <div>{`${name}: ${value}`}</div>
  ));
  return (
    <>
      <Heading title={t('Order')} status={orderStatusOf(order)} note={<code>{id}</code>}>
        <OrderActions order={order} />
      </Heading>
      <Card>
        <Facts
          facts={[
            [t('User'), <UserLink userId={order.userId} />],
            ['SKU', <a href={`#/sales/${order.saleId}`}>{spellOut(order.sku)}</a>],
            [t('Units'), `${count(order.quantity)} × ${money(order.unitPrice)}`],
            [t('Delivery fee'), order.delivery?.fee && money(order.delivery.fee)],
            [t('Adjustment'), order.adjustment !== 0 && money(order.adjustment)],
            [t('Total'), money(order.total)],
            [t('Dispute'), disputeOf(order)],
            [t('Time'), time(order.createdAt)],
            [t('Pay by'), time(order.payBy)],
            [word('cancelled'), order.cancellation && cancellationText(order.cancellation)],
            [t('Units back on sale'), order.restockedQuantity > 0 && count(order.restockedQuantity)],
            [t('Details'), metadata.length > 0 && metadata],
            [
              t('Action log'),
              may('GET actions') && (
                <a href={addressOf('actions', { target: id })}>{t('What operators did')}</a>
              ),
            ],
          ]}
        />
      </Card>
      {order.delivery && <DeliveryCard order={order} delivery={order.delivery} />}
      <Card title={t('Payments')}>
        <List
          load={(page) => api.get('/v1/admin/payments', { query: { orderId: id, ...page } })}
          columns={PAYMENT_COLUMNS}
          empty={
            checkouts?.every(({ awaitsProvider, status }) => !awaitsProvider && status !== 'paid')
              ? t('Nothing was paid.')
              : t('No payment is known yet.')
          }
        />
      </Card>
      <Card title={t('Checkouts')}>
        <List load={() => api.get('/v1/admin/orders/{id}/checkouts', { id })} columns={CHECKOUT_COLUMNS} />
      </Card>
      <Card title={t('Refunds')}>
        <RefundList query={{ orderId: id }} />
      </Card>
    </>
  );
}
