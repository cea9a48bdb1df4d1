import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { overwriting, pairsIn, sortedBy, type Sql, type Tx } from '../platform';
import type { Buyer, StockChanges } from './locked-stock';
import { Holding, PaidUnits, Sale } from './sale.entities';

/** Transactions that choose the same slot wait for each other's commit. */
const PAID_UNIT_SLOTS = 16;

/** What buyers hold, and the sales' counters. A sale's row lock guards all of it but the paid units. */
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

  queueChanges(tx: Tx, { sales, lines, holdings, paidUnits }: StockChanges): void {
    tx.queueUpdate(Sale, [...sales], ['taken', 'returned', 'retaken', 'sold', 'stockAt', 'quietUntil']);
    const ticketCounts = ['ticketCount', 'waitingCount', 'offerCount', 'reachedRank'] as const;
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
    const slot = randomInt(PAID_UNIT_SLOTS);
    const bySale = sortedBy([...paidUnits], ([saleId]) => saleId);
    const paid = bySale.map(([saleId, units]) => ({ saleId, slot, units }));
    tx.queueInsert(PaidUnits, paid, 'units = units + VALUES(units)');
  }
}
