import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { forEachGate, outwaitQuiet } from '../gate';
import { distinct, type Locking, present, type Sql, type Tx, underLock } from '../platform';
import { InventoryRepository } from './inventory.repository';
import { type Buyer, LockedStock } from './locked-stock';
import { LockedQuotas } from './quotas/locked-quotas';
import type { Quota, QuotaUser } from './quotas/quota.entities';
import { QuotasRepository } from './quotas/quotas.repository';
import { SaleGate } from './sale-gate';
import { SalesRepository } from './sales.repository';
import type { Stock } from './stock';
import type { UnlockedStock } from './unlocked-stock';

@Injectable()
export class InventoryService {
  private readonly knownQuotaIds = new LRUCache<string, string>({ max: 10_000 });
  /** For a sale of a promotion that this process has read before. */
  readonly quotaIdOf = (saleId: string) => this.knownQuotaIds.get(saleId);

  constructor(
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryRepository,
    private readonly gate: SaleGate,
    private readonly quotas: QuotasRepository,
  ) {}

  /** Locks the buyers' sales, which guard their holdings too, and then those sales' quotas. */
  lock(tx: Tx, buyers: Buyer[]): Locking<LockedStock> {
    const locking = this.sales.lockStocks(tx, saleIdsOf(buyers));
    const reading = this.withHoldings(tx, buyers, locking, (ids) => this.quotas.lock(tx, ids));
    return underLock(locking, [reading], (_, stock) => {
      // A sale whose quota is someone else's is as busy as if its own row were.
      for (const { id, quotaId } of stock.sales) if (quotaId && tx.skipped.has(quotaId)) tx.skipped.add(id);
      return stock;
    });
  }

  /** The same with no lock. Only `writeUnlocked` may write from it. */
  read(sql: Sql, buyers: Buyer[]): Promise<LockedStock> {
    const reading = this.sales.stocksOf(sql, saleIdsOf(buyers));
    return this.withHoldings(sql, buyers, reading, (ids) => this.quotas.findAll(sql, ids));
  }

  write(tx: Tx, { changes, quotas }: LockedStock): void {
    this.quotas.queueHoldings(tx, quotas.changed);
    this.inventory.queueChanges(tx, changes);
    this.inventory.queueUsedPasses(tx, changes);
    this.inventory.queuePaidUnits(tx, changes);
    this.sales.queueSoldOut(tx, changes.soldOut);
    if (changes.toPush.size > 0)
      tx.afterCommit(() => forEachGate([...changes.toPush], (stock) => this.gate.push(stock, tx.now)));
    for (const sale of changes.awaited) tx.afterCommit(() => outwaitQuiet(sale, tx.now));
  }

  /**
   * Inserts the buyers' rows now, and locks the sales only with the commit. Whoever else changes a holding has that
   * lock, or the quota's, until their own commit. So they either see these rows, or collide with them.
   */
  writeUnlocked(tx: Tx, { copy, reservations }: UnlockedStock): void {
    const [saleIds, { changes, quotas }] = [[...reservations.keys()], copy];
    tx.home = saleIds[0];
    this.inventory.queueNewHoldings(tx, changes);
    this.quotas.queueNewHoldings(tx, quotas.changed);
    tx.atCommit(async () => {
      const steps = Promise.all([
        this.sales.lock(tx, saleIds),
        this.inventory.takeUnits(tx, [...reservations.values()]),
        // Without this, a batch in another sale of the promotion could overwrite a count that it has not seen.
        this.quotas.lock(tx, [...quotaIdsOf([...changes.sales]).values()]),
      ]);
      this.inventory.queueUsedPasses(tx, changes);
      this.inventory.queuePaidUnits(tx, changes);
      // The gates' images must have what other batches have taken meanwhile.
      for (const sale of (await steps)[0]) {
        const { stock, units } = present(reservations.get(sale.id));
        const countedAtMs = stock.sale.stockAt.getTime();
        Object.assign(stock.sale, sale, { taken: sale.taken + units });
        stock.countAt(countedAtMs);
      }
    });
  }

  /** Reads after the sales, in the same message. A quota that is not known beforehand takes a second round trip. */
  private async withHoldings(
    sql: Sql,
    buyers: Buyer[],
    readingStocks: Promise<Stock[]>,
    readQuotas: (ids: string[]) => Promise<Quota[]>,
  ): Promise<LockedStock> {
    const quotasOf = async (quotaIds: Map<string, string>) => {
      const users = quotaIds.size > 0 ? quotaUsersOf(buyers, quotaIds) : [];
      const rows = Promise.all([readQuotas([...quotaIds.values()]), this.quotas.holdingsOf(sql, users)]);
      return new LockedQuotas(...(await rows));
    };
    const expected = quotaIdsOf(saleIdsOf(buyers).map((id) => ({ id, quotaId: this.quotaIdOf(id) })));
    const [stocks, holdings, quotas] = await Promise.all([
      readingStocks,
      this.inventory.holdingsOf(sql, buyers),
      quotasOf(expected),
    ]);
    const actual = quotaIdsOf(stocks.map(({ sale }) => sale));
    if ([...actual.keys()].every((saleId) => expected.has(saleId)))
      return new LockedStock(sql.now, stocks, holdings, quotas);
    for (const [saleId, quotaId] of actual) this.knownQuotaIds.set(saleId, quotaId);
    const actualQuotas = await quotasOf(actual);
    return new LockedStock(sql.now, stocks, holdings, actualQuotas);
  }
}

const saleIdsOf = (buyers: Buyer[]) => distinct(buyers.map(({ saleId }) => saleId));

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
