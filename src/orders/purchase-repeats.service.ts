import { Injectable } from '@nestjs/common';
import { AdmissionService, type Entry, type EntryRequest } from '../gate';
import { Answer, Database, present, Refusal, refuse, type Result } from '../platform';
import { type Buyer, InventoryService, type KeyName, nameOfBuyer, saleSubject } from '../seckill';
import type { Order } from './order.entities';
import { OrderStepsService } from './order-steps.service';
import { orderedPurchaseView, pendingPurchaseView, type PurchaseView } from './orders.view';
import { fingerprintOf, type PurchaseRequest } from './purchase-entry';
import { MAX_BOUND_KEYS, type Standing, standingOf } from './purchase-rules';
import { nameOfKey, PurchasesRepository } from './purchases.repository';

export type Purchased = Result<Answer<PurchaseView>>;

export interface BuyerRequest extends Buyer {
  ask: PurchaseRequest;
  /** Of its `Idempotency-Key`. */
  digest: string | undefined;
}

/** Answers a buyer who has tried before, from MySQL. */
@Injectable()
export class PurchaseRepeatsService {
  private readonly firstUseOf = this.database.batchedRead(async (sql, names: KeyName[]) => {
    const keys = await this.purchases.usedKeys(sql, names);
    const orders = await this.purchases.ordersOf(sql, [...keys.values()]);
    return names.map((name) => {
      const key = keys.get(nameOfKey(name));
      return key && { fingerprint: key.fingerprint, order: present(orders.get(key.purchaseId)) };
    });
  });
  private readonly openOrderOf = this.database.batchedRead(async (sql, buyers: Buyer[]) => {
    const orders = await this.purchases.openOrdersOf(sql, buyers);
    return buyers.map((buyer) => orders.get(nameOfBuyer(buyer)));
  });
  private readonly standingOf = this.database.batchedRead(async (sql, requests: BuyerRequest[]) => {
    const stock = await this.inventory.read(sql, requests);
    return requests.map(({ saleId, userId, ask }) =>
      standingOf(stock, { saleId, userId, quantity: ask.quantity }),
    );
  });
  private readonly closings = this.steps.queue('close-purchase', async (tx, steps) => {
    const orders = await this.steps.lockWithStock(tx, steps);
    return { decide: ({ order }) => orders.stock.closePaid(orders.get(order.id)), write: orders.write };
  });

  constructor(
    private readonly database: Database,
    private readonly purchases: PurchasesRepository,
    private readonly steps: OrderStepsService,
    private readonly admission: AdmissionService,
    private readonly inventory: InventoryService,
  ) {}

  /** The answer to a repeat, or else what the gate must know to judge the request as a new one. */
  async lookUp(request: BuyerRequest): Promise<{ earlier: Purchased } | { standing: Standing }> {
    const earlier = await this.answerEarlier(request);
    return earlier ? { earlier } : { standing: await this.standingOf(request) };
  }

  /** `entry` is still in the journal. It is this request's own, or an earlier one's. */
  async answerPending(request: BuyerRequest, entry: Entry<PurchaseRequest>): Promise<Purchased> {
    const { saleId, userId, ask, digest } = request;
    const isRepeat = digest !== undefined && digest === entry.key;
    if (isRepeat && fingerprintOf(ask) !== fingerprintOf(entry.ask)) return refuse('idempotency_key_reused');
    const repeated = isRepeat ? undefined : await this.recall(request);
    if (repeated) return repeated;
    const purchase = pendingPurchaseView(entry.id, saleId, userId, entry.ask);
    const refusal = otherThan(purchase, ask);
    if (refusal) return refusal;
    if (digest && !isRepeat) await this.admission.bindLater(bindingOf(request, entry.id));
    return new Answer(202, purchase, `/v1/sales/${saleId}/purchases/${entry.id}`);
  }

  /** The key's purchase, or the user's open one. Nothing if there is neither. */
  async answerEarlier(request: BuyerRequest): Promise<Purchased | undefined> {
    const repeated = await this.recall(request);
    if (repeated) return repeated;
    const order = await this.awaitingPayment(request);
    if (!order) return undefined;
    const open = orderedPurchaseView(order);
    const refusal = otherThan(open, request.ask);
    if (refusal || !request.digest) return refusal ?? new Answer(200, open);
    await this.admission.bindNow(bindingOf(request, open.id));
    return (await this.recall(request)) ?? tooManyKeys(open);
  }

  /** The key's purchase as it is now, or nothing if the key is free. */
  private async recall({ saleId, userId, digest, ask }: BuyerRequest): Promise<Purchased | undefined> {
    const first = digest && (await this.firstUseOf({ saleId, userId, digest }));
    if (!first) return undefined;
    if (first.fingerprint !== fingerprintOf(ask)) return refuse('idempotency_key_reused');
    return new Answer(200, orderedPurchaseView(first.order));
  }

  /**
   * Paying does not close a purchase, because that needs the sale's row lock and most payers never ask again. It is
   * closed here, when one does.
   */
  private async awaitingPayment(buyer: Buyer): Promise<Order | undefined> {
    const order = await this.openOrderOf(buyer);
    if (order?.status === 'awaiting_payment') return order;
    if (order) await this.closings.add({ order });
    return undefined;
  }
}

/** A free key is bound to the open purchase that it is answered with, as durably as that answer. */
function bindingOf({ saleId, userId, ask, digest }: BuyerRequest, boundTo: string): EntryRequest {
  return { ...saleSubject(saleId), userId, ask: { fingerprint: fingerprintOf(ask) }, key: digest, boundTo };
}

function tooManyKeys({ id: purchaseId }: PurchaseView): Refusal {
  const detail = `Purchases in this sale were repeated with ${MAX_BOUND_KEYS} new keys. Repeat with the first key, or with none.`;
  return new Refusal('too_many_attempts', { detail, purchaseId });
}

/** Asking for the same quantity again is a repeat. Asking for another must wait for the open purchase to end. */
function otherThan({ id: purchaseId, quantity }: PurchaseView, ask: PurchaseRequest): Refusal | undefined {
  return quantity === ask.quantity ? undefined : new Refusal('purchase_in_progress', { purchaseId });
}
