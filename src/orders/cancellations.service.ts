import { Injectable } from '@nestjs/common';
import {
  type ActionLogWriter,
  chunks,
  Database,
  groupBy,
  keysetPages,
  type LoggedAction,
  Refusal,
  refuse,
  type Result,
  sum,
} from '../platform';
import { type AdminSaleView, SaleControlService, SalesService } from '../seckill';
import { ORDERS_PER_BATCH, type OrderStep, OrderStepsService } from './order-steps.service';
import type { Canceller } from './order.entities';
import type { CloseSaleDto } from './orders.dto';
import { type OrderRef, OrdersRepository } from './orders.repository';
import { type OrderView, shownTo } from './orders.view';

type Cancel = OrderStep & Canceller;

@Injectable()
export class CancellationsService {
  private readonly cancels = this.steps.queue('cancel', async (tx, cancels: (Cancel & LoggedAction)[]) => {
    const orders = await this.steps.lockWithStock(tx, cancels);
    return {
      decide(cancel): Result<OrderView> {
        const order = orders.get(cancel.order.id);
        orders.cancel(order, cancel, tx.now);
        return order.status === 'cancelled'
          ? orders.view(order)
          : refuse('invalid_state', `The order is ${order.status}.`);
      },
      write: orders.write,
    };
  });

  private readonly sweeps = this.steps.queue('cancel-all', async (tx, cancels: Cancel[]) => {
    const orders = await this.steps.lockWithStock(tx, cancels);
    return {
      decide: (cancel) => orders.cancel(orders.get(cancel.order.id), cancel, tx.now),
      write: orders.write,
    };
  });

  constructor(
    private readonly database: Database,
    private readonly orders: OrdersRepository,
    private readonly steps: OrderStepsService,
    private readonly control: SaleControlService,
    private readonly sales: SalesService,
  ) {}

  /** A user may cancel their own order. An operator may cancel anyone's, and that is logged. */
  async cancel(
    id: string,
    by: { userId?: string; operator?: string; logAction?: ActionLogWriter },
  ): Promise<Result<OrderView>> {
    const { userId, operator, logAction } = by;
    const order = await this.steps.find(id, userId);
    if (order instanceof Refusal) return order;
    const view = await this.cancels.add({ order, reason: 'requested', operator, logAction });
    return view instanceof Refusal ? view : shownTo(userId, view);
  }

  /** Cancels those that still await payment, and returns how many did. */
  async cancelAll(orders: OrderRef[], canceller: Canceller): Promise<number> {
    let cancelled = 0;
    for (const some of chunks(orders, ORDERS_PER_BATCH)) {
      const bySale = [...groupBy(some, ({ saleId }) => saleId).values()];
      const moved = await Promise.all(
        bySale.map((own) => this.sweeps.addAll(own.map((order) => ({ order, ...canceller })))),
      );
      cancelled += sum(moved.flat(), Number);
    }
    return cancelled;
  }

  /** There may be any number of unpaid orders, so they are cancelled after the close, in batches of their own. */
  async closeSale(
    saleId: string,
    { cancelUnpaid }: CloseSaleDto,
    operator: string,
  ): Promise<Result<AdminSaleView>> {
    const closed = await this.control.close(saleId);
    if (closed instanceof Refusal || !cancelUnpaid) return closed;
    await this.cancelUnpaidOf(saleId, operator);
    return this.sales.find(saleId);
  }

  async cancelUnpaidOf(saleId: string, operator: string): Promise<void> {
    const after = (id: string) =>
      this.database.session((sql) => this.orders.unpaidOfSale(sql, saleId, id, ORDERS_PER_BATCH));
    for await (const unpaid of keysetPages('', ORDERS_PER_BATCH, after, ({ id }) => id))
      await this.cancelAll(unpaid, { reason: 'sale_closed', operator });
  }
}
