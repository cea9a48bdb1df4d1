import { type Mistake, present, Refusal, refuse, type Result, sum } from '../../platform';
import { columnsOf, type Field, fieldsLike, type Header, REQUIRED_FIELDS } from './columns';
import { readCsv } from './csv';
import { type Flaw, flawInRow, quote, refuseSheet } from './flaws';
import type { Grid } from './grid';
import { flawsInLayout, hiddenRowRemarks, spreadSideways } from './layout';
import { remark } from './remarks';
import { isWorkbook, readWorkbook } from './workbook';

export const MAX_FILE_BYTES = 5 * 1024 * 1024;
const TOTALS = /^((grand |sub-?)?totals?|sum|(gesamt|zwischen)?summe|gesamt|[合总總小][计計])\s*[:：]?$/i;

export interface Row {
  /** As a spreadsheet shows it. */
  number: number;
  /** The cells that are not blank. */
  cells: Partial<Record<Field, string>>;
  /** It has text to the right of the header's last column. */
  overflows: boolean;
}

export interface Sheet extends Header {
  ignoredColumns: string[];
  rows: Row[];
  /** A warning for each row or column that has values and is not read. */
  skipped: Flaw[];
  delimiter: Grid['delimiter'];
}

/** Finds the table in a CSV file or an `.xlsx` workbook. */
export async function readSheet(file: Buffer, encoding: string): Promise<Result<Sheet>> {
  if (file.length > MAX_FILE_BYTES) return refuse('too_large', `The limit is ${MAX_FILE_BYTES} bytes.`);
  const grid = isWorkbook(file) ? await readWorkbook(file) : readCsv(file, encoding);
  return grid instanceof Refusal ? grid : tabulate(grid);
}

export function flawAt(sheet: Sheet, row: number, field: Field, mistake: Mistake): Flaw {
  return { row, column: sheet.columns.get(field)?.header ?? field, field, ...mistake };
}

function tabulate(grid: Grid): Result<Sheet> {
  const { records, headerIndex, delimiter } = grid;
  const headers = (records[headerIndex] ?? []).map(tidy);
  const headerRow = headerIndex + 1;
  const sheet: Sheet = {
    headerRow,
    columns: new Map(),
    ignoredColumns: [],
    rows: [],
    skipped: [],
    delimiter,
  };
  const hidden = new Set(grid.hiddenRows);
  const body = records.filter((_, index) => index > headerIndex && !hidden.has(index));
  const isFilled = (index: number) => body.some((record) => record[index]?.trim());
  const flaws = [...placeColumns(sheet, headers, isFilled), ...flawsInLayout(sheet, grid, isFilled)];
  if (flaws.length > 0) return refuseSheet(flaws);
  spreadSideways(sheet, grid);
  const all = records
    .slice(headerRow)
    .map((record, index) => ({
      number: headerRow + index + 1,
      cells: cellsOf(record, sheet),
      overflows: record.slice(headers.length).some((cell) => tidy(cell) !== ''),
    }))
    .filter(({ cells }) => Object.keys(cells).length > 0);
  const rows = all.filter(({ number }) => !hidden.has(number - 1));
  const unseen = hiddenRowRemarks(all.map(({ number }) => number).filter((number) => hidden.has(number - 1)));
  sheet.skipped.push(...unseen);
  for (const row of rows)
    if (isTotals(row, all)) sheet.skipped.push(flawInRow(row.number, remark('totals_row')));
    else sheet.rows.push(row);
  return sheet.rows.length > 0 ? sheet : refuseSheet([flawInRow(headerRow, remark('no_rows')), ...unseen]);
}

/** A totals row has no times. Either it is labelled so, or it is the last row, names no product and sums the units. */
function isTotals(row: Row, rows: Row[]): boolean {
  const { sku, title, startsAt, endsAt, releaseAt } = row.cells;
  const label = sku ?? title;
  // A label may be merged across the columns of times.
  if ([startsAt, endsAt, releaseAt].some((time) => time && time !== label)) return false;
  if (label) return TOTALS.test(label);
  const digitsOf = ({ cells }: Row) => Number(cells.quantity?.replace(/\D/g, '') ?? 0);
  return row === rows.at(-1) && digitsOf(row) === sum(rows.slice(0, -1), digitsOf);
}

function placeColumns(sheet: Sheet, headers: string[], isFilled: (index: number) => boolean): Flaw[] {
  const flaws: Flaw[] = [];
  for (const [index, column] of columnsOf(headers, isFilled).entries()) {
    const header = present(headers[index]);
    const first = column && sheet.columns.get(column.field);
    if (first) {
      const mistake = remark('repeated_column', { other: quote(first.header) });
      flaws.push({ row: sheet.headerRow, column: header, field: first.field, ...mistake });
    } else if (column) sheet.columns.set(column.field, { ...column, header, index });
    else skipColumn(sheet, header, index, isFilled(index));
  }
  const missing = REQUIRED_FIELDS.filter((field) => !sheet.columns.has(field));
  return [
    ...flaws,
    ...sheet.ignoredColumns
      .filter((header) => isFilled(headers.indexOf(header)))
      .flatMap((header) => misspelling(sheet, header)),
    ...missing.map((field) => flawAt(sheet, sheet.headerRow, field, remark('missing_column'))),
  ];
}

function skipColumn(sheet: Sheet, header: string, index: number, hasValues: boolean): void {
  if (header !== '') sheet.ignoredColumns.push(header);
  const mistake = header ? remark('skipped_column') : remark('unnamed_column', { number: index + 1 });
  if (hasValues) sheet.skipped.push({ ...flawInRow(sheet.headerRow, mistake), column: header || null });
}

/** If such a column were skipped, its field would take its default, and a sale might open all its stock at once. */
function misspelling(sheet: Sheet, header: string): Flaw[] {
  const field = fieldsLike(header).find(
    (each) => !sheet.columns.has(each) && !REQUIRED_FIELDS.includes(each),
  );
  return field
    ? [{ row: sheet.headerRow, column: header, field, ...remark('misspelt_column', { meant: field }) }]
    : [];
}

function cellsOf(record: string[], { columns }: Sheet): Row['cells'] {
  const cells: Row['cells'] = {};
  for (const { field, index } of columns.values()) {
    const text = tidy(record[index] ?? '');
    if (text) cells[field] = text;
  }
  return cells;
}

/** Line ends and no-break spaces change from one save to the next, and no one can see them. */
function tidy(cell: string): string {
  // The parser leaves the quotation marks on a cell that has spaces after them.
  const text = /^"(.*)" +$/s.exec(cell)?.[1] ?? cell;
  return text.trim().replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}
