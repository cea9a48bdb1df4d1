import { useEffect } from 'preact/hooks';
import type { Schemas } from 'qiang/client';
import { api, LONG_WORK_MS } from '../../common/api';
import { useTask } from '../../common/hooks';
import { t } from '../../common/language';
import { Failure, Unread } from '../../common/notice';
import { saveFile } from '../../common/save-file';
import { optional, required } from '../forms/fields';
import { Filters, type Search } from '../forms/filters';
import { is } from '../forms/kinds';
import { Card, Heading } from '../parts/layout';
import { Table } from '../parts/table';
import { MakeReport } from '../reports/as-of';
import { useReport } from '../reports/use-report';
import { DAY_COLUMNS, PROVIDER_COLUMNS } from './money-columns';

type Money = Schemas['MoneyView'];

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function MoneyPage({ search: { firstDay, lastDay, timeZone = OWN_ZONE } }: { search: Search }) {
  const query = { firstDay, lastDay, timeZone };
  const state = useReport(() => api.get('/v1/admin/money', { query, timeoutMs: LONG_WORK_MS }));
  useEffect(state.make, []);
  const fields = {
    firstDay: optional(is.day, { label: t('First day'), value: firstDay, hint: t('A week, if left empty') }),
    lastDay: optional(is.day, { label: t('Last day'), value: lastDay, hint: t('Today, if left empty') }),
    timeZone: required(is.text(40), { label: t('Days of the time zone'), value: timeZone }),
  };
  return (
    <>
      <Heading title={t('Money')} note={t('What moved each day, beside the provider’s own figures.')}>
        <MakeReport {...state} />
      </Heading>
      <Card>
        <Filters page="money" fields={fields} />
        {state.problem?.errors.length ? (
          <Unread problem={state.problem} />
        ) : (
          <Failure problem={state.problem} />
        )}
      </Card>
      {state.report && <Report report={state.report} />}
    </>
  );
}

function Report({ report: { total, providers, days, firstDay, lastDay, timeZone } }: { report: Money }) {
  const query = { firstDay, lastDay, timeZone };
  const exporting = useTask();
  const download = async () => {
    const response = await api.get('/v1/admin/exports/money', { query, timeoutMs: LONG_WORK_MS });
    saveFile(`money-${firstDay}-${lastDay}.csv`, await response.blob());
  };
  const button = (
    <button aria-disabled={exporting.busy} onClick={() => exporting.run(download)}>
      ↓ CSV
    </button>
  );
  const empty = t('No money moved on these days.');
  return (
    <>
      <Card title={t('By provider')}>
        <p class="muted">
          {t(
            '{firstDay} to {lastDay}, in {timeZone}. The total leaves out wallets, whose money is counted when it comes in.',
            query,
          )}
        </p>
        <Table
          columns={PROVIDER_COLUMNS}
          rows={providers.length > 0 ? [...providers, total] : []}
          empty={empty}
        />
      </Card>
      <Card title={t('By day')} aside={button}>
        <Failure problem={exporting.problem} />
        <p class="muted">
          {t(
            'Under each amount is the provider’s, for the same hours. The two may be unequal though no line differs, as when a refund is sent before midnight and completes after it.',
          )}
        </p>
        <Table columns={DAY_COLUMNS} rows={days.toReversed()} empty={empty} />
      </Card>
    </>
  );
}
