import { Injectable } from '@nestjs/common';
import { chunks, Refusal, refuse } from '../../platform';
import { SaleControlService } from '../../seckill';
import { SaleEdit } from './sale-edit';
import { SaleImportsRepository } from './sale-imports.repository';

/** An edit waits until every process shows it, so several run side by side. */
const SALES_AT_ONCE = 10;
const OVERTAKEN = refuse('invalid_state', 'Another import has edited the sale meanwhile.');

/** Makes an import's changes to stored sales, each sale in a transaction of its own. */
@Injectable()
export class SaleEditsService {
  constructor(
    private readonly imports: SaleImportsRepository,
    private readonly control: SaleControlService,
  ) {}

  /** Returns the refusals, by sale. */
  async apply(edits: SaleEdit[], fileDigest: string): Promise<Map<string, Refusal>> {
    const refusals = new Map<string, Refusal>();
    await inGroups(edits, async (edit) => {
      const result = await this.revise(edit, fileDigest);
      if (result instanceof Refusal) refusals.set(edit.row.id, result);
    });
    return refusals;
  }

  close(ids: string[]): Promise<void> {
    return inGroups(ids, (id) => this.control.close(id));
  }

  /** The plan is stored with the edit, so two imports cannot add the same stock. */
  private revise({ row, planned, plan }: SaleEdit, fileDigest: string) {
    return this.control.revise(row.id, async (stock, tx) => {
      const stored = await this.imports.lockPlan(tx, row.id);
      if (stored !== row.plan) return stored === plan ? { terms: {}, removals: [], releases: [] } : OVERTAKEN;
      await this.imports.updatePlan(tx, row.id, plan, fileDigest);
      return new SaleEdit(row, planned, stock).revisionAt(tx.now);
    });
  }
}

async function inGroups<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (const some of chunks(items, SALES_AT_ONCE)) await Promise.all(some.map(work));
}
