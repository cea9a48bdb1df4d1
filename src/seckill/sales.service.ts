import { Injectable } from '@nestjs/common';
import { forEachGate } from '../gate';
import {
  type Answer,
  Database,
  Idempotency,
  type IdempotencyKey,
  idsOf,
  type Page,
  present,
  Refusal,
  refuse,
  type Result,
  type Sql,
  type Tx,
} from '../platform';
import { Providers } from '../providers';
import type { Chain } from '../verifier';
import { deliveryTermsOf } from './delivery/delivery-terms';
import { InventoryRepository } from './inventory.repository';
import { Drand } from './raffles/drand';
import { SaleGate } from './sale-gate';
import { newSale } from './sale-rules';
import type { CreateSaleDto, SalesQuery } from './sales.dto';
import { SalesRepository } from './sales.repository';
import { adminSaleView, type AdminSaleView, type SaleWarningView } from './sales.view';
import type { Stock } from './stock';

const READ_TIMEOUT_MS = 5_000;

/** Creates sales, and shows them to operators. */
@Injectable()
export class SalesService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryRepository,
    private readonly gate: SaleGate,
    private readonly drand: Drand,
    private readonly providers: Providers,
  ) {}

  async create(key: IdempotencyKey, dto: CreateSaleDto): Promise<Result<Answer<AdminSaleView>>> {
    const chain = await this.drand.chainFor([dto]);
    return this.idempotency.once(key, {
      create: (tx, id) => {
        const stock = newSale(id, dto, tx.now);
        if (stock instanceof Refusal) return stock;
        // Checked after the key, so that a repeat gets its sale even if drand is away.
        if (chain instanceof Refusal) return chain;
        this.add(tx, [stock], chain);
        return adminSaleView(stock, 0, tx.now, this.warningsOf(stock));
      },
      find: async (_sql, id) => present(await this.show(id)),
    });
  }

  /** Stores sales that `newSale` made, and opens their gates after the commit. Raffles commit to `chain`. */
  add(tx: Tx, stocks: Stock[], chain?: Chain): void {
    this.sales.queueStocks(tx, stocks, chain);
    tx.afterCommit(() => forEachGate(stocks, (stock) => this.gate.push(stock, tx.now)));
  }

  async find(id: string): Promise<Result<AdminSaleView>> {
    return (await this.show(id)) ?? refuse('not_found');
  }

  list(query: SalesQuery): Promise<Page<AdminSaleView>> {
    return this.database.snapshot(async (sql) => {
      const page = await this.sales.pageOfAll(sql, query);
      return { ...page, items: await this.viewsOf(sql, page.items) };
    }, READ_TIMEOUT_MS);
  }

  /** Paid units are counted apart from the sale's row, so `sql` must hold its lock or read a snapshot. */
  async viewsOf(sql: Sql, stocks: Stock[]): Promise<AdminSaleView[]> {
    const paid = await this.inventory.paidUnitsOf(sql, idsOf(stocks.map(({ sale }) => sale)));
    return stocks.map((stock) =>
      adminSaleView(stock, paid.get(stock.sale.id) ?? 0, sql.now, this.warningsOf(stock)),
    );
  }

  warningsOf({ sale }: Stock): SaleWarningView[] {
    const totals = deliveryTermsOf(sale)?.options.map(({ fee }) => sale.price + fee) ?? [sale.price];
    // A total of 0 needs no provider.
    return this.providers
      .minimumsAbove(Math.min(...totals.filter((total) => total > 0)))
      .map((each) => ({ code: 'below_provider_minimum', ...each }));
  }

  private async show(id: string): Promise<AdminSaleView | undefined> {
    const read = async (sql: Sql) => this.viewsOf(sql, await this.sales.stocksOf(sql, [id]));
    return (await this.database.snapshot(read, READ_TIMEOUT_MS))[0];
  }
}
