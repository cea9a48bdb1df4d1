import { Injectable } from '@nestjs/common';
import { distinct, groupBy, indexBy, present, type Tx } from '../platform';
import { Holdings } from './holdings';
import { type Holding, Sale, StockMove } from './sale.entities';
import { SaleGate } from './sale-gate';

/** Units of one purchase. */
export interface Units {
  saleId: string;
  userId: string;
  purchaseId: string;
  quantity: number;
}

/** Changes the sale and the holding, and returns how many units go back on sale. */
type Change = (sale: Sale, holding: Holding, quantity: number) => number;

/** What happens to reserved units afterwards. Each change goes to MySQL first, and then to the gate. */
@Injectable()
export class Inventory {
  constructor(private readonly gate: SaleGate) {}

  /** Reserved units are paid for. */
  confirm(tx: Tx, units: Units[]): Promise<void> {
    return this.move(tx, units, { outwait: false }, (sale, holding, quantity) => {
      closePurchase(sale, holding);
      sale.sold += quantity;
      holding.paidUnits += quantity;
      return 0;
    });
  }

  /** Reserved units are given up, and go back on sale. */
  takeBack(tx: Tx, units: Units[]): Promise<void> {
    return this.move(tx, units, { outwait: true }, returnReserved);
  }

  /** Reserved units were not paid for in time, and go back on sale. No client waits to see them there. */
  lapse(tx: Tx, units: Units[]): Promise<void> {
    return this.move(tx, units, { outwait: false }, returnReserved);
  }

  /** Sold units go back on sale. */
  restock(tx: Tx, units: Units[]): Promise<void> {
    return this.move(tx, units, { outwait: true }, (sale, holding, quantity) => {
      sale.sold -= quantity;
      holding.paidUnits -= quantity;
      return quantity;
    });
  }

  private async move(tx: Tx, units: Units[], push: { outwait: boolean }, change: Change): Promise<void> {
    if (units.length === 0) return;
    const [locked, holdings] = await Promise.all([
      tx.lock(Sale, distinct(units.map(({ saleId }) => saleId))),
      Holdings.read(tx, units),
    ]);
    const sales = indexBy(locked, ({ id }) => id);
    const moves = units.map(({ saleId, userId, purchaseId, quantity }): StockMove => {
      const sale = present(sales.get(saleId));
      const holding = holdings.edit({ saleId, userId });
      const returned = change(sale, holding, quantity);
      sale.returned += returned;
      return { saleId, number: ++sale.moveCount, userId, purchaseId, returned, paidUnits: holding.paidUnits };
    });

    await tx.update(Sale, [...sales.values()], ['returned', 'sold', 'moveCount', 'openPurchases']);
    await holdings.write();
    await tx.insert(StockMove, moves);
    for (const [saleId, own] of groupBy(moves, ({ saleId }) => saleId)) {
      tx.afterCommit(() => this.gate.pushMoves(present(sales.get(saleId)), own, push));
    }
  }
}

function returnReserved(sale: Sale, holding: Holding, quantity: number): number {
  closePurchase(sale, holding);
  return quantity;
}

function closePurchase(sale: Sale, holding: Holding): void {
  sale.openPurchases--;
  holding.openPurchaseId = null;
}
