import type { Header } from './columns';
import { type Flaw, flawInRow } from './flaws';
import type { Grid } from './grid';
import { remark } from './remarks';

/** What a workbook's author may mean in two ways, either of which would sell on the wrong terms. */
export function flawsInLayout(sheet: Header, grid: Grid, isFilled: (index: number) => boolean): Flaw[] {
  const { records, merges = [], hiddenColumns = [] } = grid;
  return [...sheet.columns.values()].flatMap(({ field, header: column, index }) => {
    if (hiddenColumns.includes(index) && isFilled(index))
      return { row: sheet.headerRow, column, field, ...remark('hidden_column') };
    if (field !== 'quantity') return [];
    return merges
      .filter(({ startCol, startRow }) => startCol === index && startRow >= sheet.headerRow)
      .filter(({ startRow, endRow }) => records.slice(startRow + 1, endRow + 1).some((cells) => cells[index]))
      .map(({ startRow }) => ({ row: startRow + 1, column, field, ...remark('merged_quantity') }));
  });
}

/** A cell that is merged across columns counts for each of them that is read. */
export function spreadSideways({ columns, headerRow }: Header, { records, merges = [] }: Grid): void {
  for (const { startRow, endRow, startCol, endCol } of merges) {
    const covered = [...columns.values()].filter(({ index }) => index > startCol && index <= endCol);
    for (const { index } of covered)
      for (const cells of records.slice(Math.max(startRow, headerRow), endRow + 1))
        cells[index] = cells[startCol] ?? '';
  }
}

/** A filter may hide thousands, so rows that follow each other share a warning. */
export function hiddenRowRemarks(rows: number[]): Flaw[] {
  const lasts = rows.filter((row, index) => rows[index + 1] !== row + 1);
  return rows
    .filter((row, index) => rows[index - 1] !== row - 1)
    .map((row, index) => {
      const last = lasts[index] ?? row;
      return flawInRow(row, last === row ? remark('hidden_row') : remark('hidden_rows', { last }));
    });
}
