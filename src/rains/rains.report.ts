import { Injectable } from '@nestjs/common';
import { Database, groupBy, present, refuse, type Result } from '../platform';
import { added, RefusalTotals, seriesOf } from '../reports';
import { farmSignsOf } from './farm-signs';
import { takenBackFrom } from './farm-signs.repository';
import type { RainReportView } from './rain-report.view';
import { RainsRepository } from './rains.repository';
import { rainView } from './rains.view';
import { WinsRepository } from './wins.repository';

/** It is added up from the rows in one snapshot, so it agrees with itself. */
@Injectable()
export class RainReport {
  constructor(
    private readonly database: Database,
    private readonly rains: RainsRepository,
    private readonly wins: WinsRepository,
    private readonly refusals: RefusalTotals,
  ) {}

  async of(id: string): Promise<Result<RainReportView>> {
    await this.refusals.flush();
    return this.database.snapshot(async (sql) => {
      const rain = (await this.rains.findWhole(sql, [id])).get(id);
      if (!rain) return refuse('not_found');
      const { amount, wonAmount, refundedAmount, winCount, rounds } = rainView(rain, sql.now);
      const prizes = rounds.flatMap((round) => round.prizes);
      const { miss: misses = 0, ...refusals } = await this.refusals.totalsOf(sql, [id]);
      const wins = await this.wins.timesOfWins(sql, id);
      return {
        ...{ amount, wonAmount, refundedAmount, wins: winCount },
        takenBackAmount: await takenBackFrom(sql, id),
        ...(await farmSignsOf(sql, rain)),
        winners: await this.wins.countWinners(sql, id),
        prizes: [...groupBy(prizes, ({ code }) => code).values()].map((own) => ({
          ...present(own[0]),
          ...added(own, ['count', 'wonCount']),
        })),
        misses,
        refusals,
        ...seriesOf({ wins, amount: wins.map(({ second, amount: count }) => ({ second, count })) }),
      };
    });
  }
}
