import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import {
  Batching,
  type BatchQueue,
  byId,
  Database,
  idsOf,
  isAlias,
  type Locking,
  type OpenBatch,
  Outage,
  type Result,
  type Tx,
  underLock,
} from '../platform';
import { ProviderTasksRepository } from '../providers';
import { type Buyer, InventoryService } from '../seckill';
import { LockedOrders } from './locked-orders';
import { type Order, ownedBy } from './order.entities';
import { type OrderRef, OrdersRepository } from './orders.repository';
import { PaymentsRepository } from './payments.repository';
import { PurchasesRepository } from './purchases.repository';

export const ORDERS_PER_BATCH = 500;

/** A step that someone wants an order to take. */
export interface OrderStep {
  order: OrderRef;
}

export const saleOfStep = ({ order }: OrderStep) => order.saleId;

/** What paying, cancelling, refunding and expiry have in common: finding orders, and locking them in batches. */
@Injectable()
export class OrderStepsService {
  private readonly refOf = this.database.batchedFind((sql, ids) => this.orders.refsOf(sql, ids));

  constructor(
    private readonly database: Database,
    private readonly batching: Batching,
    private readonly orders: OrdersRepository,
    private readonly payments: PaymentsRepository,
    private readonly purchases: PurchasesRepository,
    private readonly inventory: InventoryService,
    private readonly tasks: ProviderTasksRepository,
    private readonly outbox: Outbox,
  ) {}

  /** With a `userId`, another user's order is not found. Operators pass none. */
  async find(id: string, userId?: string): Promise<Result<OrderRef>> {
    return ownedBy(await this.refOf(id), userId);
  }

  /** For the `homeOf` of a batch whose members know only their order's id. */
  readonly saleOfOrder = async ({ orderId }: { orderId: string }) =>
    (await this.refOf(orderId))?.saleId ?? '';

  /** A queue for one kind of step that may move stock. Its `open` must begin with `lockWithStock`. */
  queue<Member extends OrderStep, Out>(name: string, open: OpenBatch<Member, Out>): BatchQueue<Member, Out> {
    return this.batching.queue({
      name,
      size: ORDERS_PER_BATCH,
      subjectOf: saleOfStep,
      homeOf: saleOfStep,
      commonRowOf: this.inventory.quotaIdOf,
      rowOf: ({ order }) => order.id,
      open,
    });
  }

  /** For a step that frees no unit. It leaves the sales unlocked, so it never waits for their purchases. */
  lock(tx: Tx, ids: string[]): Locking<LockedOrders> {
    return this.open(tx, ids, []);
  }

  lockWithStock(tx: Tx, steps: OrderStep[]): Locking<LockedOrders> {
    const refs = steps.map(({ order }) => order);
    return this.open(tx, idsOf(refs), refs);
  }

  /** Returns a test of whether one of these expired orders may take units again, given its buyer's open purchase. */
  async retakeRule(tx: Tx, { stock }: LockedOrders, steps: OrderStep[]): Promise<(order: Order) => boolean> {
    const openIdOf = (buyer: Buyer) => stock.holdingOf(buyer)?.openPurchaseId ?? '';
    const buyers = steps.map(({ order }) => order).filter(openIdOf);
    const purchases = buyers.map((buyer) => ({ ...buyer, purchaseId: openIdOf(buyer) }));
    const open = await this.purchases.ordersOf(tx, purchases);
    return (order) => stock.mayRetake(order, open.get(openIdOf(order))?.quantity ?? 0, tx.now.getTime());
  }

  /** Nobody waits for an order, least of all while holding its sale: a step on a busy one comes back later. */
  private open(tx: Tx, ids: string[], buyers: Buyer[]): Locking<LockedOrders> {
    const locking = this.inventory.lock(tx, buyers);
    return underLock(locking, [this.orders.lock(tx, ids, 'skip')], async (stock, orders) => {
      // If a buyer was erased since their order was found, their holding was read under a user id that is gone.
      const wasErased = ({ userId }: Order) =>
        isAlias(userId) && !buyers.some((each) => each.userId === userId);
      if (buyers.length > 0 && orders.some(wasErased)) throw new Outage('A buyer was erased meanwhile');
      const [payments, owed] = await this.orders.moneyOf(tx, orders);
      return new LockedOrders(stock, byId(orders), payments, owed, (changes) => {
        this.payments.queueInsert(tx, changes.payments);
        this.orders.queueChanges(tx, changes);
        this.tasks.queueSet(tx, changes.tasks);
        this.tasks.queueDelete(tx, changes.endedTasks);
        this.outbox.emit(tx, changes.events);
        this.inventory.write(tx, stock);
      });
    });
  }
}
