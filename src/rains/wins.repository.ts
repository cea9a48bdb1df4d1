import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import type { WinnerSource, WinRow } from '../gate';
import { type Page, pairsIn, present, RepositoryOf, Sql } from '../platform';
import type { Tally } from '../reports';
import { Win } from './rain.entities';
import type { WinsQuery } from './rains.dto';
import { partOf, type TapRequest } from './tap-entry';

export type Tapper = Pick<Win, 'rainId' | 'userId'>;
export type Tap = Tapper & TapRequest;
export type WinCount = Tapper & { wins: number };

export const nameOfTapper = ({ rainId, userId }: Tapper) => `${rainId}:${userId}`;
export const nameOfTap = (tap: Tap) => partOf(tap) + nameOfTapper(tap);

const BY_TAP = 'rain_wins FORCE INDEX (one_per_tap)';

@Injectable()
export class WinsRepository extends RepositoryOf(Win) implements WinnerSource {
  readonly holders = { from: BY_TAP, column: 'rainId' };

  ofTaps(sql: Sql, taps: Tap[]): Promise<Win[]> {
    return sql.rowsIn(
      `SELECT * FROM ${BY_TAP} WHERE (rainId, userId, round, tap) IN (?)`,
      taps.map(({ rainId, userId, round, tap }) => [rainId, userId, round, tap]),
    );
  }

  async countsOf(sql: Sql, tappers: Tapper[]): Promise<WinCount[]> {
    if (tappers.length === 0) return [];
    const [condition, values] = pairsIn(tappers, 'rainId', 'userId');
    return sql.rows(
      `SELECT rainId, userId, COUNT(*) AS wins FROM ${BY_TAP} WHERE ${condition} GROUP BY rainId, userId`,
      values,
    );
  }

  winsAfter(sql: Sql, rainId: string, id: string | number, limit: number): Promise<WinRow[]> {
    return sql.rows(
      'SELECT userId, 1 AS weight, id AS `cursor` FROM rain_wins FORCE INDEX (PRIMARY) WHERE rainId = ? AND id > ? ORDER BY id LIMIT ?',
      [rainId, id, limit],
    );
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

  /** A win's id starts with its time. */
  timesOfWins(sql: Sql, rainId: string): Promise<(Tally & { amount: number })[]> {
    return sql.rows(
      `SELECT CAST(CONV(LEFT(id, 9), 36, 10) AS UNSIGNED) DIV 1000 AS second, COUNT(*) AS count, SUM(amount) AS amount
       FROM rain_wins WHERE rainId = ? GROUP BY 1`,
      [rainId],
    );
  }

  async countWinners(sql: Sql, rainId: string): Promise<number> {
    const statement = 'SELECT COUNT(DISTINCT userId) FROM rain_wins WHERE rainId = ?';
    const [count] = await sql.values<number>(statement, [rainId]);
    return present(count);
  }
}
