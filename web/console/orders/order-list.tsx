import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { orderStatusOf } from '../../common/names';
import { spellOut } from '../../common/unseen';
import { Badge } from '../parts/layout';
import { IdLink, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { type Order, OrderActions } from './order-actions';

export const moneyOrDash = (amount: number) => (amount ? money(amount) : '–');

/** A provider that the host reports has whatever name the host gave it. */
export const providerName = (provider = 'wallet') =>
  provider === 'wallet' ? word(provider) : spellOut(provider);

/** A late, duplicate or wrong payment goes back too, though it never paid the order. */
const dueBack = ({ refundedAmount, unapplied }: Order) => refundedAmount + (unapplied?.received ?? 0);
const owed = ({ owedAmount, unapplied }: Order) => owedAmount + (unapplied?.owed ?? 0);

export const ORDER_COLUMNS: Column<Order>[] = [
  [t('Order'), ({ id }) => <IdLink page="orders" id={id} short />],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  ['SKU', ({ saleId, sku }) => <a href={`#/sales/${saleId}`}>{spellOut(sku)}</a>, 'text'],
  [t('Units'), ({ quantity }) => count(quantity), 'number'],
  [t('Total'), ({ total }) => money(total), 'number'],
  [t('Paid through'), ({ payment }) => (payment ? providerName(payment.provider) : '–')],
  [t('Paid back'), (order) => moneyOrDash(dueBack(order) - owed(order)), 'number'],
  [t('Owed'), (order) => moneyOrDash(owed(order)), 'number'],
  [t('Status'), (order) => <Badge status={orderStatusOf(order)} />],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', (order) => <OrderActions order={order} />, 'actions'],
];

/** Only the list says what is owed of a payment that was not applied. */
export async function listedOrder(id: string): Promise<Order> {
  const order = await api.get('/v1/admin/orders/{id}', { id });
  const query = { userId: order.userId, saleId: order.saleId, limit: 500 };
  const { items } = await api.get('/v1/admin/orders', { query });
  return items.find((each) => each.id === id) ?? order;
}

export function OrderList(props: {
  query: {
    saleId?: string;
    promotionId?: string;
    userId?: string;
    status?: Order['status'];
    deliveryStatus?: 'awaiting_approval';
  };
  limit?: number;
}) {
  return (
    <List
      load={(page) => api.get('/v1/admin/orders', { query: { ...props.query, ...page } })}
      limit={props.limit}
      columns={ORDER_COLUMNS}
      empty={t('No order was found.')}
    />
  );
}
