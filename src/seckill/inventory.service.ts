import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { forEachGate, outwaitQuiet } from '../gate';
import { distinct, type Locking, type Sql, type Tx, underLock } from '../platform';
import { InventoryRepository } from './inventory.repository';
import { type Buyer, LockedStock } from './locked-stock';
import { LockedQuotas } from './quotas/locked-quotas';
import type { QuotaUser } from './quotas/quota.entities';
import { QuotasRepository } from './quotas/quotas.repository';
import { SaleGate } from './sale-gate';
import { SalesRepository } from './sales.repository';

@Injectable()
export class InventoryService {
  private readonly knownQuotaIds = new LRUCache<string, string>({ max: 10_000 });
  /** For a sale of a promotion that this process has locked before. */
  readonly quotaIdOf = (saleId: string) => this.knownQuotaIds.get(saleId);

  constructor(
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryRepository,
    private readonly gate: SaleGate,
    private readonly quotas: QuotasRepository,
  ) {}

  /**
   * Locks the buyers' sales, which guard their holdings too, and then those sales' quotas. A quota that is not
   * known beforehand takes a second round trip.
   */
  lock(tx: Tx, buyers: Buyer[]): Locking<LockedStock> {
    const saleIds = distinct(buyers.map(({ saleId }) => saleId));
    const expected = quotaIdsOf(saleIds.map((id) => ({ id, quotaId: this.quotaIdOf(id) })));
    const locking = this.sales.lockStocks(tx, saleIds);
    return underLock(
      locking,
      [this.inventory.holdingsOf(tx, buyers), this.lockQuotas(tx, expected, buyers)],
      async (stocks, holdings, quotas) => {
        const actual = quotaIdsOf(stocks.map(({ sale }) => sale));
        if ([...actual.keys()].every((saleId) => expected.has(saleId)))
          return new LockedStock(tx.now, stocks, holdings, quotas);
        for (const [saleId, quotaId] of actual) this.knownQuotaIds.set(saleId, quotaId);
        return new LockedStock(tx.now, stocks, holdings, await this.lockQuotas(tx, actual, buyers));
      },
    );
  }

  /** The same with no lock, for telling a buyer where they stand. Nothing may be written from it. */
  async read(sql: Sql, buyers: Buyer[]): Promise<LockedStock> {
    const saleIds = distinct(buyers.map(({ saleId }) => saleId));
    const [stocks, holdings] = await Promise.all([
      this.sales.stocksOf(sql, saleIds),
      this.inventory.holdingsOf(sql, buyers),
    ]);
    const quotaIds = quotaIdsOf(stocks.map(({ sale }) => sale));
    const quotas = await Promise.all([
      this.quotas.findAll(sql, [...quotaIds.values()]),
      this.quotas.holdingsOf(sql, quotaUsersOf(buyers, quotaIds)),
    ]);
    return new LockedStock(sql.now, stocks, holdings, new LockedQuotas(...quotas));
  }

  write(tx: Tx, { changes, quotas }: LockedStock): void {
    this.quotas.queueHoldings(tx, quotas.changed);
    this.inventory.queueChanges(tx, changes);
    this.sales.queueSoldOut(tx, changes.soldOut);
    if (changes.toPush.size > 0)
      tx.afterCommit(() => forEachGate([...changes.toPush], (stock) => this.gate.push(stock, tx.now)));
    for (const sale of changes.awaited) tx.afterCommit(() => outwaitQuiet(sale, tx.now));
  }

  private async lockQuotas(
    tx: Tx,
    quotaIds: Map<string, string>,
    buyers: Buyer[],
  ): Promise<LockedQuotas | undefined> {
    if (quotaIds.size === 0) return undefined;
    const locking = this.quotas.lock(tx, [...quotaIds.values()]);
    const quotas = await underLock(
      locking,
      [this.quotas.holdingsOf(tx, quotaUsersOf(buyers, quotaIds))],
      (...rows) => new LockedQuotas(...rows),
    );
    // A sale whose quota is someone else's is as busy as if its own row were.
    for (const [saleId, quotaId] of quotaIds) if (tx.skipped.has(quotaId)) tx.skipped.add(saleId);
    return quotas;
  }
}

function quotaUsersOf(buyers: Buyer[], quotaIds: Map<string, string>): QuotaUser[] {
  return buyers.flatMap(({ saleId, userId }) => {
    const quotaId = quotaIds.get(saleId);
    return quotaId ? { quotaId, userId } : [];
  });
}

/** By sale, for those that have one. */
function quotaIdsOf(sales: { id: string; quotaId?: string | null }[]): Map<string, string> {
  return new Map(sales.flatMap(({ id, quotaId }) => (quotaId ? [[id, quotaId]] : [])));
}
