import { useRef, useState } from 'preact/hooks';
import { api, LONG_WORK_MS } from '../../common/api';
import { MISTAKES } from '../../common/explain';
import { useTask } from '../../common/hooks';
import { t } from '../../common/language';
import { checkbox, choice, Labelled, optional, type ValuesOf } from '../forms/fields';
import { useForm } from '../forms/form';
import { is } from '../forms/kinds';
import { Card } from '../parts/layout';
import { ImportErrors, ImportReport } from './import-report';

const DATE_ORDERS = {
  '': t('As the sheet shows'),
  dmy: t('Day, month, year'),
  mdy: t('Month, day, year'),
  ymd: t('Year, month, day'),
};

const FIELDS = {
  timeZone: optional(is.text(64), {
    label: t('Time zone of the sheet'),
    value: Intl.DateTimeFormat().resolvedOptions().timeZone,
  }),
  dateOrder: choice(['', 'dmy', 'mdy', 'ymd'], { label: t('Order of dates'), labels: DATE_ORDERS }),
  encoding: optional(is.text(64), { label: t('Encoding, such as gbk'), value: 'utf-8' }),
  promotion: optional(is.text(200), { label: t('As one promotion, called') }),
  perUserLimit: optional(is.units, { label: t('Limit over the promotion') }),
  allowFree: checkbox({ label: t('Allow a price of 0') }),
};

interface Upload {
  body: Blob;
  options: ValuesOf<typeof FIELDS>;
}

async function upload(sheet: Upload, dryRun: boolean) {
  const { body, options } = sheet;
  // The report shows every edit before it can be applied.
  const query = { ...options, dryRun, edit: true };
  return {
    sheet,
    report: await api.post('/v1/admin/sales/imports', { body, query, timeoutMs: LONG_WORK_MS }),
  };
}

export function ImportCard() {
  const { run, busy, result, problem } = useTask<Awaited<ReturnType<typeof upload>> | undefined>();
  const form = useForm(FIELDS);
  const picker = useRef<HTMLInputElement>(null);
  /** A report on what the form no longer shows must not be imported. */
  const [isEdited, setEdited] = useState(false);
  const [wanted, setWanted] = useState<string>();

  /** The bytes are copied, so that what is imported is what was checked even if the file is saved again. */
  async function check(input: HTMLInputElement) {
    const options = form.read();
    const file = input.files?.[0];
    const bytes = await file?.arrayBuffer().catch(() => undefined);
    setWanted(bytes ? undefined : file ? t('The file has changed. Choose it again.') : MISTAKES.required());
    if (bytes) return options && upload({ body: new Blob([bytes]), options }, true).catch(form.place);
    // A browser reads a file only as it was when it was chosen.
    input.value = '';
    if (file) input.click();
    return undefined;
  }
  const submit = (event: Event) => {
    event.preventDefault();
    const input = picker.current;
    if (!input || busy) return;
    setEdited(false);
    run(() => check(input));
  };
  return (
    <Card title={t('Import sales')}>
      <p class="muted">
        {t(
          'A CSV or .xlsx file with the columns SKU, Title, Price, Quantity, Starts at and Ends at. It is checked first.',
        )}
      </p>
      <form {...form.props} class="filters" onSubmit={submit} onInputCapture={() => setEdited(true)}>
        <Labelled label={t('File')} type="file" mistake={wanted}>
          {(wiring) => (
            <input
              {...wiring}
              ref={picker}
              type="file"
              accept=".csv,.tsv,.txt,.xlsx"
              onChange={(event) => wanted && submit(event)}
            />
          )}
        </Labelled>
        {form.fields}
        <button aria-disabled={busy}>{t('Check')}</button>
      </form>
      {problem && !isEdited && <ImportErrors problem={problem} />}
      {result && !isEdited && (
        <ImportReport report={result.report} onImport={() => run(() => upload(result.sheet, false))} />
      )}
    </Card>
  );
}
