import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Between, In, type Repository } from 'typeorm';
import type { Payment } from '../../orders';
import { idFloor, overwriting, type Sql, type Tx } from '../../platform';
import type { Refund } from '../../refunds';
import { Statement } from './statement.entity';

const DAYS_LISTED = 60;
export const ROWS_PER_READ = 1_000;

type Collected = Payment & { checkoutId: string };

@Injectable()
export class StatementsRepository {
  constructor(@InjectRepository(Statement) private readonly table: Repository<Statement>) {}

  latest(sql: Sql, provider: string): Promise<Statement[]> {
    return sql.use(this.table).find({ where: { provider }, order: { day: 'DESC' }, take: DAYS_LISTED });
  }

  /** How many differences each of these days has, if it is checked. */
  async differencesOn(sql: Sql, provider: string, days: string[]): Promise<Map<string, number>> {
    const rows = await sql
      .use(this.table)
      .find({ select: { day: true, differenceCount: true }, where: { provider, day: In(days) } });
    return new Map(rows.map(({ day, differenceCount }) => [day, differenceCount]));
  }

  /** Without their lists of differences, oldest first. */
  startingBetween(sql: Sql, from: Date, to: Date): Promise<Omit<Statement, 'differences'>[]> {
    return sql.use(this.table).find({
      select: { provider: true, day: true, lineCount: true, startsAt: true, sums: true, checkedAt: true },
      where: { startsAt: Between(from, to) },
      order: { startsAt: 'ASC' },
    });
  }

  queueSave(tx: Tx, statement: Statement): void {
    const changes = overwriting(
      'lineCount',
      'differenceCount',
      'differences',
      'startsAt',
      'sums',
      'checkedAt',
    );
    tx.queueInsert(Statement, [statement], changes);
  }

  /** The next of the payments that Qiang collected in a period. */
  collected(sql: Sql, provider: string, afterId: string, to: Date): Promise<Collected[]> {
    return sql.rows(
      `SELECT p.* FROM payments p FORCE INDEX (by_provider)
       WHERE p.provider = ? AND p.id > ? AND p.id < ? AND p.checkoutId IS NOT NULL ORDER BY p.id LIMIT ?`,
      [provider, afterId, idFloor(to), ROWS_PER_READ],
    );
  }

  /** The next of the top-ups that were paid in a period, or of the payouts that were sent in it. */
  moved<T>(sql: Sql, table: 'top_ups' | 'payouts', provider: string, afterId: string, from: Date, to: Date) {
    const [index, time] = table === 'top_ups' ? ['by_paid', 'paidAt'] : ['by_sent', 'sentAt'];
    return sql.rows<T>(
      `SELECT * FROM ${table} FORCE INDEX (${index})
       WHERE provider = ? AND ${time} >= ? AND ${time} < ? AND id > ? ORDER BY id LIMIT ?`,
      [provider, from, to, afterId, ROWS_PER_READ],
    );
  }

  /** The next of the refunds that Qiang completed in a period. */
  paidBack(sql: Sql, provider: string, afterId: string, from: Date, to: Date): Promise<Refund[]> {
    return sql.rows(
      `SELECT r.* FROM refunds r FORCE INDEX (by_status) JOIN payments p ON p.id = r.paymentId @sharded(AND p.saleId = r.subjectId)
       WHERE r.status = 'completed' AND r.id > ? AND r.attempt > 0 AND r.givenUpAt IS NULL AND r.outsideAt IS NULL
         AND r.completedAt >= ? AND r.completedAt < ? AND p.provider = ? ORDER BY r.id LIMIT ?`,
      [afterId, from, to, provider, ROWS_PER_READ],
    );
  }
}
