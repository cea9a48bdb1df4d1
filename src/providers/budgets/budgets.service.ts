import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Batcher, Clock, Database, distinct, ignoreOutage, present, type Sql } from '../../platform';
import { ProviderBusy } from '../provider';
import { Budget, type Limit } from './budget';
import { BudgetsRepository } from './budgets.repository';

interface Use {
  limit: Limit;
  act(budget: Budget): unknown;
}

/** Keeps all processes together within the providers' limits. Budgets are in MySQL, so they hold while Redis is away. */
@Injectable()
export class BudgetsService {
  private readonly uses = new Batcher((uses: Use[]) => this.commit(uses), { lanes: 1, size: 2_000 });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly budgets: BudgetsRepository,
  ) {}

  /** Resolves when one call may be made, within a few seconds. Otherwise it throws `ProviderBusy`. */
  async pace(limit: Limit): Promise<void> {
    const atMs = await this.use(limit, (budget) => budget.takeCall()).catch(ignoreOutage);
    if (atMs === undefined) throw new ProviderBusy(`No call to ${limit.name} is free`);
    await sleep(Math.max(atMs - this.clock.now().getTime(), 0));
  }

  takeTurn(limit: Limit): Promise<number> {
    return this.use(limit, (budget) => budget.takeTurn());
  }

  takeTasks(limit: Limit, wanted: number): Promise<number> {
    return this.use(limit, (budget) => budget.takeTasks(wanted));
  }

  slowDown(limit: Limit): Promise<void> {
    return this.use(limit, (budget) => budget.slowDown()).catch(ignoreOutage);
  }

  async rateOf(sql: Sql, { name, rate }: Limit): Promise<number> {
    return new Budget(await this.budgets.find(sql, name), rate, sql.now.getTime()).rate;
  }

  private use<T>(limit: Limit, act: (budget: Budget) => T): Promise<T> {
    return this.uses.add({ limit, act }) as Promise<T>;
  }

  private commit(uses: Use[]): Promise<unknown[]> {
    return this.database.transaction(async (tx) => {
      const rows = await this.budgets.lock(tx, distinct(uses.map(({ limit }) => limit.name)));
      const results = uses.map((use) =>
        use.act(new Budget(present(rows.get(use.limit.name)), use.limit.rate, tx.now.getTime())),
      );
      this.budgets.queueSave(tx, [...rows.values()]);
      return results;
    });
  }
}
