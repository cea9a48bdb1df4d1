import { t } from '../../common/language';
import { choice, optional } from '../forms/fields';
import { Filters, saleFields, type Search } from '../forms/filters';
import { is } from '../forms/kinds';
import { Card, Heading } from '../parts/layout';
import { List, pageOfOne } from '../parts/table';
import { listedOrder, ORDER_COLUMNS, OrderList } from './order-list';

const STATUSES = [
  'awaiting_payment',
  'awaiting_approval',
  'paid',
  'refunded',
  'cancelled',
  'expired',
] as const;

export function OrdersPage({ search }: { search: Search }) {
  const { orderId, userId, saleId, promotionId } = search;
  const status = STATUSES.find((each) => each === search.status);
  const wanted =
    status === 'awaiting_approval'
      ? { status: 'awaiting_payment' as const, deliveryStatus: status }
      : { status };
  const fields = {
    orderId: optional(is.id, { label: t('Order id'), value: orderId }),
    userId: optional(is.userId, { label: t('User id'), value: userId }),
    ...saleFields(search),
    status: choice(['', ...STATUSES], { label: t('Status'), value: status }),
  };
  return (
    <>
      <Heading title={t('Orders')} />
      <Card>
        <Filters page="orders" fields={fields} />
        {orderId ? (
          <List
            load={() => pageOfOne(listedOrder(orderId))}
            columns={ORDER_COLUMNS}
            empty={t('No order was found.')}
          />
        ) : (
          <OrderList query={{ userId, saleId, promotionId, ...wanted }} />
        )}
      </Card>
    </>
  );
}
