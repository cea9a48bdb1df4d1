import {
  type AddressView,
  deliveryView,
  IS_OWED_FOR_ORDER,
  type Order,
  type Payment,
  totalOf,
} from '../../orders';
import type { Payout } from '../../payouts';
import { type Currency, given, notRehearsed, type Sql } from '../../platform';
import type { Refund } from '../../refunds';
import { numberOf } from '../../providers';
import type { TopUp } from '../../top-ups';
import type { LedgerEntry } from '../../wallets';
import { asText } from '../spreadsheets';
import type { ExportQuery } from './exports.dto';

type Cell = string | number | null;
type Writer<Row> = (row: Row, locale: Locale) => Cell;

export interface Locale {
  currency: Currency;
  /** How far the wanted clocks are ahead of UTC at that time. */
  offsetMsAt(time: Date): number;
}

type Names<Row, Value> = { [Name in keyof Row]: Row[Name] extends Value | null ? Name : never }[keyof Row];

export interface Report<Row = never> {
  /** Selects from a table called `t`. */
  select: string;
  /** The column of `t` that names its order, if it has one. */
  orderKey?: 'id' | 'orderId';
  columns: Record<string, Writer<Row>>;
}

/** What Qiang wrote itself: an id, a count or one of a fixed set of words. */
const own =
  <Row>(name: Names<Row, Cell>): Writer<Row> =>
  (row) =>
    row[name] as Cell;

/** What a user or the host wrote. */
const text =
  <Row>(name: Names<Row, string>): Writer<Row> =>
  (row) =>
    row[name] === null ? null : asText(row[name] as string);

const money =
  <Row>(name: Names<Row, number>): Writer<Row> =>
  (row, { currency }) =>
    row[name] === null ? null : currency.toMajorUnits(row[name] as number);

/** Excel takes RFC 3339 for text, and shows only minutes and seconds of a time with a fraction. */
const time =
  <Row>(name: Names<Row, Date>): Writer<Row> =>
  (row, locale) => {
    const at = row[name] as Date | null;
    return at && new Date(at.getTime() + locale.offsetMsAt(at)).toISOString().slice(0, 19).replace('T', ' ');
  };

const currency: Writer<unknown> = (_row, locale) => locale.currency.code;

interface Paid {
  provider: string | null;
  paymentReference: string | null;
  paidAt: Date | null;
}

const WITH_PAYMENT = 'p.provider, p.reference AS paymentReference';

const addressPart =
  (name: keyof AddressView): Writer<Order> =>
  (order) => {
    const part = deliveryView(order)?.address?.[name];
    return part ? asText(part) : null;
  };

const orders: Report<Required<Order> & Paid & { owedAmount: number }> = {
  select: `SELECT t.*, ${WITH_PAYMENT},
      IF(t.status = 'paid' AND p.id IS NULL, COALESCE(t.completedAt, t.createdAt), p.paidAt) AS paidAt,
      (SELECT COALESCE(SUM(amount), 0) FROM refunds FORCE INDEX (by_order)
       WHERE orderId = t.id AND ${IS_OWED_FOR_ORDER} @sharded(AND subjectId = t.saleId)) AS owedAmount
    FROM orders t LEFT JOIN payments p ON p.id = t.paymentId @sharded(AND p.saleId = t.saleId)`,
  orderKey: 'id',
  columns: {
    id: own('id'),
    createdAtUtc: time('createdAt'),
    saleId: own('saleId'),
    userId: text('userId'),
    sku: text('sku'),
    quantity: own('quantity'),
    unitPrice: money('unitPrice'),
    total: (order, { currency }) => currency.toMajorUnits(totalOf(order)),
    refundedAmount: money('refundedAmount'),
    currency,
    status: own('status'),
    paymentId: own('paymentId'),
    provider: text('provider'),
    paymentReference: text('paymentReference'),
    paidAtUtc: time('paidAt'),
    metadata: text('metadata'),
    owedAmount: money('owedAmount'),
    restockedQuantity: own('restockedQuantity'),
    adjustment: money('adjustment'),
    deliveryStatus: own('deliveryStatus'),
    deliveryOption: text('deliveryOption'),
    deliveryFee: money('deliveryFee'),
    addressName: addressPart('name'),
    addressPhone: addressPart('phone'),
    addressLine1: addressPart('line1'),
    addressLine2: addressPart('line2'),
    addressCity: addressPart('city'),
    addressRegion: addressPart('region'),
    addressPostalCode: addressPart('postalCode'),
    addressCountry: addressPart('country'),
  },
};

const payments: Report<Payment & Pick<Order, 'userId'>> = {
  select:
    'SELECT t.*, o.userId FROM payments t LEFT JOIN orders o ON o.id = t.orderId @sharded(AND o.saleId = t.saleId)',
  orderKey: 'orderId',
  columns: {
    id: own('id'),
    createdAtUtc: time('createdAt'),
    orderId: own('orderId'),
    userId: text('userId'),
    provider: text('provider'),
    reference: text('reference'),
    amount: money('amount'),
    currency,
    outcome: own('outcome'),
    refundId: own('refundId'),
    paidAtUtc: time('paidAt'),
  },
};

const refunds: Report<Refund & Paid & { failureNote: string | null }> = {
  select: `SELECT t.*, ${WITH_PAYMENT}, p.paidAt,
      (SELECT s.note FROM refund_steps s WHERE s.userId = t.userId AND s.refundId = t.id AND s.status = 'failed'
       @sharded(AND s.subjectId = t.subjectId) ORDER BY s.number DESC LIMIT 1) AS failureNote
    FROM refunds t LEFT JOIN payments p ON p.id = t.paymentId @sharded(AND p.saleId = t.subjectId)`,
  orderKey: 'orderId',
  columns: {
    id: own('id'),
    createdAtUtc: time('createdAt'),
    userId: text('userId'),
    orderId: own('orderId'),
    packetId: own('packetId'),
    paymentId: own('paymentId'),
    provider: text('provider'),
    paymentReference: text('paymentReference'),
    amount: money('amount'),
    currency,
    cause: own('cause'),
    status: own('status'),
    reference: text('reference'),
    note: text('note'),
    completedAtUtc: time('completedAt'),
    failureNote: text('failureNote'),
    rainId: own('rainId'),
  },
};

const ledger: Report<LedgerEntry> = {
  select: 'SELECT t.* FROM ledger_entries t',
  orderKey: 'orderId',
  columns: {
    id: own('id'),
    createdAtUtc: time('createdAt'),
    account: own('account'),
    holder: text('holder'),
    kind: own('kind'),
    amount: money('amount'),
    balanceAfter: money('balanceAfter'),
    currency,
    packetId: own('packetId'),
    orderId: own('orderId'),
    reference: text('reference'),
    rainId: own('rainId'),
    topUpId: own('topUpId'),
    payoutId: own('payoutId'),
  },
};

/** What top-ups and payouts both start with. Neither export has a payee's account or name. */
const THROUGH_PROVIDER: Report<TopUp | Payout>['columns'] = {
  id: own('id'),
  createdAtUtc: time('createdAt'),
  userId: text('userId'),
  provider: own('provider'),
  number: ({ id }) => numberOf(id, 1),
  reference: text('reference'),
  amount: money('amount'),
  currency,
  status: own('status'),
};

const topUps: Report<TopUp> = {
  select: 'SELECT t.* FROM top_ups t',
  columns: {
    ...THROUGH_PROVIDER,
    paidAtUtc: time('paidAt'),
    disputeStatus: own('disputeStatus'),
    heldAmount: money('heldAmount'),
    chargedBackAmount: money('chargedBackAmount'),
  },
};

const payouts: Report<Payout> = {
  select: 'SELECT t.* FROM payouts t',
  columns: {
    ...THROUGH_PROVIDER,
    endedAtUtc: time('endedAt'),
    reason: text('reason'),
    topUpId: own('topUpId'),
  },
};

export const REPORTS = new Map<string, Report>(
  Object.entries({ orders, payments, refunds, ledger, 'top-ups': topUps, payouts }),
);

export type ReportRow = { id: string };

export function readReport(sql: Sql, { select }: Report, after: string, before: string, limit: number) {
  const statement = `${select} WHERE t.id > ? AND t.id < ? AND ${notRehearsed('t.id')} ORDER BY t.id LIMIT ?`;
  return sql.rows<ReportRow>(statement, [after, before, limit]);
}

/** The rows that belong to these orders, and were made between the two ids. */
export function readReportOf(
  sql: Sql,
  { select, orderKey }: Report,
  orderIds: string[],
  after: string,
  before: string,
) {
  // CONCAT keeps the optimiser from walking the period by the primary key.
  const statement = `${select} WHERE t.${orderKey} IN (?) AND CONCAT(t.id) BETWEEN ? AND ? ORDER BY t.${orderKey}, t.id`;
  return sql.rows<ReportRow>(statement, [orderIds, after, before]);
}

export function saleIdsOf(sql: Sql, { saleId, promotionId }: ExportQuery): Promise<string[]> {
  const filters = Object.entries(given({ id: saleId, promotionId }));
  return sql.values(
    `SELECT id FROM sales WHERE ${filters.map(() => '?? = ?').join(' AND ')} AND ${notRehearsed('id')} ORDER BY id`,
    filters.flat(),
  );
}

export function orderIdsOf(
  sql: Sql,
  saleId: string,
  after: string,
  before: string,
  limit: number,
): Promise<string[]> {
  const statement =
    'SELECT id FROM orders FORCE INDEX (by_sale) WHERE saleId = ? AND id > ? AND id < ? ORDER BY id LIMIT ?';
  return sql.values(statement, [saleId, after, before, limit]);
}
