import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  Bulkhead,
  Clock,
  Currency,
  Database,
  idFloor,
  keysetPages,
  MINUTE_MS,
  present,
  refuse,
  type Result,
  type Settings,
  SETTINGS,
  type Sql,
  zoneNamed,
} from '../../platform';
import { csvHeader, csvLines } from './csv';
import type { ExportQuery } from './exports.dto';
import {
  type Locale,
  orderIdsOf,
  readReport,
  readReportOf,
  type Report,
  type ReportRow,
  saleIdsOf,
} from './reports.repository';

const PAGE_SIZE = 1_000;
/** A row may commit this long after the time in its id. */
const COMMIT_LAG_MS = 10_000;

type Pages = AsyncGenerator<ReportRow[]>;

@Injectable()
export class ExportsService {
  private readonly currency: Currency;
  /** An export outlives its route's handler, and so the route's bulkhead. */
  private readonly bulkhead: Bulkhead;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.currency = new Currency(settings.currency);
    this.bulkhead = new Bulkhead(settings.mysqlPoolSize);
  }

  /** The first page is read at once, so that an outage can still be answered with an error. */
  async open(report: Report, query: ExportQuery): Promise<Result<Readable>> {
    const { from, to, saleId, promotionId, timeZone } = query;
    if ((saleId ?? promotionId) && !report.orderKey)
      return refuse('not_found', 'Top-ups and payouts belong to no sale.');
    if (to) await this.outwaitCommits(to);
    const after = from ? idFloor(from) : '';
    // What is created meanwhile is left out, or an export during a rush would never end.
    const before = idFloor(new Date(Math.min(to?.getTime() ?? Infinity, this.clock.now().getTime() + 1)));
    const saleIds = (saleId ?? promotionId) ? await this.read((sql) => saleIdsOf(sql, query)) : undefined;
    if (saleIds?.length === 0) return refuse('not_found', 'No sale fits that saleId or promotionId.');

    const pages = saleIds
      ? this.pagesOfSales(report, saleIds, after, before)
      : this.pages(report, after, before);
    return Readable.from(this.lines(report, timeZone, await pages.next(), pages), { objectMode: false });
  }

  /** A row that commits late would otherwise be neither in the export of its period nor in that of the next. */
  private async outwaitCommits(to: Date): Promise<void> {
    const agoMs = this.clock.now().getTime() - to.getTime();
    if (agoMs >= 0 && agoMs < COMMIT_LAG_MS) await sleep(COMMIT_LAG_MS - agoMs);
  }

  /** A page is read only when the client has taken the last, and no connection is held in between. */
  private async *lines(
    { columns }: Report,
    timeZone: string | undefined,
    first: IteratorResult<ReportRow[]>,
    pages: Pages,
  ) {
    const writers = Object.values(columns);
    const locale = { currency: this.currency, offsetMsAt: offsetsOf(timeZone ?? 'UTC') };
    const headers = Object.keys(columns).map((name) =>
      timeZone ? name.replace(/Utc$/, ` (${timeZone})`) : name,
    );
    yield csvHeader(headers);
    for (let page = first; !page.done; page = await pages.next())
      yield csvLines(page.value.map((row) => writers.map((write) => write(row as never, locale))));
  }

  private pages(report: Report, start: string, before: string): Pages {
    const rowsAfter = (after: string) =>
      this.read((sql) => readReport(sql, report, after, before, PAGE_SIZE));
    return keysetPages(start, PAGE_SIZE, rowsAfter, ({ id }) => id);
  }

  /** It goes by the sales' orders, so it takes no longer for whatever else is stored. */
  private async *pagesOfSales(report: Report, saleIds: string[], start: string, before: string): Pages {
    for (const saleId of saleIds) {
      const idsAfter = (after: string) =>
        this.read((sql) => orderIdsOf(sql, saleId, after, before, PAGE_SIZE));
      for await (const ids of keysetPages('', PAGE_SIZE, idsAfter, (id) => id))
        yield await this.read((sql) => readReportOf(sql, report, ids, start, before));
    }
  }

  private read<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.bulkhead.run(() => this.database.session(work));
  }
}

/** Asking a zone is slow, and clocks change only on the minute. */
function offsetsOf(timeZone: string): Locale['offsetMsAt'] {
  const zone = present(zoneNamed(timeZone));
  const offsets = new LRUCache<number, number>({
    max: 100,
    memoMethod: (minute) => zone.offset(minute * MINUTE_MS) * MINUTE_MS,
  });
  return (time) => offsets.memo(Math.floor(time.getTime() / MINUTE_MS));
}
