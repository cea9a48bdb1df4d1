import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { refuse, type Result } from '../../platform';
import { REQUIRED_FIELDS } from './columns';
import { quote, refuseFile } from './flaws';
import { findHeader, type Grid, type Layout, MAX_ROWS, TOO_MANY_ROWS, WANTED_HEADER } from './grid';
import { remark } from './remarks';

const READER = join(__dirname, 'workbook-reader.js');
const MAX_HEAP_MB = 192;
const TIMEOUT_MS = 20_000;
const MAX_TEXT_BYTES = 32 * 1024 * 1024;

/** A visible sheet of a workbook. */
export type Tab = Layout & { name: string; records: string[][] };
export type WorkbookReading = { tabs: Tab[] } | { error: string };

/** An `.xlsx` file is a zip archive, and no text starts as one does. */
export const isWorkbook = (file: Buffer) => file.toString('latin1', 0, 4) === 'PK\x03\x04';

/** Finds the one sheet that has the sales. */
export async function readWorkbook(file: Buffer): Promise<Result<Grid>> {
  const reading = await readApart(file);
  if (!reading)
    return refuse(
      'too_large',
      'The workbook unpacks to too much. Copy the sales into a new one, or save them as CSV.',
    );
  if ('error' in reading) return refuseFile(remark('broken_workbook', { cause: reading.error }));
  const withSales = reading.tabs.filter(
    (sheet) => (findHeader([sheet])?.known ?? 0) >= REQUIRED_FIELDS.length,
  );
  if (withSales.length > 1) {
    const names = withSales.map(({ name }) => quote(name)).join(' and ');
    return refuseFile(remark('several_sheets', { names }));
  }
  const grid = findHeader(reading.tabs);
  if (!grid) return refuseFile(remark('no_header_in_workbook', WANTED_HEADER));
  return grid.records.length > MAX_ROWS ? TOO_MANY_ROWS : grid;
}

/** A small file can unpack to any size, so it is read by a process that may run out of memory or time. */
function readApart(file: Buffer): Promise<WorkbookReading | undefined> {
  return new Promise((resolve) => {
    const args = [`--max-old-space-size=${MAX_HEAP_MB}`, READER];
    const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_TEXT_BYTES, env: {} };
    const child = execFile(process.execPath, args, limits, (error, stdout) =>
      resolve(error ? undefined : (JSON.parse(stdout) as WorkbookReading)),
    );
    // It may end before it has read everything, and its exit then says so.
    child.stdin?.on('error', () => undefined).end(file);
  });
}
