import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, money, time } from '../../common/format';
import { t, word } from '../../common/language';
import { optional } from '../forms/fields';
import { checkPeriod, Filters, periodFields, type Search } from '../forms/filters';
import { is } from '../forms/kinds';
import { Card, Heading } from '../parts/layout';
import { Exact, IdLink, UserLink } from '../parts/links';
import { type Column, List } from '../parts/table';
import { DEEDS } from './deeds';

type LoggedAction = Schemas['ActionView'];

const deedOf = ({ method, route }: LoggedAction) => DEEDS[`${method} ${route.replace('/v1/admin/', '')}`];

function Deed({ action }: { action: LoggedAction }) {
  const { method, route, params, body, repeat, requestId } = action;
  const { amount, quantity, option, address } = (body ?? {}) as Record<string, unknown>;
  const summary = [
    (params as { dryRun?: unknown } | null)?.dryRun?.toString() === 'true'
      ? t('Check a sheet')
      : (deedOf(action)?.[0] ?? route),
    // Only the request that made the change shows its figures, so that nobody adds them up twice.
    !repeat && Number.isSafeInteger(amount) && money(amount as number),
    !repeat && typeof quantity === 'number' && `× ${count(quantity)}`,
    typeof option === 'string' && `· ${option}`,
    address !== undefined && `· ${t('Address')}`,
  ];
  return (
    <details>
      <summary>{summary.filter(Boolean).join(' ')}</summary>
      <code class="muted">{`${method} ${route} ${JSON.stringify({ params, body })}`}</code>
      {requestId && (
        <div class="muted">
          {t('Request id')} <code>{requestId}</code>
        </div>
      )}
    </details>
  );
}

function targetOf(action: LoggedAction) {
  const { target } = action;
  const page = deedOf(action)?.[1];
  if (!target || !page) return <Exact text={target} />;
  return page === 'users' ? <UserLink userId={target} /> : <IdLink page={page} id={target} />;
}

function outcomeOf({ status, code, repeat }: LoggedAction) {
  if (status === null || status >= 500) return <span class="badge waiting">{t('Unknown')}</span>;
  if (repeat) return <span class="badge">{t('Repeat: no new change')}</span>;
  if (status < 400) return <span class="badge good">{t('Done')}</span>;
  return <span class="badge bad">{code ? word(code) : status}</span>;
}

const COLUMNS: Column<LoggedAction>[] = [
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
  [t('Operator'), ({ operator }) => operator],
  [t('Request'), (action) => <Deed action={action} />, 'text'],
  [t('Subject'), targetOf, 'text'],
  [t('Outcome'), outcomeOf],
];

export function ActionsPage({ search }: { search: Search }) {
  const { operator, target, requestId, from, to } = search;
  const fields = {
    operator: optional(is.exact(64), { label: t('Operator'), value: operator }),
    target: optional(is.userId, {
      label: t('Subject'),
      value: target,
      hint: t('An order finds its refunds too'),
    }),
    requestId: optional(is.code, { label: t('Request id'), value: requestId }),
    ...periodFields(search),
  };
  return (
    <>
      <Heading title={t('Action log')} note={t('Every change that an operator asked for.')} />
      <Card>
        <Filters page="actions" fields={fields} check={checkPeriod} />
        <List
          load={(page) =>
            api.get('/v1/admin/actions', { query: { operator, about: target, requestId, from, to, ...page } })
          }
          columns={COLUMNS}
        />
      </Card>
    </>
  );
}
