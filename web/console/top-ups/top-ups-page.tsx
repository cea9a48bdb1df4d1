import type { paths, Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { optional } from '../forms/fields';
import { Filters, type Search } from '../forms/filters';
import { is } from '../forms/kinds';
import { moneyOrDash } from '../orders/order-list';
import { Badge, Card, Heading } from '../parts/layout';
import { Exact, IdLink, UserLink } from '../parts/links';
import { type Column, List, pageOfOne } from '../parts/table';
import { PayoutList } from '../payouts/payout-list';

type TopUp = Schemas['TopUpView'];
type Query = NonNullable<paths['/v1/admin/top-ups']['get']['parameters']['query']>;

function refund({ id, userId, amount, status, refundedAmount, disputeStatus }: TopUp) {
  if (status !== 'paid' || refundedAmount >= amount || (disputeStatus ?? 'won') !== 'won') return null;
  return (
    <Action
      needs="POST top-ups/{id}/refunds"
      label={t('Refund')}
      title={t('Refund the top-up of {userId}', { userId: spellOut(userId) })}
      note={t('The money leaves the wallet at once, and goes back the way that it came.')}
      fields={{
        amount: optional(is.money, { label: t('Amount'), hint: t('All that is unspent, if left empty') }),
      }}
      submit={(body, key) => api.post('/v1/admin/top-ups/{id}/refunds', { id, body, key })}
    />
  );
}

const through = ({ provider, reference }: TopUp) => (
  <>
    <div>{provider}</div>
    <Exact text={reference} />
  </>
);

const statusOf = ({ status, disputeStatus, heldAmount }: TopUp) => (
  <>
    <Badge status={disputeStatus ? `dispute_${disputeStatus}` : status} />
    {heldAmount > 0 && (
      <div class="muted">{t('Holds {amount} of the wallet', { amount: money(heldAmount) })}</div>
    )}
  </>
);

const COLUMNS: Column<TopUp>[] = [
  [word('top-up'), ({ id }) => <IdLink page="topups" id={id} short />],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [word('refunded'), ({ refundedAmount }) => moneyOrDash(refundedAmount), 'number'],
  [t('Through'), through, 'text'],
  [t('Status'), statusOf],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', refund, 'actions'],
];

export function TopUpList({ query, limit }: { query: Query; limit?: number }) {
  return (
    <List
      load={(page) => api.get('/v1/admin/top-ups', { query: { ...query, ...page } })}
      limit={limit}
      columns={COLUMNS}
    />
  );
}

export function TopUpsPage({ search: { userId, reference } }: { search: Search }) {
  const fields = {
    userId: optional(is.userId, { label: t('User id'), value: userId }),
    reference: optional(is.exact(255), { label: t('Payment reference'), value: reference }),
  };
  return (
    <>
      <Heading
        title={word('top-ups')}
        note={t('Money that users have paid into their wallets. It leaves only the way that it came.')}
      />
      <Card>
        <Filters page="topups" fields={fields} />
        <TopUpList query={{ userId, reference }} />
      </Card>
    </>
  );
}

export function TopUpPage({ id }: { id: string }) {
  return (
    <>
      <Heading title={word('top-up')} note={<code>{id}</code>} />
      <Card>
        <List load={() => pageOfOne(api.get('/v1/admin/top-ups/{id}', { id }))} columns={COLUMNS} />
      </Card>
      <Card title={t('Refunds')}>
        <PayoutList query={{ topUpId: id }} empty={t('No refund was found.')} />
      </Card>
    </>
  );
}
