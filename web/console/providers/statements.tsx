import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t, word } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { Action } from '../forms/action';
import { required } from '../forms/fields';
import { is } from '../forms/kinds';
import { moneyOrDash } from '../orders/order-list';
import { Exact, IdLink } from '../parts/links';
import { type Column, Table } from '../parts/table';

const DIFFERENCE_COLUMNS: Column<Schemas['StatementDifferenceView']>[] = [
  [t('Kind'), ({ kind }) => word(kind)],
  [t('Order'), ({ orderId }) => orderId && <IdLink page="orders" id={orderId} short />],
  [t('Number at the provider'), ({ number }) => <Exact text={number} />],
  [t('Payment reference'), ({ paymentReference }) => <Exact text={paymentReference} />],
  [t('By Qiang'), ({ ours }) => moneyOrDash(ours ?? 0), 'number'],
  [t('By the provider'), ({ theirs }) => moneyOrDash(theirs ?? 0), 'number'],
];

export function CheckDay({ provider }: { provider: string }) {
  return (
    <Action
      needs="POST providers/{provider}/statements"
      label={t('Check a day')}
      title={t('Check a day of {provider}', { provider })}
      note={t('The result shows here when a worker has read the provider’s books.')}
      confirm={t('Check')}
      fields={{ day: required(is.day, { label: t('Day') }) }}
      submit={(body) => api.post('/v1/admin/providers/{provider}/statements', { provider, body })}
    />
  );
}

export function Statements({ provider }: { provider: string }) {
  const { data, problem } = useResource(
    () => api.get('/v1/admin/providers/{provider}/statements', { provider }),
    3_000,
  );
  if (!data) return <Unread problem={problem} />;
  if (data.items.length === 0) return <p class="empty">{t('No day is checked yet.')}</p>;
  return (
    <div class="lines">
      {data.items.map(({ day, lineCount, differenceCount, differences, checkedAt }) => (
        <div key={day} role="group" aria-label={day}>
          <div class="row">
            <b>{day}</b>
            <span class={`badge ${differenceCount > 0 ? 'bad' : 'good'}`}>
              {t('Differences: {count}', { count: count(differenceCount) })}
            </span>
            <span class="muted">
              {t('{lines} lines, checked at {time}', { lines: count(lineCount), time: time(checkedAt) })}
            </span>
          </div>
          {differenceCount > 0 && <Table columns={DIFFERENCE_COLUMNS} rows={differences} />}
        </div>
      ))}
    </div>
  );
}
