import { unzipSync } from 'fflate';
import { type Cell, type CellValue, formatValue, type MergeRange, readXlsx, type Sheet } from 'hucre';
import { buffer } from 'node:stream/consumers';
import { NO_VALUE } from './no-value';
import type { Tab, WorkbookReading } from './workbook';

const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;
/** What a spreadsheet keeps of a number. The digits after those are the noise of binary fractions. */
const DIGITS = 15;
const LITERALS = /".*?"|\\.|\[[^\]]*\]/g;
/** The formats that show a number as something else: a code such as `00417` or `SKU-007`, or a percentage. */
const CODE_OR_PERCENTAGE = /^[^.#,]*00[^.#,]*$|%/;
/** A cell with no date is on the first day of its calendar, in 1899 or 1904. */
const FIRST_DATE = new Date('1905-01-01');

/** A program of its own, which `workbook.ts` runs. It takes an `.xlsx` file on stdin, and prints its cells as text. */
async function read(): Promise<WorkbookReading> {
  const file = await buffer(process.stdin);
  limitSize(file);
  return { tabs: (await visibleSheetsOf(file)).map(tabOf) };
}

/** The library's own limit is 2 GB. This only reads the archive's directory, and watches memory in case that lies. */
function limitSize(file: Buffer): void {
  let bytes = 0;
  unzipSync(file, { filter: ({ originalSize }) => (bytes += originalSize) < 0 });
  if (bytes > MAX_UNPACKED_BYTES) process.exit(1);
  setInterval(
    () => process.memoryUsage().arrayBuffers > 3 * MAX_UNPACKED_BYTES && process.exit(1),
    20,
  ).unref();
}

/** The library names a tab that has no cells, such as a chart, only by failing on it. */
async function visibleSheetsOf(file: Buffer, charts: string[] = []): Promise<Sheet[]> {
  try {
    const workbook = await readXlsx(file, {
      readStyles: true,
      sheets: ({ name, hidden, veryHidden }) => !hidden && !veryHidden && !charts.includes(name),
    });
    return workbook.sheets;
  } catch (error) {
    const { message } = error as Error;
    if (/spans \d+ rows/.test(message)) process.exit(1);
    const chart = /missing worksheet file for sheet "(.*)"$/s.exec(message)?.[1];
    if (chart === undefined) throw error;
    return visibleSheetsOf(file, [...charts, chart]);
  }
}

function tabOf({
  name,
  rows,
  cells = new Map<string, Cell>(),
  merges = [],
  rowDefs,
  columns = [],
}: Sheet): Tab {
  const formulas = [...cells].filter(([, { formula }]) => formula !== undefined);
  // Some programs that cannot calculate store 0 for every formula.
  const isUncalculated = formulas.every(([, { value }]) => !value);
  const unknown = formulas.filter(([, { value }]) => value === null || (isUncalculated && value === 0));
  for (const [, cell] of unknown) cell.value = NO_VALUE;

  const records = rows.map((values, row) =>
    values.map((value, column) => {
      const cell = cells.get(`${row},${column}`);
      return cellText(cell?.value ?? value, cell?.style?.numFmt);
    }),
  );
  spreadDown(records, merges);
  return {
    name,
    // Cells that are only formatted can reach far below the last value.
    records: records.slice(0, records.findLastIndex((texts) => texts.some(Boolean)) + 1),
    merges,
    hiddenRows: [...(rowDefs ?? [])].flatMap(([row, { hidden, height }]) =>
      hidden || height === 0 ? row : [],
    ),
    hiddenColumns: columns.flatMap(({ hidden, width }, column) => (hidden || width === 0 ? column : [])),
  };
}

/** A merged cell's value is stored in its first row alone. A row with nothing of its own only makes that one taller. */
function spreadDown(records: string[][], merges: MergeRange[]): void {
  for (const { startRow, endRow, startCol } of merges) {
    const [first, ...others] = records.slice(startRow, endRow + 1);
    for (const cells of others) if (cells.some(Boolean)) cells[startCol] = first?.[startCol] ?? '';
  }
}

function cellText(value: CellValue, format = ''): string {
  if (value instanceof Date) return timeText(value, /h/i.test(format.replace(LITERALS, '')));
  if (typeof value !== 'number') return String(value ?? '');
  // A longer number has lost digits, and its scientific notation makes that an error.
  if (Math.abs(value) >= 10 ** DIGITS) return value.toExponential();
  const isShownOtherwise =
    CODE_OR_PERCENTAGE.test(format) && (Number.isInteger(value) || format.includes('%'));
  return isShownOtherwise ? formatValue(value, format) : String(Number(value.toPrecision(DIGITS)));
}

/** A workbook's times have no zone, and are fractions of a day, which may fall just short of their second. */
function timeText(date: Date, showsTime: boolean): string {
  if (Number.isNaN(date.getTime())) return '###';
  const [day = '', time = ''] = new Date(Math.round(date.getTime() / 1_000) * 1_000)
    .toISOString()
    .split(/[T.]/);
  if (date < FIRST_DATE) return time;
  // A midnight that is shown with no time is a whole day.
  return time === '00:00:00' && !showsTime ? day : `${day} ${time}`;
}

void read()
  .catch((error: Error) => ({ error: error.message }))
  .then((reading) => process.stdout.write(JSON.stringify(reading)));
