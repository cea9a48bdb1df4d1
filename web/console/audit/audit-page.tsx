import { useState } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { explain } from '../../common/explain';
import { count, time } from '../../common/format';
import { useTask } from '../../common/hooks';
import { t, word } from '../../common/language';
import { Alert, Failure, Success } from '../../common/notice';
import { announceChange, useResource } from '../../common/resource';
import { Card, Heading } from '../parts/layout';
import { Exact, IdLink } from '../parts/links';
import { type Column, List, Table } from '../parts/table';
import { may } from '../rights';
import { AsOf, type Dated, dated } from '../reports/as-of';

const POLL_MS = 5_000;

const VIOLATION_COLUMNS: Column<Schemas['ViolationView']>[] = [
  [t('Rule'), ({ invariant }) => <code>{invariant}</code>],
  [t('Subject'), ({ subject }) => <Exact text={subject} />, 'text'],
  [t('Expected'), ({ expected }) => count(expected), 'number'],
  [t('Actual'), ({ actual }) => (actual === null ? '–' : count(actual)), 'number'],
];

const REPAIR_COLUMNS: Column<Schemas['RepairView']>[] = [
  [t('Kind'), ({ kind }) => word(kind)],
  [t('Subject'), ({ kind, subjectId }) => <IdLink page={`${kind}s`} id={subjectId} short />],
  [t('Finding'), ({ finding }) => <span lang="en">{finding}</span>, 'text'],
  [t('Repair'), ({ action }) => word(action)],
  [t('Took'), ({ durationMs }) => `${count(durationMs)} ms`, 'number'],
  [t('Time'), ({ createdAt }) => time(createdAt), 'muted'],
];

export function AuditPage() {
  return (
    <>
      <Heading title={t('Audit')} />
      <AuditCard />
      <RepairsCard />
    </>
  );
}

/** Rule by rule, so that no request is long and the page can say how far it is. */
async function auditInFull(onProgress: (share: number) => void): Promise<Schemas['AuditView']> {
  onProgress(0);
  const { items: rules } = await api.get('/v1/admin/audit/rules');
  const violations = [];
  for (const [index, { name: rule }] of rules.entries()) {
    violations.push(
      ...(await api.get('/v1/admin/audit', { query: { rule }, timeoutMs: LONG_WORK_MS })).violations,
    );
    onProgress((index + 1) / rules.length);
  }
  return { ok: violations.length === 0, violations };
}

/** An audit runs when asked, and not whenever the page is opened. */
function AuditCard() {
  const { run, busy, result, problem } = useTask<Dated<Schemas['AuditView']>>();
  const [progress, setProgress] = useState<number>();
  const auditChanges = () => {
    setProgress(undefined);
    return api.get('/v1/admin/audit', { query: { scope: 'everyday' }, timeoutMs: LONG_WORK_MS });
  };
  const buttons = (
    <>
      <AsOf at={result?.asOf} />
      <button class="primary" aria-disabled={busy} onClick={() => run(() => dated(auditChanges))}>
        {t('Run the audit')}
      </button>
      <button aria-disabled={busy} onClick={() => run(() => dated(() => auditInFull(setProgress)))}>
        {t('Audit everything')}
      </button>
    </>
  );
  return (
    <Card title={t('Stock and money')} aside={buttons}>
      <p class="muted">
        {t(
          'Recomputes the totals of what is live or has changed. Audit everything reads every row in MySQL. Both are safe during a sale.',
        )}
      </p>
      <WorkersAudit />
      {busy && <progress aria-label={t('Working…')} value={progress} />}
      <Failure problem={problem} />
      {result?.ok && (
        <Success>
          {progress === undefined
            ? t('All that is live or has changed adds up.')
            : t('Every unit and every cent adds up.')}
        </Success>
      )}
      {result?.ok === false && (
        <>
          <Alert>{t('The books do not add up. Money is in minor units here, such as cents.')}</Alert>
          <Table columns={VIOLATION_COLUMNS} rows={result.violations} />
        </>
      )}
    </Card>
  );
}

/** What the workers' own audits have come to. */
function WorkersAudit() {
  const { data } = useResource(() => api.get('/v1/admin/audit/state'), POLL_MS);
  if (!data) return null;
  const { fullPassFinishedAt, failedSubjects } = data;
  return (
    <>
      <p class="muted">
        {fullPassFinishedAt
          ? t('Workers last finished auditing everything: {time}.', { time: time(fullPassFinishedAt) })
          : t('Workers have not finished auditing everything yet.')}
      </p>
      {failedSubjects > 0 && <Alert>{t('Workers found a fault. Run the audit to see it.')}</Alert>}
    </>
  );
}

function RepairsCard() {
  const { run, busy, result, problem } = useTask<Dated<Schemas['ReconciliationView']>>();
  const check = () =>
    run(() =>
      dated(() => api.post('/v1/admin/reconciliations', { timeoutMs: LONG_WORK_MS })).finally(announceChange),
    );
  const button = (
    <button aria-disabled={busy} onClick={check}>
      {t('Check now')}
    </button>
  );
  return (
    <Card title={t('Repairs')} aside={may('POST reconciliations') && button}>
      <p class="muted">{t('Where Redis differs from MySQL, it is rebuilt from MySQL.')}</p>
      {problem && <Alert>{`${t('The check did not finish.')} ${explain(problem)}`}</Alert>}
      {result && <CheckVerdict {...result} />}
      <AsOf at={result?.asOf} />
      <List
        load={(query) => api.get('/v1/admin/reconciliations', { query })}
        columns={REPAIR_COLUMNS}
        empty={t('Nothing has needed repair.')}
      />
    </Card>
  );
}

/** Green only if the check left nothing wrong. */
function CheckVerdict({ checked, repairs, unrepaired }: Schemas['ReconciliationView']) {
  const summary = t('Checked: {checked}. Repaired: {repaired}.', { checked, repaired: repairs.length });
  if (unrepaired === 0) return <Success>{summary}</Success>;
  return <Alert>{`${summary} ${t('Still waiting for repair: {unrepaired}.', { unrepaired })}`}</Alert>;
}
