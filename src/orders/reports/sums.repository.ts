import { Injectable } from '@nestjs/common';
import { Sql } from '../../platform';
import type { Tally } from '../../reports';
import { TotalsView } from './reports.view';

const IS_PAID = `o.status IN ('paid', 'refunded')`;
const ORDERS = 'orders o FORCE INDEX (by_sale)';
const PAID_AT = 'GREATEST(COALESCE(p.paidAt, o.createdAt), o.createdAt)';
const WITH_PAYMENT = `${ORDERS} LEFT JOIN payments p ON p.id = o.paymentId @sharded(AND p.saleId = o.saleId) WHERE o.saleId IN (?)`;

const secondOf = (time: string) => `TIMESTAMPDIFF(SECOND, '1970-01-01', ${time})`;
const tallied = (second: string, from: string) =>
  `SELECT ${second} AS second, COUNT(*) AS count FROM ${from} GROUP BY 1 ORDER BY 1`;

export type OrderSums = Omit<TotalsView, 'owed'> & { saleId: string };
export type RefundSums = { saleId: string; owed: number; unapplied: number; unappliedOwed: number };

/** Adds up the rows of some sales, and reads no others. */
@Injectable()
export class SumsRepository {
  ofOrders(sql: Sql, saleIds: string[]): Promise<OrderSums[]> {
    return sql.rowsIn(
      `SELECT saleId, COUNT(*) AS ordered, SUM(${IS_PAID}) AS paid, SUM(status = 'expired') AS expired,
         SUM(status = 'cancelled') AS cancelled, SUM(status = 'awaiting_payment') AS awaitingPayment,
         SUM(IF(${IS_PAID}, quantity * unitPrice + adjustment, 0)) AS revenue, SUM(refundedAmount) AS refunded
       FROM ${ORDERS} WHERE saleId IN (?) GROUP BY saleId`,
      saleIds,
    );
  }

  ofRefunds(sql: Sql, saleIds: string[]): Promise<RefundSums[]> {
    return sql.rowsIn(
      `SELECT o.saleId, SUM(IF(r.cause = 'requested' AND r.status <> 'completed', r.amount, 0)) AS owed,
         SUM(IF(r.cause <> 'requested', r.amount, 0)) AS unapplied,
         SUM(IF(r.cause <> 'requested' AND r.status <> 'completed', r.amount, 0)) AS unappliedOwed
       FROM ${ORDERS} STRAIGHT_JOIN refunds r ON r.orderId = o.id @sharded(AND r.subjectId = o.saleId)
       WHERE o.saleId IN (?) GROUP BY o.saleId`,
      saleIds,
    );
  }

  async timesOfOrders(sql: Sql, saleIds: string[]) {
    const read = (second: string, from: string) => sql.rowsIn<Tally>(tallied(second, from), saleIds);
    return {
      ordered: await read(secondOf('createdAt'), `${ORDERS} WHERE saleId IN (?)`),
      paid: await read(secondOf(PAID_AT), `${WITH_PAYMENT} AND ${IS_PAID}`),
      waits: await read(
        `TIMESTAMPDIFF(SECOND, o.createdAt, ${PAID_AT})`,
        `${WITH_PAYMENT} AND p.id IS NOT NULL`,
      ),
    };
  }
}
