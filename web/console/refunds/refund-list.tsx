import type { paths } from 'qiang/client';
import { api } from '../../common/api';
import { money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { providerName } from '../orders/order-list';
import { Badge } from '../parts/layout';
import { Exact, IdLink, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { carrierOf, type Refund, Settle } from './settle';

export type RefundQuery = NonNullable<paths['/v1/admin/refunds']['get']['parameters']['query']>;

export function RefundSource({
  refund: { orderId, packetId, rainId },
  short,
}: {
  refund: Refund;
  short?: boolean;
}) {
  return (
    <IdLink
      page={orderId ? 'orders' : rainId ? 'rains' : 'packets'}
      id={orderId ?? rainId ?? packetId ?? ''}
      short={short}
    />
  );
}

const through = ({ payment }: Refund) => (
  <>
    <div>{providerName(payment?.provider)}</div>
    {payment?.provider !== 'wallet' && <Exact text={payment?.reference} />}
  </>
);

const statusOf = (refund: Refund) => (
  <>
    <Badge status={refund.status} />
    {(refund.status !== 'completed' || refund.madeAtProvider) && <div class="muted">{carrierOf(refund)}</div>}
  </>
);

export const REFUND_COLUMNS: Column<Refund>[] = [
  [t('Refund'), ({ id }) => <IdLink page="refunds" id={id} short />],
  [t('For'), (refund) => <RefundSource refund={refund} short />],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Through'), through, 'text'],
  [t('Cause'), ({ cause, note }) => [word(cause), note].filter(Boolean).join(' · '), 'text'],
  [t('Status'), statusOf],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', (refund) => <Settle refund={refund} />, 'actions'],
];

export function RefundList({ query, empty }: { query: RefundQuery; empty?: string }) {
  return (
    <List
      load={(page) => api.get('/v1/admin/refunds', { query: { automatic: 'any', ...query, ...page } })}
      limit={10}
      columns={REFUND_COLUMNS}
      empty={empty ?? t('No refund was found.')}
    />
  );
}
