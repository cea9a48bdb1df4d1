import { Injectable } from '@nestjs/common';
import { forEachGate, outwaitQuiet } from '../gate';
import { chunks, distinct, type Refusal, refuse, type Tx } from '../platform';
import { cutRemoved } from './removals';
import { SaleGate } from './sale-gate';
import type { Sale } from './sale.entities';
import { SalesRepository } from './sales.repository';
import { SalesService } from './sales.service';
import type { Stock } from './stock';

/** MySQL looks each row's values up in a list of all the statement's rows. */
const ROWS_PER_UPDATE = 200;
const CHANGED_BY_EVERY_EDIT = ['stockAt', 'version', 'editedAt', 'quietUntil'] as const;

/** The last steps of an operator's change, whether to one sale or to all of a promotion's. The sales are locked. */
@Injectable()
export class SaleWrites {
  constructor(
    private readonly sales: SalesRepository,
    private readonly salesService: SalesService,
    private readonly gate: SaleGate,
  ) {}

  /** An unpaid order of these sales would have no option left to choose. */
  async whyDeliveryStays(tx: Tx, stocks: Stock[]): Promise<Refusal | undefined> {
    const views = await this.salesService.viewsOf(tx, stocks);
    return views.some(({ stock }) => stock.reserved > 0)
      ? refuse('invalid_state', 'Orders await payment, so the delivery can be changed but not removed.')
      : undefined;
  }

  /** A later start may put off units that were removed while they were on sale. They must stay removed. */
  async keepRemoved(tx: Tx, stock: Stock): Promise<void> {
    if (stock.available(tx.now.getTime()) >= 0 || stock.sale.removed === 0) return;
    this.sales.queueEditedReleases(tx, cutRemoved(stock, tx.now).releases);
    await this.sales.markRemovalsUnreleased(tx, stock.sale.id);
  }

  /** Every process shows the change by the time that it is answered. */
  save(tx: Tx, stocks: Stock[], columns: (keyof Sale)[]): void {
    const sales = stocks.map(({ sale }) => sale);
    for (const some of chunks(sales, ROWS_PER_UPDATE))
      this.sales.queueUpdate(tx, some, distinct([...columns, ...CHANGED_BY_EVERY_EDIT]));
    tx.afterCommit(() => forEachGate(stocks, (stock) => this.gate.push(stock, tx.now)));
    for (const sale of sales) tx.afterCommit(() => outwaitQuiet(sale, tx.now));
  }
}
