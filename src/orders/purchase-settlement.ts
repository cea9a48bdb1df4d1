import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { type Outcome, type SettlementBatch, skipQuiet, type UnlockedBatch } from '../gate';
import { type Locking, type Tx, underLock } from '../platform';
import {
  type Buyer,
  InventoryService,
  type KeyName,
  type LockedStock,
  type PurchaseKey,
  saleImageOf,
  type Units,
  UnlockedStock,
} from '../seckill';
import { eventsOfNew, newOrder } from './new-order';
import type { Order } from './order.entities';
import {
  fingerprintOf,
  type PurchaseRequest,
  type PurchaseEntry,
  type AdmittedPrice,
  type PurchaseWin,
  weightWith,
} from './purchase-entry';
import { brokenRule, keepsOldTerms, MAX_BOUND_KEYS, standingOf } from './purchase-rules';
import { nameOfKey, PurchasesRepository } from './purchases.repository';

/**
 * Turns a batch of purchases into orders, in one MySQL transaction. The batch comes from the journal, or straight
 * from requests on the direct path. The rules are applied again, and the stock is counted under the sale's row lock,
 * which prevents overselling. The gate's `SettlementService` calls `open`, then for each entry `earlierWin` or else
 * `decide`, and then `write`. It commits, and only then are the buyers answered.
 */
@Injectable()
export class PurchaseSettlement {
  constructor(
    private readonly inventory: InventoryService,
    private readonly purchases: PurchasesRepository,
    private readonly outbox: Outbox,
  ) {}

  /** An entry from a broken gate may lack its `ask`. */
  weightOf({ ask }: PurchaseEntry): number {
    return weightWith(ask?.metadata);
  }

  commonRowOf(saleId: string): string | undefined {
    return this.inventory.quotaIdOf(saleId);
  }

  open(
    tx: Tx,
    entries: PurchaseEntry[],
  ): Locking<SettlementBatch<PurchaseRequest, AdmittedPrice, PurchaseWin>> {
    return underLock(this.inventory.lock(tx, entries.map(buyerOf)), [], async (stock) => {
      skipQuiet(tx, stock.sales);
      // Only the entry of someone who has bought before can be a replay or a repeat.
      const returning = entries.filter((entry) => stock.holdingOf(buyerOf(entry)));
      const earlier = returning.map((entry) => ({
        ...buyerOf(entry),
        purchaseId: entry.boundTo ?? entry.id,
      }));
      const [orders, keys] = await Promise.all([
        this.purchases.ordersOf(tx, earlier),
        this.purchases.usedKeys(
          tx,
          returning.map(keyOf).filter((key) => key !== undefined),
        ),
      ]);
      return new PurchaseBatch(tx, stock, orders, keys, (newOrders, newKeys) => {
        this.inventory.write(tx, stock);
        this.store(tx, newOrders, newKeys);
      });
    });
  }

  /** A crowd's first purchases, by the same rules. The sale is locked only for the commit, which checks the stock. */
  async openUnlocked(
    tx: Tx,
    entries: PurchaseEntry[],
  ): Promise<UnlockedBatch<PurchaseRequest, AdmittedPrice, PurchaseWin>> {
    const stock = new UnlockedStock(tx.now, await this.inventory.read(tx, entries.map(buyerOf)));
    const batch = new PurchaseBatch(tx, stock.copy, new Map(), new Map(), (newOrders, newKeys) => {
      this.inventory.writeUnlocked(tx, stock);
      this.store(tx, newOrders, newKeys);
    });
    const winOnly = (outcome: Outcome<PurchaseWin>) => ('win' in outcome ? outcome : undefined);
    return {
      win: (entry, atMs) =>
        entry.ask && !entry.boundTo
          ? stock.reserveWith(unitsOf(entry), atMs, () => winOnly(batch.decide(entry, atMs)))
          : undefined,
      imageOf: (saleId) => batch.imageOf(saleId),
      write: batch.write,
    };
  }

  private store(tx: Tx, orders: Order[], keys: PurchaseKey[]): void {
    this.purchases.queueInsert(tx, orders, keys);
    this.outbox.emit(tx, eventsOfNew(orders));
  }
}

class PurchaseBatch implements SettlementBatch<PurchaseRequest, AdmittedPrice, PurchaseWin> {
  private readonly newOrders: Order[] = [];
  private readonly newKeys: PurchaseKey[] = [];
  readonly write = () => this.store(this.newOrders, this.newKeys);

  constructor(
    private readonly tx: Tx,
    private readonly stock: LockedStock,
    private readonly ordersByPurchase: Map<string, Order>,
    private readonly usedKeys: Map<string, PurchaseKey>,
    private readonly store: (orders: Order[], keys: PurchaseKey[]) => void,
  ) {}

  earlierWin(entry: PurchaseEntry): Outcome<PurchaseWin> | undefined {
    const order = this.ordersByPurchase.get(entry.id);
    return order && { win: winOf(order) };
  }

  decide(entry: PurchaseEntry, admittedAtMs: number): Outcome<PurchaseWin> {
    const { ask, grant } = entry;
    const key = keyOf(entry);
    if (key && entry.boundTo) return this.bind(key, ask, entry.boundTo);
    // The key was used before. The API then looks up that purchase and returns it.
    if (key && this.usedKeys.has(nameOfKey(key))) return { reason: 'purchase_in_progress' };
    const stock = this.stock.of(entry.subjectId);
    if (!stock) return { reason: 'not_found' };

    const { sale } = stock;
    const units = unitsOf(entry);
    const atMs = Math.max(admittedAtMs, sale.createdAt.getTime());
    const unitPrice = grant && keepsOldTerms(entry, sale) ? grant.price : sale.price;
    const reason = brokenRule(entry, { stock, standing: standingOf(this.stock, units), unitPrice, atMs });
    if (reason) return { reason };

    const order = newOrder(entry, sale, unitPrice, this.tx.now);
    this.stock.reserve(units, atMs);
    if (order.status === 'paid') this.stock.confirm(units);
    if (key) this.useKey(key, fingerprintOf(ask), entry.id);
    this.newOrders.push(order);
    this.ordersByPurchase.set(entry.id, order);
    return { win: winOf(order) };
  }

  imageOf(saleId: string) {
    const stock = this.stock.of(saleId);
    return stock && saleImageOf(stock, this.tx.now);
  }

  /** This entry buys nothing, and only ties a new key to an earlier purchase, unless that was rejected. */
  private bind(
    key: KeyName,
    { fingerprint = '' }: PurchaseRequest,
    purchaseId: string,
  ): Outcome<PurchaseWin> {
    const isRoom = (this.stock.holdingOf(key)?.boundKeys ?? 0) < MAX_BOUND_KEYS;
    if (isRoom && this.ordersByPurchase.has(purchaseId) && !this.usedKeys.has(nameOfKey(key))) {
      this.useKey(key, fingerprint, purchaseId);
      this.stock.countBoundKey(key);
    }
    return { win: null };
  }

  private useKey({ saleId, userId, digest }: KeyName, fingerprint: string, purchaseId: string): void {
    const key = { saleId, userId, digest, fingerprint, purchaseId };
    this.usedKeys.set(nameOfKey(key), key);
    this.newKeys.push(key);
  }
}

const winOf = ({ id, payBy, status }: Order): PurchaseWin => [id, payBy.getTime(), status];
const buyerOf = ({ subjectId, userId }: PurchaseEntry): Buyer => ({ saleId: subjectId, userId });
const unitsOf = ({ subjectId: saleId, userId, id: purchaseId, ask }: PurchaseEntry): Units => ({
  saleId,
  userId,
  purchaseId,
  quantity: ask.quantity,
});
const keyOf = ({ subjectId, userId, key }: PurchaseEntry): KeyName | undefined =>
  key === undefined ? undefined : { saleId: subjectId, userId, digest: key };
