import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  chunks,
  type Currency,
  groupBy,
  MAX_MONEY,
  type Mistake,
  newId,
  present,
  Refusal,
  validate,
} from '../../platform';
import { CreateSaleDto, MAX_RELEASES, newSale, type Stock } from '../../seckill';
import { withAudience } from './audience';
import { cellReaders, type CellReaders, namesAnotherUnit, namesUnknownZone, type Stated } from './cells';
import { columnsFor, type Field, REQUIRED_FIELDS, type Value } from './columns';
import { type Flaw, flawInRow, Unreadable } from './flaws';
import { ERROR_VALUE, NO_VALUE } from './no-value';
import { remark } from './remarks';
import { flawAt, type Row, type Sheet } from './sheet';

/** The process may be serving a rush, so a long sheet is read in short turns. */
const ROWS_PER_TURN = 200;
const RELEASE_FIELDS: Field[] = ['quantity', 'releaseAt'];
const ON_EVERY_ROW: Field[] = ['sku', 'startsAt', 'quantity'];

/** A sale that the sheet asks for, not yet stored. Its releases are in the order of its rows. */
export interface PlannedSale {
  stock: Stock;
  dto: CreateSaleDto;
  rows: number[];
  /** Where whatever concerns the whole sale is reported. */
  firstRow: number;
}

export interface Plan {
  /** The sales whose rows have no flaw. */
  sales: PlannedSale[];
  flaws: Flaw[];
}

interface Line extends Row {
  values: Partial<Record<Field, Value>>;
}

/** Turns rows into sales. It goes on after a flaw, so that one run names them all. */
export class Planner {
  private readonly readers: CellReaders;
  private readonly flaws: Flaw[] = [];
  private readonly flawedRows = new Set<number>();

  constructor(
    private readonly sheet: Sheet,
    private readonly currency: Currency,
    stated: Stated,
    private readonly now: Date,
  ) {
    this.readers = cellReaders(sheet, currency, stated);
  }

  async plan(): Promise<Plan> {
    this.checkHeaderNotes();
    const lines = await inTurns(this.sheet.rows, (row) => this.readLine(row));
    const groups = groupBy(lines, ({ number, values: { sku, startsAt } }) =>
      sku && startsAt ? `${startsAt} ${sku}` : number,
    );
    const sales = await inTurns([...groups.values()], (group) => this.planSale(group));
    return { sales: sales.filter((sale) => sale !== undefined), flaws: this.flaws };
  }

  private checkHeaderNotes(): void {
    const { columns, headerRow } = this.sheet;
    for (const { field } of [...columns.values()].filter((column) => namesAnotherUnit(column, this.currency)))
      this.report(headerRow, field, remark('other_unit', { currency: this.currency.code }));
    for (const { field } of [...columns.values()].filter(namesUnknownZone))
      this.report(headerRow, field, remark('unknown_zone'));
  }

  private readLine(row: Row): Line {
    const values: Line['values'] = {};
    for (const [field, text] of Object.entries(row.cells) as [Field, string][]) {
      const value = ERROR_VALUE.test(text) ? new Unreadable('error_value') : this.readers[field](text);
      if (text === NO_VALUE) this.report(row.number, field, remark('formula_without_value'));
      else if (value instanceof Unreadable) this.report(row.number, field, value.about(text));
      else values[field] = value;
    }
    for (const field of ON_EVERY_ROW)
      if (!row.cells[field]) this.report(row.number, field, remark('empty_cell'));
    if (row.overflows) this.flaws.push(flawInRow(row.number, remark('too_many_cells')));
    return { ...row, values };
  }

  private planSale(lines: Line[]): PlannedSale | undefined {
    const terms = this.mergeTerms(lines);
    this.checkReleaseTimes(lines, terms);
    const releases = lines.map(({ values: { quantity, releaseAt } }) => ({
      quantity,
      at: releaseAt === terms.startsAt ? undefined : releaseAt,
    }));
    const rows = lines.map(({ number }) => number);
    const offer = withAudience(terms, (field, mistake) => {
      // The half that seems to be missing may be a cell that could not be read.
      const line = lines.find(({ values }) => field in values);
      if (line && !lines.some(hasUnreadCell)) this.report(line.number, field, mistake);
    });
    const isFlawed = rows.some((row) => this.flawedRows.has(row));
    const dto = validate(CreateSaleDto, { ...offer, releases }, { quick: true });
    if (dto instanceof Refusal) return this.reportRefusal(dto, lines);
    const stock = newSale(newId(this.now), dto, this.now);
    if (stock instanceof Refusal) return this.reportRefusal(stock, lines);
    return isFlawed ? undefined : { stock, dto, rows, firstRow: present(rows[0]) };
  }

  /** A sale's terms may be given on one of its rows or repeated on all, but they must agree. */
  private mergeTerms(lines: Line[]): Line['values'] {
    const terms: Line['values'] = {};
    for (const field of this.sheet.columns.keys()) {
      if (RELEASE_FIELDS.includes(field)) continue;
      const [first, ...others] = lines.filter(({ values }) => field in values);
      if (first) terms[field] = first.values[field];
      for (const { number } of others.filter(({ values }) => values[field] !== terms[field]))
        this.report(number, field, remark('terms_differ', { other: present(first).number }));
      const isNeeded = REQUIRED_FIELDS.includes(field) && !ON_EVERY_ROW.includes(field);
      if (isNeeded && !lines.some(({ cells }) => cells[field]))
        this.report(present(lines[0]).number, field, remark('empty_cell'));
    }
    return terms;
  }

  /** Times in RFC 3339 and UTC compare as text. */
  private checkReleaseTimes(lines: Line[], { startsAt, endsAt }: Line['values']): void {
    const rowsByTime = new Map<Value, number>();
    for (const { number, cells, values } of lines) {
      const at = cells.releaseAt ? values.releaseAt : startsAt;
      if (!at || !startsAt) continue;
      const twin = rowsByTime.get(at);
      if (twin) this.report(number, 'releaseAt', remark('repeated_release', { other: twin }));
      else rowsByTime.set(at, number);
      if (cells.releaseAt && (at < startsAt || (endsAt && at >= endsAt)))
        this.report(number, 'releaseAt', remark('release_outside_sale'));
    }
  }

  /** Puts the API's own objections, such as one to `releases.1.quantity`, at the cells that they are about. */
  private reportRefusal({ fields }: Refusal, lines: Line[]): undefined {
    for (const { field: path, ...mistake } of fields.errors ?? []) {
      const [, index, part] = path.startsWith('releases.') ? path.split('.') : [];
      const field = columnsFor(path).find((each) => lines.some(({ values }) => each in values));
      if (!field) continue;
      const line = index ? lines[Number(index)] : lines.find(({ values }) => field in values);
      // A cell that gave no value has been reported already, and so has a late release.
      if (!line || !(field in line.values) || (part === 'at' && this.flawedRows.has(line.number))) continue;
      this.report(line.number, field, this.inSheetTerms(path, mistake, lines.length));
    }
  }

  private inSheetTerms(path: string, mistake: Mistake, rowCount: number): Mistake {
    if (path === 'price' || path === 'listPrice')
      return remark('price_too_high', { maximum: this.currency.toMajorUnits(MAX_MONEY) });
    if (path === 'releases' && rowCount > MAX_RELEASES)
      return remark('too_many_rows', { rows: rowCount, maximum: MAX_RELEASES });
    return mistake;
  }

  private report(row: number, field: Field, mistake: Mistake): void {
    this.flaws.push(flawAt(this.sheet, row, field, mistake));
    this.flawedRows.add(row);
  }
}

const hasUnreadCell = ({ cells, values }: Line) => Object.keys(cells).length > Object.keys(values).length;

async function inTurns<T, U>(items: T[], map: (item: T) => U): Promise<U[]> {
  const results: U[] = [];
  for (const some of chunks(items, ROWS_PER_TURN)) {
    results.push(...some.map(map));
    await nextTurn();
  }
  return results;
}
