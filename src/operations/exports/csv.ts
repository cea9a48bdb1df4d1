import { ApiResponse } from '@nestjs/swagger';
import { stringify } from 'csv-stringify/sync';

/** With another record delimiter named, csv-stringify would leave a lone line break unquoted. */
const CSV = { record_delimiter: 'windows', quoted_match: /[\r\n;\t]/ } as const;

/** The byte-order mark is what tells Excel that the file is UTF-8. */
export const csvHeader = (names: string[]) => stringify([names], { ...CSV, bom: true });

export const csvLines = (rows: unknown[][]) => stringify(rows, CSV);

export const downloadHeaders = (name: string) => ({
  'content-type': 'text/csv; charset=utf-8',
  'content-disposition': `attachment; filename="${name}.csv"`,
  'cache-control': 'no-store',
});

export const ReturnsCsv = (example: string) =>
  ApiResponse({ status: 200, content: { 'text/csv': { schema: { type: 'string', example } } } });
