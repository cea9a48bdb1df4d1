import type {
  ImportedSaleView,
  ImportView,
  SalePlanView,
  SheetWarningView,
} from '../operations/spreadsheets';
import { Currency, type FieldError, type Refusal } from '../platform';

export function explain({ fields: { errors = [], detail } }: Refusal): string {
  return [...errors.map(lineOf), detail ?? []].flat().join('\n');
}

export const warningLine = (warning: SheetWarningView) => `Warning: ${lineOf(warning)}`;

function lineOf({ row, column, field, message }: FieldError & Partial<SheetWarningView>): string {
  if (row === undefined) return `--${field.replace(/[A-Z]/g, '-$&').toLowerCase()} ${message}`;
  const place = [row && `Row ${row}`, column && `column ${JSON.stringify(column)}`].filter(Boolean);
  return `${place.join(', ') || 'File'}: ${message}`;
}

export function describe(view: ImportView): string {
  const { sales, created, unchanged, edited, refused, dryRun, ignoredColumns } = view;
  const currency = new Currency(view.currency);
  const lines = sales.flatMap((sale) => linesOf(sale, dryRun, currency));
  if (ignoredColumns.length > 0) lines.push(`Ignored columns: ${JSON.stringify(ignoredColumns)}`);
  lines.push(...view.warnings.map(warningLine));
  if (view.promotionId) lines.push(`Promotion ${view.promotionId}`);
  const totals = [
    dryRun ? `Dry run: ${created} to create` : `${created} created`,
    edited > 0 && `${edited} ${dryRun ? 'to edit' : 'edited'}`,
    refused > 0 && `${refused} refused their edit`,
    `${unchanged} imported before.`,
  ];
  return [...lines, totals.filter(Boolean).join(', ')].join('\n');
}

function linesOf(sale: ImportedSaleView, dryRun: boolean, currency: Currency): string[] {
  const { id, outcome, before, replaces, startsAt, endsAt, releases } = sale;
  const show = (plan: SalePlanView, term: string) => {
    const value = plan[term as keyof SalePlanView];
    const isMoney = (term === 'price' || term === 'listPrice') && typeof value === 'number';
    return isMoney ? `${currency.toMajorUnits(value)} ${currency.code}` : JSON.stringify(value);
  };
  const audience = (['group', 'earlyAccess', 'raffle', 'waitingList'] as const).filter((term) => sale[term]);
  const summary = [
    dryRun && outcome === 'created' ? 'new' : `${dryRun && outcome === 'edited' ? 'to edit' : outcome} ${id}`,
    ...['sku', 'title', 'price'].map((term) => show(sale, term)),
    `${startsAt.toISOString()} to ${endsAt.toISOString()}`,
    `${releases.map(({ quantity }) => quantity).join(' + ')} units`,
    ...audience.map((term) => `${term} ${show(sale, term)}`),
    ...(replaces ? [`replaces ${replaces}`] : []),
  ];
  const changes = before
    ? sale.changed.map((term) => `  ${term}: ${show(before, term)} → ${show(sale, term)}`)
    : [];
  return [summary.join('  '), ...changes];
}
