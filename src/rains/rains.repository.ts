import { Injectable } from '@nestjs/common';
import {
  byId,
  distinct,
  groupBy,
  idsOf,
  type Locking,
  overwriting,
  type Page,
  PeriodQuery,
  RepositoryOf,
  Sql,
  Tx,
  underLock,
} from '../platform';
import { Prize, Rain, Round, type WholeRain, type WholeRound } from './rain.entities';

/** What may change in a round. */
const MUTABLE = [
  'startsAt',
  'endsAt',
  'amount',
  'count',
  'wonAmount',
  'wonCount',
  'refundedAmount',
  'refundId',
  'closedAt',
];

export type RoundRef = Pick<Round, 'rainId' | 'round'>;

/** Rains, with their rounds and prizes. */
@Injectable()
export class RainsRepository extends RepositoryOf(Rain) {
  async findWhole(sql: Sql, ids: string[]): Promise<Map<string, WholeRain>> {
    return wholeOf(...(await Promise.all([this.findAll(sql, ids), ...this.partsOf(sql, ids)])));
  }

  async pageOfWhole(sql: Sql, query: PeriodQuery): Promise<Page<WholeRain>> {
    const page = await this.page(sql, {}, query);
    const rains = wholeOf(page.items, ...(await Promise.all(this.partsOf(sql, idsOf(page.items)))));
    return { ...page, items: [...rains.values()] };
  }

  lockWhole(tx: Tx, ids: string[]): Locking<Map<string, WholeRain>> {
    return underLock(this.lock(tx, ids), this.partsOf(tx, distinct(ids)), wholeOf);
  }

  /** New rounds and changed ones alike. */
  queueRounds(tx: Tx, rounds: Iterable<WholeRound>): void {
    const rows = [...rounds].map(({ prizes, ...row }) => row);
    const prizes = [...rounds].flatMap((round) => round.prizes);
    tx.queueInsert(Round, rows, overwriting(...MUTABLE));
    tx.queueInsert(Prize, prizes, overwriting('wonCount', 'couponsAt'));
  }

  queueTerms(tx: Tx, rain: Rain): void {
    const limits = ['odds', 'tapsPerRound', 'winsPerUser', 'formerOdds', 'formerTaps', 'formerWins'] as const;
    this.queueUpdate(
      tx,
      [rain],
      [...limits, 'oddsLoweredAt', 'title', 'challengedAt', 'pausedAt', 'version', 'quietUntil'],
    );
  }

  dueRounds(sql: Sql, exceptRainIds: string[], limit: number): Promise<RoundRef[]> {
    return sql.rows(
      `SELECT rainId, round FROM rain_rounds FORCE INDEX (by_due)
       WHERE closedAt IS NULL AND endsAt <= ? AND rainId NOT IN (?) ORDER BY endsAt LIMIT ?`,
      [sql.now, ['', ...exceptRainIds], limit],
    );
  }

  /** Rounds come first, so that one which is added meanwhile is never read without its prizes. */
  private partsOf(sql: Sql, ids: string[]): [Promise<Round[]>, Promise<Prize[]>] {
    return [
      sql.rowsIn('SELECT * FROM rain_rounds WHERE rainId IN (?) ORDER BY rainId, round', ids),
      sql.rowsIn('SELECT * FROM rain_prizes WHERE rainId IN (?) ORDER BY rainId, round, number', ids),
    ];
  }
}

function wholeOf(rains: Rain[], rounds: Round[], prizes: Prize[]): Map<string, WholeRain> {
  const nameOf = ({ rainId, round }: RoundRef) => `${rainId}:${round}`;
  const prizesOf = groupBy(prizes, nameOf);
  const whole = rounds.map((round) => ({ ...round, prizes: prizesOf.get(nameOf(round)) ?? [] }));
  const roundsOf = groupBy(whole, ({ rainId }) => rainId);
  return byId(rains.map((rain) => ({ ...rain, rounds: roundsOf.get(rain.id) ?? [] })));
}
