import type { paths, Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { spellOut } from '../../common/unseen';
import { Action } from '../forms/action';
import { Badge } from '../parts/layout';
import { Exact, IdLink, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';

type Payout = Schemas['PayoutView'];
type Query = NonNullable<paths['/v1/admin/payouts']['get']['parameters']['query']>;

/** Any other reason is a provider's code. */
const REASONS: Partial<Record<string, string>> = {
  blocked: t('Held, because the user is blocked'),
  disputed: t('Held, because the wallet cannot cover a dispute'),
  payouts_off: t('Held, because payouts are off'),
  rejected: t('Rejected by an operator'),
};

function Decide({ payout: { id, userId, amount, status, reason } }: { payout: Payout }) {
  if ((status !== 'in_review' && status !== 'pending') || reason === 'rejected') return null;
  const title = t('The payout of {amount} to {userId}', { amount: money(amount), userId: spellOut(userId) });
  return (
    <>
      <Action
        needs="POST payouts/{id}/approve"
        label={status === 'in_review' ? t('Approve') : t('Try again')}
        title={title}
        note={t('Qiang sends it now, unless the user is blocked. Money that has gone cannot be called back.')}
        submit={() => api.post('/v1/admin/payouts/{id}/approve', { id })}
      />
      <Action
        needs="POST payouts/{id}/reject"
        label={t('Reject')}
        tone="danger"
        title={title}
        note={t(
          'The money returns to the wallet. If the provider may have been asked, Qiang first waits for its word.',
        )}
        submit={() => api.post('/v1/admin/payouts/{id}/reject', { id })}
      />
    </>
  );
}

const through = ({ provider, reference, topUpId }: Payout) => (
  <>
    <div>
      {provider} {topUpId && <a href={`#/topups/${topUpId}`}>{t('Refund of a top-up')}</a>}
    </div>
    <Exact text={reference} />
  </>
);

const statusOf = ({ status, reason }: Payout) => (
  <>
    <Badge status={status} />
    {reason && <div class="muted">{REASONS[reason] ?? reason}</div>}
  </>
);

export const PAYOUT_COLUMNS: Column<Payout>[] = [
  [word('payout'), ({ id }) => <IdLink page="payouts" id={id} short />],
  [t('User'), ({ userId }) => <UserLink userId={userId} />, 'text'],
  [t('Amount'), ({ amount }) => money(amount), 'number'],
  [t('Through'), through, 'text'],
  [t('Status'), statusOf],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  ['', (payout) => <Decide payout={payout} />, 'actions'],
];

export function PayoutList({ query, empty }: { query: Query; empty?: string }) {
  return (
    <List
      load={(page) => api.get('/v1/admin/payouts', { query: { ...query, ...page } })}
      limit={10}
      columns={PAYOUT_COLUMNS}
      empty={empty}
    />
  );
}
