import { Injectable } from '@nestjs/common';
import { type FindOptionsWhere, In, IsNull, Not } from 'typeorm';
import type { Payment } from '../orders';
import { groupBy, idsOf, type PeriodQuery, present, RepositoryOf, type Sql, type Tx } from '../platform';
import { Refund, RefundStep } from './refund.entity';

@Injectable()
export class RefundsRepository extends RepositoryOf(Refund) {
  /** With `payments`, only the refunds of those. They are found by their order, which has an index. */
  pageOf(sql: Sql, filters: FindOptionsWhere<Refund>, payments: Payment[] | undefined, query: PeriodQuery) {
    if (!payments) return this.page(sql, filters, query, filters.userId ? 'by_user' : undefined);
    const orderId = filters.orderId ?? In(payments.map(({ orderId }) => orderId));
    return this.page(sql, { ...filters, orderId, paymentId: In(idsOf(payments)) }, query);
  }

  /** By the id of their payment. */
  async completedOf(sql: Sql, payments: Payment[]): Promise<Map<string | null, Refund[]>> {
    const statement = `SELECT * FROM refunds FORCE INDEX (by_order) WHERE orderId IN (?) AND status = 'completed'`;
    const orderIds = payments.map(({ orderId }) => orderId);
    return groupBy(await sql.rowsIn<Refund>(statement, orderIds), ({ paymentId }) => paymentId);
  }

  /** Locks all the refunds of orders that are locked already. */
  async lockOfOrders(tx: Tx, orderIds: string[]): Promise<Refund[]> {
    const statement = `SELECT id FROM refunds FORCE INDEX (by_order) WHERE orderId IN (?) ${tx.onOwnShards('refunds')}`;
    return this.lock(tx, idsOf(await tx.rowsIn<Refund>(statement, orderIds)), 'wait');
  }

  async idsOfOrder(sql: Sql, orderId: string): Promise<string[]> {
    return idsOf(await sql.use(this.table).find({ select: { id: true }, where: { orderId } }));
  }

  /** By refund id, oldest first. */
  async stepsOf(sql: Sql, refunds: Refund[]): Promise<Map<string, RefundStep[]>> {
    const reported = refunds.filter(({ status, paymentId }) => status !== 'pending' && paymentId !== null);
    const steps = await sql.rowsIn<RefundStep>(
      `SELECT * FROM refund_steps FORCE INDEX (PRIMARY) WHERE (userId, refundId) IN (?) ${sql.onOwnShards('refund_steps')}
       ORDER BY userId, refundId, number`,
      reported.map(({ userId, id }) => [userId, id]),
    );
    return groupBy(steps, ({ refundId }) => refundId);
  }

  queueSteps(tx: Tx, refunds: Iterable<Refund>, steps: RefundStep[]): void {
    this.queueUpdate(tx, refunds, [
      'status',
      'note',
      'reference',
      'completedAt',
      'attempt',
      'givenUpAt',
      'amount',
      'sentAt',
      'outsideAt',
    ]);
    tx.queueInsert(RefundStep, steps);
  }

  countGivenUp(sql: Sql): Promise<number> {
    return sql.use(this.table).countBy({ status: In(['pending', 'failed']), givenUpAt: Not(IsNull()) });
  }

  /** What must still be paid back through providers. */
  async owed(sql: Sql): Promise<{ count: number; amount: number }> {
    const totals = sql
      .use(this.table)
      .createQueryBuilder()
      .select('COUNT(*)', 'count')
      .addSelect('COALESCE(SUM(amount), 0)', 'amount');
    return present(await totals.where({ status: In(['pending', 'failed']) }).getRawOne());
  }
}
