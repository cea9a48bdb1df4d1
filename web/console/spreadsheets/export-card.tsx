import { api, LONG_WORK_MS } from '../../common/api';
import { useTask } from '../../common/hooks';
import { t, word } from '../../common/language';
import { Failure } from '../../common/notice';
import { saveFile } from '../../common/save-file';
import { optional, type ValuesOf } from '../forms/fields';
import { checkPeriod, periodFields, saleFields, type Search } from '../forms/filters';
import { useForm } from '../forms/form';
import { is } from '../forms/kinds';
import { Card } from '../parts/layout';

const REPORTS = ['orders', 'payments', 'refunds', 'top-ups', 'payouts', 'ledger'] as const;

const fieldsFor = (search: Search) => ({
  ...periodFields(),
  ...saleFields(search),
  timeZone: optional(is.text(40), {
    label: t('Write times in'),
    hint: t('Such as Asia/Shanghai. UTC if left empty'),
  }),
});

type Report = (typeof REPORTS)[number];

async function download(report: Report, query: ValuesOf<ReturnType<typeof fieldsFor>>): Promise<void> {
  const response = await api.get('/v1/admin/exports/{report}', { report, query, timeoutMs: LONG_WORK_MS });
  saveFile(`${report}.csv`, await response.blob());
}

export function ExportCard({ search }: { search: Search }) {
  const { run, busy, problem } = useTask();
  const form = useForm(fieldsFor(search), checkPeriod);
  const start = (report: Report) => {
    const query = form.read();
    if (query) run(() => download(report, query).catch(form.place));
  };
  return (
    <Card title={t('Export for finance')}>
      <p class="muted">{t('CSV that Excel opens. Leave the times empty for everything.')}</p>
      <form {...form.props} class="filters">
        {form.fields}
        {REPORTS.map((report) => (
          <button type="button" aria-disabled={busy} onClick={() => start(report)}>
            ↓ {word(report)}
          </button>
        ))}
      </form>
      <Failure problem={problem} />
    </Card>
  );
}
