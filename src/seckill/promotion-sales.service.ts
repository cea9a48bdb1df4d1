import { Injectable } from '@nestjs/common';
import type { Refusal, Tx } from '../platform';
import { TIMES } from './postponement';
import { SaleWrites } from './sale-writes';
import type { Sale } from './sale.entities';
import { SalesRepository } from './sales.repository';
import type { Stock } from './stock';

/** Changes all of a promotion's sales at once, in the caller's transaction. */
@Injectable()
export class PromotionSalesService {
  constructor(
    private readonly sales: SalesRepository,
    private readonly writes: SaleWrites,
  ) {}

  /** Changes those that are not closed. One refusal stops it all. */
  async change(
    tx: Tx,
    promotionId: string,
    columns: (keyof Sale)[],
    change: (sale: Sale) => Refusal | void,
  ): Promise<Refusal | undefined> {
    const stocks = (await this.lock(tx, promotionId)).filter(({ sale }) => !sale.closedAt);
    const delivered = stocks.filter(({ sale }) => sale.delivery !== null);
    for (const stock of stocks) {
      stock.beginEdit(tx.now);
      const refusal = change(stock.sale);
      if (refusal) return refusal;
    }
    const losing = delivered.filter(({ sale }) => sale.delivery === null);
    const undelivered = await this.writes.whyDeliveryStays(tx, losing);
    if (undelivered) return undelivered;
    this.writes.save(tx, stocks, columns);
    return undefined;
  }

  async lock(tx: Tx, promotionId: string): Promise<Stock[]> {
    return this.sales.lockStocks(tx, await this.sales.idsOfPromotion(tx, promotionId));
  }

  /** Stores sales that `lock` gave and that were moved since, or were closed with their slot. */
  async saveRescheduled(tx: Tx, stocks: Stock[]): Promise<void> {
    this.sales.queueEditedReleases(
      tx,
      stocks.flatMap(({ releases }) => releases),
    );
    for (const stock of stocks) await this.writes.keepRemoved(tx, stock);
    this.writes.save(tx, stocks, [...TIMES, 'removed', 'slot', 'closedAt']);
  }
}
