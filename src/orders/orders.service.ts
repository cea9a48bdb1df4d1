import { Injectable } from '@nestjs/common';
import {
  Database,
  newestFirst,
  type Page,
  present,
  Refusal,
  refuse,
  type Result,
  type Sql,
  type Tx,
} from '../platform';
import { type AdminSaleView, SaleControlService, SalesService } from '../seckill';
import { Order } from './order.entities';
import { OrderLifecycle } from './order-lifecycle';
import type { CloseSaleDto, OrdersQuery } from './orders.dto';
import { orderView, type OrderView, withPayments } from './orders.view';

const CANCEL_BATCH = 500;

/** Where a method takes a `userId`, another user's order is not found. Operators pass none. */
@Injectable()
export class OrdersService {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: OrderLifecycle,
    private readonly control: SaleControlService,
    private readonly sales: SalesService,
  ) {}

  find(id: string, userId?: string): Promise<Result<OrderView>> {
    return this.database.session(async (sql) => {
      const order = ownedBy(await sql.byId(Order, id), userId);
      return order instanceof Refusal ? order : this.show(sql, order);
    });
  }

  list(query: OrdersQuery): Promise<Page<OrderView>> {
    const { saleId, userId, status } = query;
    return this.database.session(async (sql) => {
      const page = await newestFirst(sql, Order, { saleId, userId, status }, query);
      return { ...page, items: await withPayments(sql, page.items, orderView) };
    });
  }

  async lock(tx: Tx, id: string, userId?: string): Promise<Result<Order>> {
    return ownedBy(await tx.lockOne(Order, id), userId);
  }

  async show(sql: Sql, order: Order): Promise<OrderView> {
    return present((await withPayments(sql, [order], orderView))[0]);
  }

  cancel(id: string, userId?: string): Promise<Result<OrderView>> {
    return this.database.transaction(async (tx) => {
      const order = await this.lock(tx, id, userId);
      if (order instanceof Refusal) return order;
      await this.lifecycle.advance(tx, [order], 'cancel');
      return order.status === 'cancelled'
        ? orderView(order)
        : refuse('invalid_state', `The order is ${order.status}.`);
    });
  }

  /** Orders are locked before their sale, so they are cancelled after the close, in batches of their own. */
  async closeSale(saleId: string, { cancelUnpaid }: CloseSaleDto): Promise<Result<AdminSaleView>> {
    const closed = await this.control.close(saleId);
    if (closed instanceof Refusal || !cancelUnpaid) return closed;
    for (let afterId: string | undefined = ''; afterId !== undefined;)
      afterId = await this.cancelSome(saleId, afterId);
    return this.sales.find(saleId);
  }

  /** Returns where to go on from, if there may be more. */
  private cancelSome(saleId: string, afterId: string): Promise<string | undefined> {
    return this.database.transaction(async (tx) => {
      const rows = await tx.rows<Pick<Order, 'id'>>(
        `SELECT id FROM orders WHERE saleId = ? AND status = 'awaiting_payment' AND id > ? ORDER BY id LIMIT ?`,
        [saleId, afterId, CANCEL_BATCH],
      );
      await this.lifecycle.advance(
        tx,
        await tx.lock(
          Order,
          rows.map(({ id }) => id),
        ),
        'cancel',
      );
      return rows[CANCEL_BATCH - 1]?.id;
    });
  }
}

function ownedBy(order: Order | undefined, userId: string | undefined): Result<Order> {
  return order && (userId ?? order.userId) === order.userId ? order : refuse('not_found');
}
