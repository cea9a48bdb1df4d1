import { Inject, Injectable } from '@nestjs/common';
import { createHash } from 'node:crypto';
import {
  Answer,
  chunks,
  Clock,
  Database,
  present,
  Refusal,
  type Result,
  SETTINGS,
  type Settings,
  type Tx,
} from '../platform';
import { SalesService } from '../seckill';
import { Currency } from './currency';
import { EarlierSales } from './earlier-sales';
import { refuseSheet } from './flaws';
import { ImportedSale } from './imported-sale.entity';
import { type PlannedSale, Planner } from './plan';
import { flawAt, readSheet } from './sheet';
import type { ImportQuery } from './spreadsheets.dto';
import { importedSaleView, type ImportView } from './spreadsheets.view';
import { zoneNamed } from './times';

const TIMEOUT_MS = 60_000;
const ROWS_PER_INSERT = 500;

@Injectable()
export class SaleImports {
  private readonly currency: Currency;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly sales: SalesService,
  ) {
    this.currency = new Currency(settings.currency);
  }

  /** Stores all the new sales of a sheet, or none. */
  async load(file: Buffer, { dryRun, timeZone, encoding }: ImportQuery): Promise<Result<Answer<ImportView>>> {
    const sheet = readSheet(file, encoding);
    if (sheet instanceof Refusal) return sheet;
    const zone = timeZone ? zoneNamed(timeZone) : undefined;
    const plan = await new Planner(sheet, this.currency, zone, this.clock.now()).plan();
    const fileDigest = createHash('sha256').update(file).digest('hex');

    return this.database.transaction(async (tx) => {
      if (!dryRun) await takeTurn(tx);
      const earlier = await EarlierSales.read(tx, plan.sales, fileDigest);
      const fresh = plan.sales.filter((sale) => !earlier.idOf(sale));
      const conflicts = fresh.flatMap((sale) =>
        earlier
          .objectionsTo(sale, tx.now)
          .map(({ field, message }) => flawAt(sheet, present(sale.rows[0]), field, message)),
      );
      if (plan.flaws.length + conflicts.length > 0) return refuseSheet([...plan.flaws, ...conflicts]);
      if (!dryRun) await this.store(tx, fresh, earlier);

      return new Answer(dryRun || fresh.length === 0 ? 200 : 201, {
        dryRun,
        currency: this.currency.code,
        created: fresh.length,
        unchanged: plan.sales.length - fresh.length,
        ignoredColumns: sheet.ignoredColumns,
        sales: plan.sales.map((sale) => importedSaleView(sale, earlier.idOf(sale), dryRun)),
      });
    }, TIMEOUT_MS);
  }

  private async store(tx: Tx, fresh: PlannedSale[], earlier: EarlierSales): Promise<void> {
    await this.sales.insert(
      tx,
      fresh.map(({ stock }) => stock),
    );
    for (const some of chunks(fresh, ROWS_PER_INSERT)) {
      await tx.insert(
        ImportedSale,
        some.map((sale) => earlier.recordOf(sale)),
      );
    }
  }
}

/** Imports run one at a time, so each sees all the sales of those before it. The lock ends with the commit. */
async function takeTurn(tx: Tx): Promise<void> {
  await tx.run('INSERT INTO import_lock (id) VALUES (1) ON DUPLICATE KEY UPDATE id = 1');
}
