import { Injectable } from '@nestjs/common';
import { WALLET } from '../../orders';
import { named, present, type Sql } from '../../platform';
import type { Figure } from '../../reconciliation';
import { outsideRefundsOf, type TopUp } from '../../top-ups';
import { type Day, isWithin } from './days';
import type { ProviderMoneyView } from './money.view';

/** Some money of one day, which is given by its place in the period. */
export interface Movement extends Pick<ProviderMoneyView, 'provider' | 'handledBy'> {
  place: number;
  figure: Figure;
  amount: number;
}

interface Source {
  figure: Figure;
  /** Its table is called `t`. */
  from: string;
  time: string;
  where?: string;
  amount?: string;
  /** Whether Qiang moved it through the provider. By default it did. */
  isOwn?: string;
}

const PAYMENTS = { from: 'payments t FORCE INDEX (by_time)', isOwn: 't.checkoutId IS NOT NULL' };
const TOP_UPS = { from: 'top_ups t FORCE INDEX (by_time)' };
const PAYOUTS = { from: 'payouts t FORCE INDEX (by_end)', time: 't.endedAt' };

/** `by_time` starts with `disputedAt`. So what was never disputed is one stretch of it, and the few others are read apart. */
const PAID = ['t.disputedAt IS NULL', 't.disputedAt IS NOT NULL'].map((where) => ({
  time: 't.paidAt',
  where,
}));
const DISPUTED = { figure: 'disputed', time: 't.disputedAt', amount: 't.disputedAmount' } as const;

/** No erasure and no purge removes one of these rows, or changes a column that is read here. */
const SOURCES: Source[] = [
  ...PAID.map((paid) => ({ ...PAYMENTS, ...paid, figure: 'taken' as const })),
  ...PAID.map((paid) => ({ ...TOP_UPS, ...paid, figure: 'toppedUp' as const })),
  { ...PAYMENTS, ...DISPUTED },
  { ...TOP_UPS, ...DISPUTED },
  {
    figure: 'refunded',
    from: 'refunds t FORCE INDEX (by_completion) STRAIGHT_JOIN payments p ON p.id = t.paymentId',
    time: 't.completedAt',
    // One that Qiang gave up was paid in some other way, and recorded by an operator.
    isOwn: 't.attempt > 0 AND t.givenUpAt IS NULL',
  },
  { ...PAYOUTS, figure: 'refunded', where: `t.status = 'completed' AND t.topUpId IS NOT NULL` },
  { ...PAYOUTS, figure: 'paidOut', where: `t.status = 'completed' AND t.topUpId IS NULL` },
];

/** On Vitess, it needs a session that sees one shard. */
@Injectable()
export class MoneyRepository {
  async movementsOf(sql: Sql, days: Day[]): Promise<Movement[]> {
    const starts = Object.fromEntries(days.map(({ startsAt }, place) => [`start${place}`, startsAt]));
    const times = { ...starts, from: present(days[0]).startsAt, to: present(days.at(-1)).endsAt };
    const parts: Movement[][] = [];
    for (const source of SOURCES) parts.push(await this.sumsOf(sql, source, days.length, times));
    const topUps = await sql.rows<Pick<TopUp, 'provider' | 'outsideRefunds' | 'paidAt'>>(
      `SELECT provider, outsideRefunds, paidAt FROM top_ups FORCE INDEX (by_outside_refund)
       WHERE refundedOutsideAt >= ? AND paidAt < ?`,
      [times.from, times.to],
    );
    const outsideRefunds = topUps.flatMap((topUp) =>
      [...outsideRefundsOf(topUp).values()].map(({ amount, atMs }): Movement => {
        const place = days.findIndex((day) => isWithin(day, new Date(atMs)));
        return { place, provider: topUp.provider, handledBy: 'qiang', figure: 'refunded', amount };
      }),
    );
    return [...parts.flat(), ...outsideRefunds.filter(({ place }) => place >= 0)];
  }

  private async sumsOf(sql: Sql, source: Source, dayCount: number, times: Record<string, Date>) {
    const { figure, from, time, where = 'TRUE', amount = 't.amount', isOwn = 'TRUE' } = source;
    const statement = `SELECT ${placeOf(time, 0, dayCount)} AS place, provider, (${isOwn}) AS isOwn, SUM(${amount}) AS amount
      FROM ${from} WHERE ${time} >= :from AND ${time} < :to AND ${where} GROUP BY place, provider, isOwn`;
    type Row = Pick<Movement, 'place' | 'provider' | 'amount'> & { isOwn: number };
    return (await sql.rows<Row>(...named(statement, times))).map(({ isOwn, ...row }): Movement => {
      const handledBy = row.provider === WALLET ? 'wallet' : isOwn ? 'qiang' : 'host';
      return { ...row, figure, handledBy };
    });
  }
}

/** A binary search among the days' starts. MySQL could name the day itself only with time zone tables, which it often lacks. */
function placeOf(time: string, first: number, end: number): string {
  if (end - first === 1) return String(first);
  const middle = Math.floor((first + end) / 2);
  return `IF(${time} < :start${middle}, ${placeOf(time, first, middle)}, ${placeOf(time, middle, end)})`;
}
