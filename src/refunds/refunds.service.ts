import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { OrderLifecycle, OrdersService, Payment, totalOf, withPayments } from '../orders';
import {
  type Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  newestFirst,
  type Page,
  present,
  Refusal,
  refuse,
  type Result,
  type Sql,
  type Tx,
} from '../platform';
import { Refund } from './refund.entity';
import { RefundIssuer } from './refund-issuer';
import type { CompleteRefundDto, FailRefundDto, RefundDto, RefundsQuery } from './refunds.dto';
import { refundView, type RefundView } from './refunds.view';

@Injectable()
export class RefundsService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly orders: OrdersService,
    private readonly lifecycle: OrderLifecycle,
    private readonly issuer: RefundIssuer,
    private readonly outbox: Outbox,
  ) {}

  request(key: IdempotencyKey, orderId: string, dto: RefundDto): Promise<Result<Answer<RefundView>>> {
    return this.idempotency.once(key, {
      create: (tx, id) => this.refundOrder(tx, id, orderId, dto),
      find: async (sql, id) => show(sql, present(await sql.byId(Refund, id))),
    });
  }

  find(id: string): Promise<Result<RefundView>> {
    return this.database.session(async (sql) => {
      const refund = await sql.byId(Refund, id);
      return refund ? show(sql, refund) : refuse('not_found');
    });
  }

  list(query: RefundsQuery, userId?: string): Promise<Page<RefundView>> {
    const { status, orderId, packetId } = query;
    return this.database.session(async (sql) => {
      const page = await newestFirst(sql, Refund, { userId, status, orderId, packetId }, query);
      return { ...page, items: await withPayments(sql, page.items, refundView) };
    });
  }

  /** What the host must still pay back through its providers. */
  async owed(): Promise<{ count: number; amount: number }> {
    const [row] = await this.database.session((sql) =>
      sql.rows<{ count: number; amount: number }>(
        `SELECT COUNT(*) AS count, COALESCE(SUM(amount), 0) AS amount FROM refunds WHERE status IN ('pending', 'failed')`,
      ),
    );
    return present(row);
  }

  complete(id: string, { reference }: CompleteRefundDto): Promise<Result<RefundView>> {
    return this.report(id, 'completed', (now) => ({ reference, completedAt: now }));
  }

  fail(id: string, { note }: FailRefundDto): Promise<Result<RefundView>> {
    return this.report(id, 'failed', () => ({ note }));
  }

  private async refundOrder(
    tx: Tx,
    id: string,
    orderId: string,
    dto: RefundDto,
  ): Promise<Result<RefundView>> {
    const order = await this.orders.lock(tx, orderId);
    if (order instanceof Refusal) return order;
    if (order.paymentId === null) return refuse('invalid_state', `The order is ${order.status}.`);
    const left = totalOf(order) - order.refundedAmount;
    const held = order.quantity - order.restockedQuantity;
    const amount = dto.amount ?? left;
    const restockQuantity = dto.restockQuantity ?? 0;
    if (amount > left || left === 0)
      return refuse('refund_exceeds_payment', `${left} is left of the payment.`);
    if (restockQuantity > held)
      return refuse('invalid_state', `restockQuantity is more than the ${held} that the order holds.`);

    const payment = present(await tx.byId(Payment, order.paymentId));
    await this.lifecycle.addRefund(tx, order, amount, restockQuantity);
    const debt = { id, userId: order.userId, amount, payment, restockQuantity, note: dto.note };
    return present((await this.issuer.issue(tx, [{ ...debt, cause: 'requested' }]))[0]);
  }

  /** Records what the provider said. The same report again changes nothing, and `completed` is final. */
  private report(id: string, status: 'completed' | 'failed', details: (now: Date) => Partial<Refund>) {
    return this.database.transaction(async (tx) => {
      const refund = await tx.lockOne(Refund, id);
      if (!refund) return refuse('not_found');
      if (refund.status === status) return show(tx, refund);
      if (refund.status === 'completed') return refuse('invalid_state', 'The refund is completed.');
      const reported = { ...refund, ...details(tx.now), status };
      await tx.update(Refund, [reported], ['status', 'note', 'reference', 'completedAt']);
      const view = await show(tx, reported);
      await this.outbox.emit(tx, { [`refund.${status}`]: [view] });
      return view;
    });
  }
}

async function show(sql: Sql, refund: Refund): Promise<RefundView> {
  return present((await withPayments(sql, [refund], refundView))[0]);
}
