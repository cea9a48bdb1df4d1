import { Injectable } from '@nestjs/common';
import { indexBy, overwriting, type Sql, type Tx } from '../../platform';
import { BudgetRow, unusedBudget } from './budget';

@Injectable()
export class BudgetsRepository {
  async find(sql: Sql, name: string): Promise<BudgetRow> {
    return (await sql.of(BudgetRow).findOneBy({ name })) ?? unusedBudget(name);
  }

  /** By name. A budget gets its row when it is first used. */
  async lock(tx: Tx, names: string[]): Promise<Map<string, BudgetRow>> {
    tx.queueInsert(BudgetRow, names.toSorted().map(unusedBudget), 'nextCallMs = nextCallMs');
    return indexBy(await tx.lock(BudgetRow, 'name', names), ({ name }) => name);
  }

  queueSave(tx: Tx, rows: BudgetRow[]): void {
    tx.queueInsert(
      BudgetRow,
      rows,
      overwriting('nextCallMs', 'nextTurnMs', 'nextTaskMs', 'slowedTo', 'slowedUntilMs'),
    );
  }
}
