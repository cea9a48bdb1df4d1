import { Injectable } from '@nestjs/common';
import { Clock, Database, groupBy, present, Refusal, type Result, sortedBy, sum } from '../../platform';
import { Providers } from '../../providers';
import { type CheckedDay, StatementsService } from '../../reconciliation';
import { type Day, daysOf, isWithin } from './days';
import type { MoneyQuery } from './money.dto';
import { MoneyRepository, type Movement } from './money.repository';
import type { DayMoneyView, MoneyView, ProviderMoneyView } from './money.view';
import { amountsOf, providerFiguresOf } from './provider-figures';

type Account = Pick<Movement, 'provider' | 'handledBy'>;

/** It is added up from the rows each time, so it cannot drift from them. */
@Injectable()
export class MoneyReport {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly money: MoneyRepository,
    private readonly statements: StatementsService,
    private readonly providers: Providers,
  ) {}

  async read(query: MoneyQuery): Promise<Result<MoneyView>> {
    const asOf = this.clock.now();
    const days = daysOf(query, asOf);
    if (days instanceof Refusal) return days;
    const [first, last] = [present(days[0]), present(days.at(-1))];
    const checks = await this.statements.checkedWithin(first.startsAt, last.endsAt);
    let movements: Movement[] = [];
    await this.database.snapshotOfEachShard(async (sql) => {
      movements = movements.concat(await this.money.movementsOf(sql, days));
    });

    const byDay = groupBy(movements, ({ place }) => place);
    return {
      firstDay: first.name,
      lastDay: last.name,
      timeZone: query.timeZone,
      asOf,
      total: added(movements.filter(({ handledBy }) => handledBy !== 'wallet')),
      providers: byProvider(movements),
      days: days.flatMap((day, place) => this.rowsOf(day, byDay.get(place) ?? [], checks, asOf)),
    };
  }

  private rowsOf(day: Day, movements: Movement[], checks: CheckedDay[], now: Date): DayMoneyView[] {
    // Money that only the provider knows of needs a row most of all.
    const withLines = checks
      .filter(({ quarters }) => quarters.some(({ at }) => isWithin(day, at)))
      .map(({ provider }): Account => ({ provider, handledBy: 'qiang' }));
    return byProvider(movements, withLines).map((row) => {
      const own = checks.filter(({ provider }) => provider === row.provider);
      const hasBooks = own.length > 0 || this.providers.find(row.provider)?.statements;
      const statement = row.handledBy === 'qiang' && hasBooks ? providerFiguresOf(day, own, now) : null;
      return { day: day.name, ...row, statement };
    });
  }
}

const keyOf = ({ provider, handledBy }: Account) => `${provider}\0${handledBy}`;

function added(movements: Movement[]) {
  return amountsOf((figure) => sum(movements, (each) => (each.figure === figure ? each.amount : 0)));
}

/** A row for each provider whose money has moved, and for each of `others`. */
function byProvider(movements: Movement[], others: Account[] = []): ProviderMoneyView[] {
  const moved = movements.filter(({ amount }) => amount > 0);
  const groups = groupBy(moved, keyOf);
  const accounts = new Map([...moved, ...others].map((each) => [keyOf(each), each]));
  return sortedBy([...accounts], ([key]) => key).map(([key, { provider, handledBy }]) => ({
    provider,
    handledBy,
    ...added(groups.get(key) ?? []),
  }));
}
