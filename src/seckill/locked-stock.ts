import { indexBy, present } from '../platform';
import { LockedQuotas } from './quotas/locked-quotas';
import type { QuotaUser } from './quotas/quota.entities';
import type { Pass } from './rooms/pass.entity';
import { type Holding, Release, type Sale } from './sale.entities';
import type { Stock } from './stock';

export type Buyer = Pick<Holding, 'saleId' | 'userId'>;

/** Units of one purchase. */
export interface Units extends Buyer {
  purchaseId: string;
  quantity: number;
}

export class StockChanges {
  readonly sales = new Set<Sale>();
  readonly holdings = new Set<Holding>();
  readonly soldOut: Release[] = [];
  readonly usedPasses: Pass[] = [];
  /** By sale. */
  readonly paidUnits = new Map<string, number>();
  /** The sales whose gates must be told. A purchase's settlement tells its gate by itself. */
  readonly toPush = new Set<Stock>();
  /** The sales in which a client waits until every process shows that units have come back. */
  readonly awaited = new Set<Sale>();
  /** The sales whose counts of tickets have changed. */
  readonly lines = new Set<Stock>();
}

export const nameOfBuyer = ({ saleId, userId }: Buyer) => `${saleId}:${userId}`;

/** Sales under their row locks, with some buyers' holdings and quotas. It is the only code that moves stock, all in memory. */
export class LockedStock {
  readonly changes = new StockChanges();
  private readonly stocks: Map<string, Stock>;
  private readonly holdings: Map<string, Holding>;

  constructor(
    private readonly now: Date,
    stocks: Stock[],
    holdings: Holding[],
    readonly quotas = new LockedQuotas(),
  ) {
    this.stocks = indexBy(stocks, ({ sale }) => sale.id);
    this.holdings = indexBy(holdings, nameOfBuyer);
  }

  get sales(): Sale[] {
    return [...this.stocks.values()].map(({ sale }) => sale);
  }

  of(saleId: string): Stock | undefined {
    return this.stocks.get(saleId);
  }

  /** Nothing if the user never bought in this sale. */
  holdingOf(buyer: Buyer): Holding | undefined {
    return this.holdings.get(nameOfBuyer(buyer));
  }

  /** Whether the buyer has no row yet, in the sale or in its quota. */
  isNewcomer(buyer: Buyer): boolean {
    const user = this.quotaUserOf(buyer);
    return !this.holdingOf(buyer) && !(user && this.quotas.has(user));
  }

  /** Whether the limit of the sale's promotion, if any, leaves the buyer room for these units. */
  isWithinQuota(units: Buyer & Pick<Units, 'quantity'>): boolean {
    const user = this.quotaUserOf(units);
    return !user || this.quotas.allows(user, units.quantity);
  }

  /** Takes units for a purchase, which is then its buyer's open one. */
  reserve(units: Units, atMs: number): void {
    const stock = present(this.of(units.saleId));
    stock.countAt(atMs);
    this.editSale(units).taken += units.quantity;
    this.editHolding(units).openPurchaseId = units.purchaseId;
    this.countInQuota(units, units.quantity);
    this.changes.soldOut.push(...stock.noteSoldOut(atMs));
    const { roomId } = stock.sale;
    if (roomId) this.changes.usedPasses.push({ roomId, userId: units.userId, endsAtMs: null });
  }

  /** Reserved units are paid for. That frees none, so it alone needs no lock. */
  confirm({ saleId, quantity }: Units): void {
    this.changes.paidUnits.set(saleId, (this.changes.paidUnits.get(saleId) ?? 0) + quantity);
  }

  /** Counts a paid purchase among its user's paid units, unless that is done. */
  closePaid(units: Units): void {
    if (this.holdingOf(units)?.openPurchaseId !== units.purchaseId) return;
    const holding = this.editHolding(units);
    holding.openPurchaseId = null;
    holding.paidUnits += units.quantity;
  }

  /** Reserved units were not paid for in time, and go back on sale. */
  lapse(units: Units): void {
    const holding = this.editHolding(units);
    holding.openPurchaseId = null;
    holding.lapsedOrders++;
    this.giveBack(units, units.quantity);
  }

  /** Reserved units are given up, and go back on sale. */
  takeBack(units: Units): void {
    this.lapse(units);
    this.changes.awaited.add(this.editSale(units));
  }

  /** Some of a paid purchase's units go back on sale. */
  restock(units: Units, quantity: number): void {
    this.closePaid(units);
    this.editSale(units).sold -= quantity;
    this.editHolding(units).paidUnits -= quantity;
    this.giveBack(units, quantity);
    this.changes.awaited.add(this.editSale(units));
  }

  /** `openUnits` are those of the buyer's open purchase. A pause or an end stops only new orders. */
  mayRetake(units: Units, openUnits: number, nowMs: number): boolean {
    const stock = present(this.of(units.saleId));
    stock.countAt(nowMs);
    const held = (this.holdingOf(units)?.paidUnits ?? 0) + openUnits;
    const { closedAt, perUserLimit } = stock.sale;
    const isWithinLimits = held + units.quantity <= perUserLimit && this.isWithinQuota(units);
    const isFree = units.quantity <= stock.available(nowMs) && !stock.isWaitedFor(nowMs);
    return !closedAt && isWithinLimits && isFree;
  }

  /** Lapsed units are sold to their buyer after all. That undoes their return, and leaves `taken` alone. */
  retake(units: Units): void {
    const sale = this.editSale(units);
    sale.retaken += units.quantity;
    sale.sold += units.quantity;
    this.editHolding(units).paidUnits += units.quantity;
    this.giveBack(units, -units.quantity);
    this.changes.soldOut.push(...present(this.of(sale.id)).noteSoldOut(sale.stockAt.getTime()));
  }

  countBoundKey(buyer: Buyer): void {
    this.editHolding(buyer).boundKeys++;
  }

  /** Tickets join the line, or leave it if `by` is negative. The gate's terms say whether anyone waits. */
  countWaiting(saleId: string, by: number): void {
    const stock = present(this.of(saleId));
    const { sale } = stock;
    const wasEmpty = sale.waitingCount === 0;
    this.changeSupply(stock, () => (sale.waitingCount += by));
    this.changes.lines.add(stock);
    if (wasEmpty !== (sale.waitingCount === 0)) sale.version++;
  }

  private giveBack(buyer: Buyer, quantity: number): void {
    this.changeSupply(present(this.of(buyer.saleId)), () => (this.editSale(buyer).returned += quantity));
    this.countInQuota(buyer, -quantity);
  }

  /** For a change that may let a purchase win in a sale that was shut. */
  private changeSupply(stock: Stock, change: () => void): void {
    const shutUntilMs = stock.shutUntilMs(this.now.getTime());
    change();
    if (stock.shutUntilMs(this.now.getTime()) < shutUntilMs) stock.keepQuiet(shutUntilMs, this.now);
    this.changes.toPush.add(stock);
  }

  private countInQuota(buyer: Buyer, units: number): void {
    const user = this.quotaUserOf(buyer);
    if (user) this.quotas.add(user, units);
  }

  private quotaUserOf({ saleId, userId }: Buyer): QuotaUser | undefined {
    const quotaId = this.of(saleId)?.sale.quotaId;
    return quotaId ? { quotaId, userId } : undefined;
  }

  private editSale({ saleId }: Buyer): Sale {
    const { sale } = present(this.of(saleId));
    this.changes.sales.add(sale);
    return sale;
  }

  private editHolding({ saleId, userId }: Buyer): Holding {
    const empty: Holding = {
      saleId,
      userId,
      paidUnits: 0,
      openPurchaseId: null,
      lapsedOrders: 0,
      boundKeys: 0,
    };
    const holding = this.holdingOf(empty) ?? empty;
    this.holdings.set(nameOfBuyer(holding), holding);
    this.changes.holdings.add(holding);
    return holding;
  }
}
