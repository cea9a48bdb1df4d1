import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { overwriting, pairsIn, sortedBy, type Sql, type Tx } from '../platform';
import { type Buyer, nameOfBuyer, type StockChanges } from './locked-stock';
import { Pass } from './rooms/pass.entity';
import { Holding, PaidUnits, Sale } from './sale.entities';
import type { Reservation } from './unlocked-stock';

/** Transactions that choose the same slot wait for each other's commit. */
const PAID_UNIT_SLOTS = 16;

/** What buyers hold, and the sales' counters. No change commits without the sale's row lock, but that of the paid units. */
@Injectable()
export class InventoryRepository {
  async holdingsOf(sql: Sql, buyers: Buyer[]): Promise<Holding[]> {
    if (buyers.length === 0) return [];
    const [condition, values] = pairsIn(buyers, 'saleId', 'userId');
    return sql.rows(`SELECT * FROM holdings FORCE INDEX (PRIMARY) WHERE ${condition}`, values);
  }

  async paidUnitsOf(sql: Sql, saleIds: string[]): Promise<Map<string, number>> {
    const statement =
      'SELECT saleId, SUM(units) AS units FROM paid_units WHERE saleId IN (?) GROUP BY saleId';
    const rows = await sql.rowsIn<PaidUnits>(statement, saleIds);
    return new Map(rows.map(({ saleId, units }) => [saleId, units]));
  }

  queueChanges(tx: Tx, { sales, lines, holdings }: StockChanges): void {
    tx.queueUpdate(Sale, [...sales], ['taken', 'returned', 'retaken', 'sold', 'stockAt', 'quietUntil']);
    const ticketCounts = ['ticketCount', 'waitingCount', 'offerCount', 'reachedRank', 'lastOfferAt'] as const;
    tx.queueUpdate(
      Sale,
      [...lines].map(({ sale }) => sale),
      [...ticketCounts, 'version', 'quietUntil'],
    );
    tx.queueInsert(
      Holding,
      [...holdings],
      overwriting('paidUnits', 'openPurchaseId', 'lapsedOrders', 'boundKeys'),
    );
  }

  /** It fails if one of them exists. They are sorted, so that two batches with the same buyers do not deadlock. */
  queueNewHoldings(tx: Tx, { holdings }: StockChanges): void {
    tx.queueInsert(Holding, sortedBy([...holdings], nameOfBuyer));
  }

  queueUsedPasses(tx: Tx, { usedPasses }: StockChanges): void {
    const passes = sortedBy(usedPasses, ({ userId }) => userId);
    tx.queueInsert(Pass, passes, overwriting('endsAtMs'));
  }

  /** Counts them in sales that are locked by then. It fails if one was edited, has ended, is quiet or would have none left. */
  takeUnits(tx: Tx, reservations: Reservation[]): Promise<unknown> {
    const ids = reservations.map(({ stock }) => stock.sale.id);
    const bySale = `CASE id ${'WHEN ? THEN ? '.repeat(ids.length)} END`;
    const each = (valueOf: (reservation: Reservation) => unknown) =>
      reservations.flatMap((reservation, index) => [ids[index], valueOf(reservation)]);
    tx.queueGuard(
      Sale,
      `id IN (?) AND (version <> ${bySale} OR removed + taken - returned >= ${bySale}
         OR endsAt <= UTC_TIMESTAMP(3) OR quietUntil > UTC_TIMESTAMP(3))`,
      [ids, ...each(({ stock }) => stock.sale.version), ...each(({ released, units }) => released - units)],
    );
    return tx.run(
      `UPDATE sales FORCE INDEX (PRIMARY)
       SET taken = taken + ${bySale}, stockAt = GREATEST(stockAt, CAST(${bySale} AS DATETIME(3))) WHERE id IN (?)`,
      [...each(({ units }) => units), ...each(({ stock }) => stock.sale.stockAt), ids],
    );
  }

  queuePaidUnits(tx: Tx, { paidUnits }: StockChanges): void {
    const slot = randomInt(PAID_UNIT_SLOTS);
    const bySale = sortedBy([...paidUnits], ([saleId]) => saleId);
    const paid = bySale.map(([saleId, units]) => ({ saleId, slot, units }));
    tx.queueInsert(PaidUnits, paid, 'units = units + VALUES(units)');
  }
}
