import { Injectable } from '@nestjs/common';
import {
  type Order,
  type OrderRef,
  ORDERS_PER_BATCH,
  type OrderStep,
  OrderStepsService,
  saleOfStep,
} from '../orders';
import {
  type ActionLogWriter,
  type Batch,
  Batching,
  byId,
  distinct,
  idsOf,
  joinTrace,
  type LoggedAction,
  type Tx,
  underLock,
} from '../platform';
import { SalesRepository } from '../seckill';
import { CheckoutsRepository } from './checkouts.repository';
import { LockedCheckouts } from './locked-checkouts';

type CheckoutStep<T> = (checkouts: LockedCheckouts, order: Order) => T;

interface Member extends OrderStep, Partial<LoggedAction> {
  step: CheckoutStep<unknown>;
}

/**
 * Changes orders' checkouts in batches, under the orders' row locks. No such change frees a unit, so no sale is
 * locked.
 */
@Injectable()
export class CheckoutStepsService {
  private readonly queue = this.batching.queue({
    name: 'checkout',
    size: ORDERS_PER_BATCH,
    rowOf: ({ order }: Member) => order.id,
    homeOf: saleOfStep,
    open: (tx, members) => this.open(tx, members),
  });

  constructor(
    private readonly batching: Batching,
    private readonly orders: OrderStepsService,
    private readonly checkouts: CheckoutsRepository,
    private readonly sales: SalesRepository,
  ) {}

  take<T>(order: OrderRef, step: CheckoutStep<T>, logAction?: ActionLogWriter): Promise<T> {
    return this.queue.add({ order, step, logAction }) as Promise<T>;
  }

  private open(tx: Tx, members: Member[]): Promise<Batch<Member, unknown>> {
    const refs = members.map(({ order }) => order);
    const saleIds = distinct(refs.map(({ saleId }) => saleId));
    return underLock(
      this.orders.lock(tx, idsOf(refs)),
      [this.checkouts.ofOrders(tx, refs), this.sales.findAll(tx, saleIds)],
      (orders, rows, sales) => {
        const checkouts = new LockedCheckouts(tx.now, orders, rows, byId(sales));
        return {
          decide: ({ order, step }: Member) => {
            const locked = orders.get(order.id);
            joinTrace(locked.trace);
            return step(checkouts, locked);
          },
          write: () => {
            orders.write();
            this.checkouts.queueSave(tx, [...checkouts.changed]);
          },
        };
      },
    );
  }
}
