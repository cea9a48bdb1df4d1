import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { count, time } from '../../common/format';
import { t } from '../../common/language';
import { Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { Card, Heading } from '../parts/layout';
import { IdLink } from '../parts/links';
import { type Column, Table } from '../parts/table';
import { may } from '../rights';
import { DoctorCard } from './doctor-card';
import { CheckDay, Statements } from './statements';

type TroubledTask = Schemas['TroubledTaskView'];

function subjectOf({ kind, id }: TroubledTask) {
  if (kind === 'statement' || kind === 'stray') return id;
  if (kind === 'top-up' || kind === 'payout')
    return <IdLink page={kind === 'payout' ? 'payouts' : 'topups'} id={id} />;
  if (kind === 'dispute') return <IdLink page="orders" id={id} />;
  // A checkout's number is its order's id and one more character.
  return kind === 'refund' ? (
    <IdLink page="refunds" id={id} />
  ) : (
    <IdLink page="orders" id={id.slice(0, -1)} />
  );
}

const TROUBLE_COLUMNS: Column<TroubledTask>[] = [
  [t('Subject'), subjectOf],
  [t('Error'), ({ trouble }) => <span lang="en">{trouble}</span>, 'text'],
  [t('Tries'), ({ tries }) => count(tries), 'number'],
  [t('Next try'), ({ dueAt }) => time(dueAt), 'muted'],
];

export function ProvidersPage() {
  const { data, problem } = useResource(() => api.get('/v1/admin/providers'), 3_000);
  return (
    <>
      <Heading
        title={t('Providers')}
        note={t('Qiang takes payments through these, pays them back, and checks their books daily.')}
      />
      <Unread problem={problem} />
      {may('GET doctor') && <DoctorCard />}
      {data?.items.length === 0 && <p class="empty">{t('No provider is set up.')}</p>}
      {data?.items.map(({ name, hasStatements, rate, rateLimit, dueTasks, troubledTasks, troubles }) => (
        <Card key={name} title={name} aside={hasStatements && <CheckDay provider={name} />}>
          <p class="muted">
            {t('Calls that wait: {due}. Calls that failed and will be tried again: {troubled}.', {
              due: count(dueTasks),
              troubled: count(troubledTasks),
            })}
          </p>
          <p class={rate < rateLimit ? 'notice' : 'muted'}>
            {rate < rateLimit
              ? t(
                  'The provider has refused calls as too many. For now Qiang makes at most {rate} a second, of {limit}.',
                  { rate: count(rate), limit: count(rateLimit) },
                )
              : t('Qiang makes at most {limit} calls a second.', { limit: count(rateLimit) })}
          </p>
          {troubles.length > 0 && <Table columns={TROUBLE_COLUMNS} rows={troubles} />}
          {hasStatements && <Statements provider={name} />}
        </Card>
      ))}
    </>
  );
}
