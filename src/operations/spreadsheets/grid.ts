import type { MergeRange } from 'hucre';
import { refuse } from '../../platform';
import { columnOf, REQUIRED_FIELDS } from './columns';

export const MAX_ROWS = 25_000;
export const MAX_COLUMNS = 500;
export const HEADER_SEARCH_ROWS = 30;

export const TOO_MANY_ROWS = refuse('too_large', `The limit is ${MAX_ROWS} rows, counting empty ones.`);
export const WANTED_HEADER = { rows: HEADER_SEARCH_ROWS, columns: REQUIRED_FIELDS.join(', ') };

/** What a workbook has besides its cells. Rows and columns count from 0. */
export interface Layout {
  merges: MergeRange[];
  hiddenRows: number[];
  hiddenColumns: number[];
}

/** A file's cells as text. */
export interface Grid extends Partial<Layout> {
  records: string[][];
  headerIndex: number;
  /** A workbook has none. */
  delimiter?: string;
}

/** The header is the row that names the most columns, in whichever of these tables has it. */
export function findHeader<Table extends { records: string[][] }>(tables: Table[]) {
  const rows = tables.flatMap((table) =>
    table.records
      .slice(0, HEADER_SEARCH_ROWS)
      .map((cells, headerIndex) => ({ ...table, headerIndex, known: cells.filter(columnOf).length })),
  );
  return rows.filter(({ known }) => known >= 2).sort((a, b) => b.known - a.known)[0];
}
