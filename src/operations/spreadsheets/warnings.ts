import { groupBy, sortedBy } from '../../platform';
import type { Stock } from '../../seckill';
import { firstByRow, type Flaw } from './flaws';
import type { PlannedSale } from './plan';
import { remark, type Remark } from './remarks';
import { flawAt, type Sheet } from './sheet';
import { splitTime } from './times';

type Remarked = ReturnType<typeof remark>;

/** What is allowed, and yet may not be what was meant. */
export function warningsOf(
  sheet: Sheet,
  sales: PlannedSale[],
  remarksOnPrice: (stock: Stock) => Remarked[],
): Flaw[] {
  const bySku = groupBy(sales, ({ stock }) => stock.sale.sku);
  return firstByRow([
    ...sheet.skipped,
    ...wholeDays(sheet),
    ...sales
      .filter(isAboveListPrice)
      .map(({ firstRow }) => flawAt(sheet, firstRow, 'price', remark('swapped_prices'))),
    ...sales.flatMap(({ firstRow, stock }) =>
      remarksOnPrice(stock).map((each) => flawAt(sheet, firstRow, 'price', each)),
    ),
    ...[...bySku.values()].flatMap((own) => overlaps(sheet, own)),
  ]);
}

/** Each is said once, at the first row that it is about. */
function wholeDays(sheet: Sheet): Flaw[] {
  const atFirst = (test: (end: string) => boolean, code: Remark) => {
    const row = sheet.rows.find(({ cells: { endsAt } }) => endsAt && test(endsAt));
    return row ? [flawAt(sheet, row.number, 'endsAt', remark(code))] : [];
  };
  // A day that is typed into a column of times becomes its midnight.
  const isMidnightInWorkbook = (end: string) => !sheet.delimiter && end.endsWith(' 00:00:00');
  return [
    ...atFirst((end) => !splitTime(end).time, 'whole_day'),
    ...atFirst(isMidnightInWorkbook, 'midnight'),
  ];
}

function isAboveListPrice({ stock: { sale } }: PlannedSale): boolean {
  return sale.listPrice !== null && sale.listPrice < sale.price;
}

/** Of the sales of one sku, each that starts before an earlier one has ended. */
function overlaps(sheet: Sheet, sales: PlannedSale[]): Flaw[] {
  const found: Flaw[] = [];
  let lastToEnd: PlannedSale | undefined;
  for (const planned of sortedBy(sales, ({ stock }) => stock.sale.startsAt.toISOString())) {
    const { startsAt, endsAt } = planned.stock.sale;
    if (lastToEnd && startsAt < lastToEnd.stock.sale.endsAt)
      found.push(
        flawAt(sheet, planned.firstRow, 'startsAt', remark('overlaps_row', { other: lastToEnd.firstRow })),
      );
    if (!lastToEnd || endsAt > lastToEnd.stock.sale.endsAt) lastToEnd = planned;
  }
  return found;
}
