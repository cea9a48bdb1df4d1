import type { FieldError, Problem, Schemas } from 'qiang/client';
import { explainField } from '../../common/explain';
import { count, money, time } from '../../common/format';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { Alert, Failure, Success } from '../../common/notice';
import { spellOut } from '../../common/unseen';
import { hasPassed } from '../forms/kinds';
import { Badge } from '../parts/layout';
import { type Column, Table } from '../parts/table';
import { Particulars, SaleChanges, TERMS } from './sale-changes';

type Report = Schemas['ImportView'];

const MAX_SHOWN = 500;

/** A column that the sheet lacks has no header, so the API calls it by its field. */
const headerOf = (field: string) =>
  field === 'body' ? '–' : (TERMS[field === 'quantity' ? 'releases' : field]?.[0] ?? field);

const remarkColumns = (title: string): Column<FieldError>[] => [
  [t('Row'), ({ row }) => row ?? '–'],
  [t('Column'), ({ column, field }) => (column && column !== field ? column : headerOf(field)), 'text'],
  [title, explainField, 'text'],
];

const saleColumns = (dryRun: boolean): Column<Schemas['ImportedSaleView']>[] => [
  [t('Row'), ({ rows }) => rows[0], 'muted'],
  ['SKU', ({ sku }) => spellOut(sku), 'text'],
  [
    t('Title'),
    (sale) => (
      <>
        {sale.id ? <a href={`#/sales/${sale.id}`}>{titleOf(sale)}</a> : sale.title}
        <Particulars sale={sale} />
      </>
    ),
    'text',
  ],
  [t('Price'), ({ price }) => money(price), 'number'],
  [t('Units'), ({ releases }) => count(releases.reduce((sum, { quantity }) => sum + quantity, 0)), 'number'],
  [t('Starts'), ({ startsAt }) => time(startsAt), 'muted'],
  [t('Ends'), ({ endsAt }) => time(endsAt), 'muted'],
  [
    '',
    ({ id, outcome }) => (
      <Badge status={!id ? 'new' : dryRun && outcome === 'edited' ? 'to_edit' : outcome} />
    ),
  ],
];

export function ImportErrors({ problem }: { problem: Problem }) {
  if (problem.code === 'too_large')
    return (
      <Alert>
        {t('The sheet is too large. It may have 5 MB and 25,000 rows. If it is a workbook, try it as CSV.')}
      </Alert>
    );
  if (problem.errors.length === 0) return <Failure problem={problem} />;
  return (
    <>
      <Alert>{t('Nothing was imported. Mend these, and check again.')}</Alert>
      <Table columns={remarkColumns(t('Error'))} rows={problem.errors} />
    </>
  );
}

/** What a dry run allows, and yet may not be what was meant. */
function Doubts({ report: { warnings, sales } }: { report: Report }) {
  const opening = sales
    .filter(({ id, outcome, changed }) => !id || (outcome === 'edited' && changed.includes('startsAt')))
    .filter(({ startsAt }) => hasPassed(startsAt))
    .map(({ rows }) => rows[0]);
  if (warnings.length + opening.length === 0) return null;
  return (
    <div class="notice doubt" role="alert">
      {opening.length > 0 && (
        <p>
          {t('Sales that open at once, since their start has passed: {count}. The first is in row {row}.', {
            count: count(opening.length),
            row: String(opening[0]),
          })}
        </p>
      )}
      {warnings.length > 0 && <p>{t('Read the warnings below before you import.')}</p>}
    </div>
  );
}

export function ImportReport({ report, onImport }: { report: Report; onImport: () => void }) {
  const { dryRun, created, edited, refused, ignoredColumns, warnings, sales, promotionId } = report;
  const earlier = sales.length - created;
  const replaced = sales.filter(({ replaces }) => replaces).length;
  const summary = dryRun
    ? t('No errors. New sales: {created}. Imported before: {earlier}. Nothing is stored yet.', {
        created,
        earlier,
      })
    : t('Imported. New sales: {created}. Imported before: {earlier}.', { created, earlier });
  return (
    <>
      <Success>
        {summary}
        {promotionId && <a href={`#/promotions/${promotionId}`}>{t('Open the promotion')}</a>}
      </Success>
      {dryRun && <Doubts report={report} />}
      {refused > 0 && (
        <Alert>{t('Sales that refused their edit: {refused}. The warnings say why.', { refused })}</Alert>
      )}
      {warnings.length > 0 && <Table columns={remarkColumns(t('Warning'))} rows={warnings} />}
      {edited > 0 && (
        <p>{dryRun ? t('Sales to edit: {edited}', { edited }) : t('Sales edited: {edited}', { edited })}</p>
      )}
      <SaleChanges sales={sales} />
      {dryRun && replaced > 0 && (
        <p>
          {t(
            'Sales that were imported without the promotion: {replaced}. They will be closed and made again in it, with new ids and links.',
            { replaced },
          )}
        </p>
      )}
      {dryRun && created + edited > 0 && (
        <div class="row">
          <button class="primary" onClick={onImport}>
            {edited > 0 ? t('Import and apply the edits') : t('Import')}
          </button>
        </div>
      )}
      {ignoredColumns.length > 0 && (
        <p class="muted">{t('Ignored columns: {names}', { names: ignoredColumns.join(', ') })}</p>
      )}
      <Table columns={saleColumns(dryRun)} rows={sales.slice(0, MAX_SHOWN)} />
      {sales.length > MAX_SHOWN && <p class="muted">{t('The first {number}', { number: MAX_SHOWN })}</p>}
    </>
  );
}
