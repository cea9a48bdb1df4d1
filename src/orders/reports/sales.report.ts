import { Injectable } from '@nestjs/common';
import { Database, Refusal, refuse, type Result, Sql } from '../../platform';
import { added, percentile, RefusalTotals, seriesOf } from '../../reports';
import { SalesRepository, Stock } from '../../seckill';
import { PromotionReportView, SaleReportView, TotalsView } from './reports.view';
import { type OrderSums, type RefundSums, SumsRepository } from './sums.repository';

/** Each report is added up from the rows in one snapshot, so it agrees with itself and with the exports. */
@Injectable()
export class SalesReport {
  constructor(
    private readonly database: Database,
    private readonly sales: SalesRepository,
    private readonly sums: SumsRepository,
    private readonly refusals: RefusalTotals,
  ) {}

  async ofSale(id: string): Promise<Result<SaleReportView>> {
    const report = await this.read(async (sql) => this.ofSales(sql, await this.sales.stocksOf(sql, [id])));
    if (report instanceof Refusal) return report;
    const { sales: _, ...own } = report;
    return own;
  }

  ofPromotion(id: string): Promise<Result<PromotionReportView>> {
    return this.read(async (sql) => this.ofSales(sql, await this.sales.stocksOfPromotion(sql, id)));
  }

  private async read<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    await this.refusals.flush();
    return this.database.snapshot(work);
  }

  private async ofSales(sql: Sql, stocks: Stock[]): Promise<Result<PromotionReportView>> {
    if (stocks.length === 0) return refuse('not_found');
    const ids = stocks.map(({ sale }) => sale.id);
    const span = await this.sums.spanOf(sql, ids);
    const [orders, refunds] = [await this.sums.ofOrders(sql, span), await this.sums.ofRefunds(sql, span)];
    const { waits, ...times } = await this.sums.timesOfOrders(sql, span);
    const { unapplied, unappliedOwed } = added(refunds, ['unapplied', 'unappliedOwed']);
    const sales = stocks.map((stock) => {
      const { id: saleId, sku, startsAt } = stock.sale;
      const isOwn = (sums: { saleId: string }) => sums.saleId === saleId;
      const totals = totalsOf(orders.filter(isOwn), refunds.filter(isOwn));
      return { saleId, sku, startsAt, ...totals, soldOutAt: stock.soldOutAt(sql.now.getTime()) };
    });
    return {
      ...totalsOf(orders, refunds),
      unapplied: { received: unapplied, owed: unappliedOwed },
      ...sellOutOf(stocks, sql.now),
      secondsToPay: waits.length > 0 ? { median: percentile(waits, 0.5), p90: percentile(waits, 0.9) } : null,
      refusals: await this.refusals.totalsOf(sql, ids),
      ...seriesOf(times),
      sales,
    };
  }
}

function totalsOf(orders: OrderSums[], refunds: RefundSums[]): TotalsView {
  return {
    ...added(orders, ['ordered', 'paid', 'expired', 'cancelled', 'awaitingPayment', 'revenue', 'refunded']),
    ...added(refunds, ['owed']),
  };
}

/** A sale may be created after its start, and cannot have opened before that. */
function sellOutOf(stocks: Stock[], now: Date): Pick<SaleReportView, 'soldOutAt' | 'msToSellOut'> {
  let [lastMs, longestMs] = [0, 0];
  for (const stock of stocks) {
    const atMs = stock.soldOutAt(now.getTime())?.getTime();
    if (atMs === undefined) return { soldOutAt: null, msToSellOut: null };
    lastMs = Math.max(lastMs, atMs);
    longestMs = Math.max(longestMs, atMs - Math.max(+stock.opensAt, +stock.sale.createdAt));
  }
  return { soldOutAt: new Date(lastMs), msToSellOut: longestMs };
}
