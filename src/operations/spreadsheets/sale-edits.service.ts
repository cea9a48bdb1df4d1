import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { chunks, Database, indexBy, present, Refusal, refuse, type Tx } from '../../platform';
import { SaleControlService, SalesRepository } from '../../seckill';
import { SaleEdit } from './sale-edit';
import { SaleImportsRepository } from './sale-imports.repository';

/** An edit waits until every process shows it, so several run side by side. */
const SALES_AT_ONCE = 10;
const TIMEOUT_MS = 60_000;
const OVERTAKEN = refuse('invalid_state', 'Another import has edited the sale meanwhile.');

/** Makes an import's changes to stored sales, one sale at a time, as an operator would on its page. */
@Injectable()
export class SaleEditsService {
  /** A turn holds one connection while its edits take others, so several turns could use up the pool. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly imports: SaleImportsRepository,
    private readonly sales: SalesRepository,
    private readonly control: SaleControlService,
  ) {}

  /** Returns the refusals, by sale. */
  async apply(edits: SaleEdit[], fileDigest: string): Promise<Map<string, Refusal>> {
    const refusals = new Map<string, Refusal>();
    for (const some of chunks(edits, SALES_AT_ONCE)) {
      const work = (tx: Tx) => this.applyLocked(tx, some, fileDigest);
      for (const [id, refusal] of await this.inTurn(() => this.database.transaction(work, TIMEOUT_MS)))
        if (refusal) refusals.set(id, refusal);
    }
    return refusals;
  }

  async close(ids: string[]): Promise<void> {
    for (const some of chunks(ids, SALES_AT_ONCE))
      await Promise.all(some.map((id) => this.control.close(id)));
  }

  /** The lock on their plans keeps two imports from adding the same stock. The sales are read again under it. */
  private async applyLocked(tx: Tx, edits: SaleEdit[], fileDigest: string) {
    const ids = edits.map(({ row }) => row.id);
    const plans = await this.imports.lockPlans(tx, ids);
    const stocks = indexBy(await this.sales.stocksOf(tx, ids), ({ sale }) => sale.id);
    const applyOne = async ({ row, planned, plan }: SaleEdit) => {
      if (plans.get(row.id) !== row.plan) return plans.get(row.id) === plan ? undefined : OVERTAKEN;
      const refusal = await this.edit(new SaleEdit(row, planned, present(stocks.get(row.id))), tx.now);
      if (!refusal) await this.imports.updatePlan(tx, row.id, plan, fileDigest);
      return refusal;
    };
    // The lock must outlast every edit, also when one of them fails.
    const results = edits.map(async (edit) => [edit.row.id, await applyOne(edit)] as const);
    await Promise.allSettled(results);
    return Promise.all(results);
  }

  /** Cuts come before additions, so a fault between them never leaves too much on sale. */
  private async edit(
    { row: { id }, terms, cuts, additions }: SaleEdit,
    now: Date,
  ): Promise<Refusal | undefined> {
    const sale = await this.control.edit(id, terms);
    if (sale instanceof Refusal) return sale;
    const newKey = () => ({ scope: 'import', key: randomUUID(), fingerprint: () => id });
    for (const { release, quantity } of cuts) {
      const cut = await this.control.remove(newKey(), id, { releaseId: release.id, quantity });
      if (cut instanceof Refusal) return cut;
    }
    // With no time, a release follows a start that is still to come.
    const opening = sale.startsAt > now ? undefined : sale.startsAt;
    for (const { at = opening, quantity } of additions) {
      const added = await this.control.addRelease(newKey(), id, { at, quantity });
      if (added instanceof Refusal) return added;
    }
    return undefined;
  }
}
