import { Injectable } from '@nestjs/common';
import { named, Sql } from '../../platform';
import type { Tally } from '../../reports';
import { TOTAL } from '../order.entities';
import { TotalsView } from './reports.view';

const IS_PAID = `o.status IN ('paid', 'refunded')`;
const PAID_AT = 'GREATEST(COALESCE(p.paidAt, o.completedAt, o.createdAt), o.createdAt)';
/**
 * Ids start with their time, so a rush's orders lie together. Reading that stretch of the table is four times as quick as
 * fetching each from `by_sale`, unless most of it is other sales'. MySQL estimates both, and takes the shorter way.
 */
const ORDERS = 'orders o FORCE INDEX (PRIMARY, by_sale)';
const IS_OWN = 'o.saleId IN (:saleIds) AND o.id BETWEEN :first AND :last';
const WITH_PAYMENT = `${ORDERS} LEFT JOIN payments p ON p.id = o.paymentId @sharded(AND p.saleId = o.saleId) WHERE ${IS_OWN}`;

const secondOf = (time: string) => `TO_SECONDS(${time}) - TO_SECONDS('1970-01-01')`;
const tallied = (second: string, from: string) =>
  `SELECT ${second} AS second, COUNT(*) AS count FROM ${from} GROUP BY 1 ORDER BY 1`;

export type OrderSums = Omit<TotalsView, 'owed'> & { saleId: string };
export type RefundSums = { saleId: string; owed: number; unapplied: number; unappliedOwed: number };

/** Some sales, and the ids of the first and the last of their orders. */
export type Span = { saleIds: string[]; first: string; last: string };

/** Adds up the rows of some sales. Its time does not grow with those of other sales. */
@Injectable()
export class SumsRepository {
  async spanOf(sql: Sql, saleIds: string[]): Promise<Span> {
    const statement = 'SELECT MIN(id), MAX(id) FROM orders FORCE INDEX (by_sale) WHERE saleId = ?';
    const ends = await Promise.all(saleIds.map((id) => sql.values<string | null>(statement, [id])));
    const ids = ends
      .flat()
      .filter((id) => id !== null)
      .sort();
    return { saleIds, first: ids[0] ?? '', last: ids.at(-1) ?? '' };
  }

  ofOrders(sql: Sql, span: Span): Promise<OrderSums[]> {
    const statement = `SELECT saleId, COUNT(*) AS ordered, SUM(${IS_PAID}) AS paid, SUM(status = 'expired') AS expired,
        SUM(status = 'cancelled') AS cancelled, SUM(status = 'awaiting_payment') AS awaitingPayment,
        SUM(IF(${IS_PAID}, ${TOTAL}, 0)) AS revenue, SUM(refundedAmount) AS refunded
      FROM ${ORDERS} WHERE ${IS_OWN} GROUP BY saleId`;
    return sql.rows(...named(statement, span));
  }

  ofRefunds(sql: Sql, span: Span): Promise<RefundSums[]> {
    const statement = `SELECT o.saleId, SUM(IF(r.cause = 'requested' AND r.status <> 'completed', r.amount, 0)) AS owed,
        SUM(IF(r.cause <> 'requested', r.amount, 0)) AS unapplied,
        SUM(IF(r.cause <> 'requested' AND r.status <> 'completed', r.amount, 0)) AS unappliedOwed
      FROM ${ORDERS} JOIN refunds r FORCE INDEX (by_order) ON r.orderId = o.id @sharded(AND r.subjectId = o.saleId)
      WHERE ${IS_OWN} AND r.orderId BETWEEN :first AND :last GROUP BY o.saleId`;
    return sql.rows(...named(statement, span));
  }

  async timesOfOrders(sql: Sql, span: Span) {
    const read = (second: string, from: string) => sql.rows<Tally>(...named(tallied(second, from), span));
    return {
      ordered: await read(secondOf('createdAt'), `${ORDERS} WHERE ${IS_OWN}`),
      paid: await read(secondOf(PAID_AT), `${WITH_PAYMENT} AND ${IS_PAID}`),
      waits: await read(
        `TIMESTAMPDIFF(SECOND, o.createdAt, ${PAID_AT})`,
        `${WITH_PAYMENT} AND p.id IS NOT NULL`,
      ),
    };
  }
}
