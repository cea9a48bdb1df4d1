import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { t, word } from '../../common/language';
import { Unread } from '../../common/notice';
import { announceChange, useResource } from '../../common/resource';
import { Badge, Card } from '../parts/layout';
import { type Column, Table } from '../parts/table';

const TIMEOUT_MS = 90_000;

const COLUMNS: Column<Schemas['DiagnosisView']>[] = [
  [t('Subject'), ({ subject }) => (subject === 'tokens' ? word(subject) : subject)],
  [t('Status'), ({ status }) => <Badge status={status === 'ok' ? 'passed' : status} />],
  [t('Details'), ({ message }) => <span lang="en">{message}</span>, 'text'],
];

/** What `qiang doctor` prints. It calls the providers, so it does not refresh by itself. */
export function DoctorCard() {
  const { data, problem } = useResource(() => api.get('/v1/admin/doctor', { timeoutMs: TIMEOUT_MS }));
  const again = (
    <button type="button" onClick={announceChange}>
      {t('Check again')}
    </button>
  );
  return (
    <Card title={t('Set-up')} aside={again}>
      <Unread problem={problem} />
      {data ? <Table columns={COLUMNS} rows={data.diagnoses} /> : <p class="muted">{t('Checking…')}</p>}
    </Card>
  );
}
