import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { type FindOptionsWhere, IsNull, LessThanOrEqual, MoreThan, Not, Raw, type Repository } from 'typeorm';
import {
  chunks,
  idsOf,
  type Locking,
  overwriting,
  type Page,
  RepositoryOf,
  type Sql,
  type Tx,
  underLock,
} from '../platform';
import type { Chain } from '../verifier';
import { newRaffle, Raffle } from './raffles/raffle.entity';
import { Release, Removal, Sale, type SaleStatus } from './sale.entities';
import type { SalesQuery } from './sales.dto';
import { Stock } from './stock';

const ROWS_PER_INSERT = 500;

/** Sales, with their releases and removals. */
@Injectable()
export class SalesRepository extends RepositoryOf(Sale) {
  @InjectRepository(Release) private readonly releases!: Repository<Release>;
  @InjectRepository(Removal) private readonly removals!: Repository<Removal>;

  async stocksOf(sql: Sql, ids: string[]): Promise<Stock[]> {
    return Stock.join(...(await Promise.all([this.findAll(sql, ids), this.releasesOf(sql, ids)])));
  }

  lockStocks(tx: Tx, ids: string[]): Locking<Stock[]> {
    return underLock(this.lock(tx, ids), [this.releasesOf(tx, ids)], Stock.join);
  }

  async pageOfAll(sql: Sql, query: SalesQuery): Promise<Page<Stock>> {
    const filters = {
      promotionId: query.promotionId,
      sku: query.sku,
      ...withStatus(query.status, sql.now),
      ...withPause(query.paused, sql.now),
    };
    const page = await this.page(sql, filters, query);
    return { ...page, items: Stock.join(page.items, await this.releasesOf(sql, idsOf(page.items))) };
  }

  async idsOfPromotion(sql: Sql, promotionId: string): Promise<string[]> {
    return idsOf(await sql.use(this.table).find({ select: { id: true }, where: { promotionId } }));
  }

  /** In the order in which they were made. */
  async stocksOfPromotion(sql: Sql, promotionId: string): Promise<Stock[]> {
    const sales = await sql.rows<Sale>('SELECT * FROM sales WHERE promotionId = ? ORDER BY id', [
      promotionId,
    ]);
    return Stock.join(sales, await this.releasesOf(sql, idsOf(sales)));
  }

  /** Inserts new sales with their releases. Raffles commit to `chain`. */
  queueStocks(tx: Tx, stocks: Stock[], chain?: Chain): void {
    for (const some of chunks(stocks, ROWS_PER_INSERT)) {
      const sales = some.map(({ sale }) => sale);
      const releases = some.flatMap(({ releases }) => releases);
      const raffles = sales.filter((sale) => sale.raffleClosesAt).map(({ id }) => newRaffle(id, chain));
      this.queueInsert(tx, sales);
      tx.queueInsert(Release, releases);
      tx.queueInsert<Partial<Raffle>>(Raffle, raffles);
    }
  }

  /** It may have been deleted since. */
  getRelease(sql: Sql, saleId: string, id: string): Promise<Release> {
    return sql.use(this.releases).findOneByOrFail({ saleId, id });
  }

  queueRelease(tx: Tx, release: Release): void {
    tx.queueInsert(Release, [release]);
  }

  queueSoldOut(tx: Tx, releases: Release[]): void {
    tx.queueInsert(Release, releases, overwriting('soldOutAt'));
  }

  queueEditedReleases(tx: Tx, releases: Release[]): void {
    for (const some of chunks(releases, ROWS_PER_INSERT))
      tx.queueInsert(Release, some, overwriting('quantity', 'at', 'soldOutAt', 'deletedAt'));
  }

  async markRemovalsUnreleased(tx: Tx, saleId: string): Promise<void> {
    await tx.use(this.removals).update({ saleId }, { unreleased: () => 'quantity' });
  }

  getRemoval(sql: Sql, saleId: string, id: string): Promise<Removal> {
    return sql.use(this.removals).findOneByOrFail({ saleId, id });
  }

  queueRemoval(tx: Tx, removal: Removal): void {
    tx.queueInsert(Removal, [removal]);
  }

  private releasesOf(sql: Sql, saleIds: string[]): Promise<Release[]> {
    return sql.rowsIn(
      'SELECT * FROM releases WHERE saleId IN (?) AND deletedAt IS NULL ORDER BY saleId, id',
      saleIds,
    );
  }
}

/** TypeORM takes one condition for each column, so this one is filed under `version`, which `withStatus` does not use. */
function withPause(paused: boolean | undefined, now: Date): FindOptionsWhere<Sale> {
  if (paused === undefined) return {};
  const isPaused = '(pausedAt IS NOT NULL AND closedAt IS NULL AND endsAt > :now)';
  return { version: Raw(() => (paused ? isPaused : `NOT ${isPaused}`), { now }) };
}

/** `Stock.status` as a filter. The two must agree. */
function withStatus(status: SaleStatus | undefined, now: Date): FindOptionsWhere<Sale> {
  if (status === undefined) return {};
  if (status === 'ended')
    return { endsAt: Raw((endsAt) => `(${endsAt} <= :now OR closedAt IS NOT NULL)`, { now }) };
  const running = { closedAt: IsNull(), endsAt: MoreThan(now) };
  if (status === 'scheduled') return { ...running, startsAt: MoreThan(now) };
  const pausedAt = status === 'paused' ? Not(IsNull()) : IsNull();
  return { ...running, startsAt: LessThanOrEqual(now), pausedAt };
}
