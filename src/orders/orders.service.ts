import { Injectable } from '@nestjs/common';
import { Database, mapPage, type Page, PageQuery, Refusal, type Result, type Sql } from '../platform';
import { CheckoutLooksService } from './checkout-looks.service';
import { type Order, ownedBy } from './order.entities';
import type { OrdersQuery } from './orders.dto';
import { OrdersRepository } from './orders.repository';
import { orderView, type OrderView, shownTo } from './orders.view';

@Injectable()
export class OrdersService {
  constructor(
    private readonly database: Database,
    private readonly orders: OrdersRepository,
    private readonly looks: CheckoutLooksService,
  ) {}

  /** With a `userId`, another user's order is not found. Operators pass none. */
  find(id: string, userId?: string): Promise<Result<OrderView>> {
    return this.database.session(async (sql) => {
      const order = ownedBy(await this.orders.find(sql, id), userId);
      if (order instanceof Refusal) return order;
      this.looks.lookAt(order);
      return shownTo(userId, (await this.viewerOf(sql, [order]))(order));
    });
  }

  list(query: OrdersQuery): Promise<Page<OrderView>> {
    return this.database.session(async (sql) => {
      const page = await this.orders.pageOf(sql, query);
      if (query.userId !== undefined) for (const order of page.items) this.looks.lookAt(order);
      return mapPage(page, await this.viewerOf(sql, page.items));
    });
  }

  /** A crowd of buyers polls its orders, and is spared the further read. */
  async listForOperators(query: OrdersQuery): Promise<Page<OrderView>> {
    const page = await this.list(query);
    const unapplied = await this.database.session((sql) => this.orders.unappliedOf(sql, page.items));
    return mapPage(page, (view) => ({ ...view, unapplied: unapplied.get(view.id) }));
  }

  async listOwn(userId: string, query: PageQuery): Promise<Page<OrderView>> {
    return mapPage(await this.list({ ...query, userId }), (view) => shownTo(userId, view));
  }

  private async viewerOf(sql: Sql, orders: Order[]): Promise<(order: Order) => OrderView> {
    const [payments, owed] = await this.orders.moneyOf(sql, orders);
    // A refund that was made after the order was read must not make more owed than refunded.
    const owedFor = ({ id, refundedAmount }: Order) => Math.min(owed.get(id) ?? 0, refundedAmount);
    return (order) => orderView(order, payments.get(order.paymentId), owedFor(order));
  }
}
