import { type Unzipped, unzipSync, zipSync } from 'fflate';
import { buffer } from 'node:stream/consumers';
import readWorkbookFile from 'read-excel-file/universal';
import { type CellFormat, formatsOf, withStylesAsValues } from './cell-formats';
import type { WorkbookReading } from './workbook';

const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;
/** What a spreadsheet keeps of a number. The digits after those are the noise of binary fractions. */
const DIGITS = 15;

/** A program of its own, which `workbook.ts` runs. It takes an `.xlsx` file on stdin, and prints its cells as text. */
async function read(): Promise<WorkbookReading> {
  const file = await buffer(process.stdin);
  let bytes = 0;
  unzipSync(file, { filter: ({ originalSize }) => (bytes += originalSize) < 0 });
  if (bytes > MAX_UNPACKED_BYTES) process.exit(1);
  const parts = unzipSync(file);
  const formats = formatsOf(Buffer.from(parts['xl/styles.xml'] ?? []).toString());
  const sheets = await readSheets(parts, withErrorsAsText);
  // The library does not show a cell's format, so it reads a copy too, which has those for values.
  const styles = await readSheets(parts, withStylesAsValues);
  return {
    sheets: sheets.map(({ sheet: name, data }, index) => {
      const formatAt = (row: number, column: number) => formats[Number(styles[index]?.data[row]?.[column])];
      const records = data.map((cells, row) =>
        cells.map((cell, column) => cellText(cell, formatAt(row, column))),
      );
      return { name, records };
    }),
  };
}

function readSheets(parts: Unzipped, rewrite: (sheet: string) => string) {
  const copy = { ...parts };
  for (const [path, part] of Object.entries(parts))
    if (/worksheets\/[^/]+\.xml$/.test(path)) copy[path] = Buffer.from(rewrite(Buffer.from(part).toString()));
  return readWorkbookFile(new Uint8Array(zipSync(copy, { level: 0 })).buffer, { trim: false });
}

/** The library reads a cell such as `#N/A` as empty, and its column's default would then pass unnoticed. */
function withErrorsAsText(sheet: string): string {
  return sheet.replace(/(<(?:\w+:)?c [^<>]*\bt=)"e"/g, '$1"str"');
}

/** A midnight that is shown with no time is a whole day, and a number keeps the zeros that it is shown with. */
function cellText(cell: unknown, format?: CellFormat): string {
  if (cell instanceof Date)
    return format?.showsTime ? wallTimeOf(cell) : wallTimeOf(cell).replace(' 00:00:00', '');
  if (typeof cell === 'number')
    return textOf(cell).replace(/^\d+$/, (digits) => digits.padStart(format?.width ?? 0, '0'));
  return typeof cell === 'boolean' ? String(cell) : ((cell as string | null) ?? '');
}

/** A workbook's times have no zone, and are fractions of a day, which may fall just short of their second. */
function wallTimeOf(date: Date): string {
  if (Number.isNaN(date.getTime())) return '###';
  return new Date(Math.round(date.getTime() / 1_000) * 1_000).toISOString().slice(0, 19).replace('T', ' ');
}

/** A longer number has lost digits, and its scientific notation makes that an error. */
function textOf(number: number): string {
  return Math.abs(number) >= 10 ** DIGITS
    ? number.toExponential()
    : String(Number(number.toPrecision(DIGITS)));
}

void read()
  .catch((error: Error) => ({ error: error.message }))
  .then((reading) => process.stdout.write(JSON.stringify(reading)));
