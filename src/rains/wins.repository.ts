import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { type Page, pairsIn, RepositoryOf, Sql } from '../platform';
import { Win } from './rain.entities';
import type { WinsQuery } from './rains.dto';
import type { TapAsk } from './tap-entry';

export type Tapper = Pick<Win, 'rainId' | 'userId'>;
export type Tap = Tapper & TapAsk;
export type WinCount = Tapper & { wins: number };

const COUNTS = 'SELECT rainId, userId, COUNT(*) AS wins FROM rain_wins FORCE INDEX (one_per_tap)';

@Injectable()
export class WinsRepository extends RepositoryOf(Win) {
  ofTaps(sql: Sql, taps: Tap[]): Promise<Win[]> {
    return sql.rowsIn(
      'SELECT * FROM rain_wins FORCE INDEX (one_per_tap) WHERE (rainId, userId, round, tap) IN (?)',
      taps.map(({ rainId, userId, round, tap }) => [rainId, userId, round, tap]),
    );
  }

  async countsOf(sql: Sql, tappers: Tapper[]): Promise<WinCount[]> {
    if (tappers.length === 0) return [];
    const [condition, values] = pairsIn(tappers, 'rainId', 'userId');
    return sql.rows(`${COUNTS} WHERE ${condition} GROUP BY rainId, userId`, values);
  }

  countsAfter(sql: Sql, rainId: string, userId: string, limit: number): Promise<WinCount[]> {
    const rest = 'WHERE rainId = ? AND userId > ? GROUP BY rainId, userId ORDER BY userId LIMIT ?';
    return sql.rows(`${COUNTS} ${rest}`, [rainId, userId, limit]);
  }

  /** Written by hand because a rebuild reads every win through it. */
  after(sql: Sql, rainId: string, id: string, limit: number): Promise<Win[]> {
    const statement =
      'SELECT * FROM rain_wins FORCE INDEX (PRIMARY) WHERE rainId = ? AND id > ? ORDER BY id LIMIT ?';
    return sql.rows(statement, [rainId, id, limit]);
  }

  pageOf(sql: Sql, rainId: string, query: WinsQuery): Promise<Page<Win>> {
    const { userId } = query;
    return this.page(sql, { rainId, userId }, query, userId && 'one_per_tap');
  }

  /** The earliest wins a tie. */
  largest(sql: Sql, rainId: string, take: number): Promise<Win[]> {
    return sql
      .use(this.table)
      .find({ where: { rainId, amount: MoreThan(0) }, order: { amount: 'DESC', id: 'ASC' }, take });
  }
}
