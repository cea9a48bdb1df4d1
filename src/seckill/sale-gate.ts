import { Injectable } from '@nestjs/common';
import { type GateImage, type GateSource, GateStore, type Images, type Subject } from '../gate';
import { sortedBy, type Sql, type Tx } from '../platform';
import { SalesRepository } from './sales.repository';
import type { Stock } from './stock';

export const SALE = 'sale';

export function saleSubject(subjectId: string): Subject {
  return { kind: SALE, subjectId };
}

/** What a sale's gate holds. `orders/purchase.lua` reads it. */
@Injectable()
export class SaleGate implements GateSource {
  constructor(
    private readonly sales: SalesRepository,
    private readonly store: GateStore,
  ) {}

  async push(stock: Stock, now: Date): Promise<void> {
    const image = saleImageOf(stock, now);
    if (image !== 'direct') await this.store.push(saleSubject(stock.sale.id), image);
  }

  async images(sql: Sql, ids: string[]): Promise<Images> {
    return imagesOf(await this.sales.stocksOf(sql, ids), sql);
  }

  async lockImages(tx: Tx, ids: string[]): Promise<Images> {
    return imagesOf(await this.sales.lockStocks(tx, ids), tx);
  }
}

const imagesOf = (stocks: Stock[], { now }: Sql): Images =>
  new Map(stocks.map((stock) => [stock.sale.id, saleImageOf(stock, now)]));

export function saleImageOf(stock: Stock, now: Date): GateImage | 'direct' {
  const { sale } = stock;
  if (sale.strategy === 'database') return 'direct';
  const nowMs = now.getTime();
  // Terms are compared as text, so their order must not depend on which edit came first.
  const releases = sortedBy(stock.releases, ({ id }) => id);
  // What was due when it was stored is due by any clock, however far Redis's lags.
  const dueMs = (time: Date | null, storedAt: Date) => (time && time > storedAt ? time.getTime() : 0);
  const [status, shutUntilMs] = [stock.status(nowMs), stock.shutUntilMs(nowMs)];
  return {
    // A retake lowers `returned` by as much as it raises `retaken`, so this sum grows with every change.
    version: sale.version + sale.taken + sale.returned + 2 * sale.retaken,
    terms: {
      version: sale.version,
      price: sale.price,
      perUserLimit: sale.perUserLimit,
      visibleAt: dueMs(sale.visibleAt, sale.createdAt),
      startsAt: dueMs(sale.startsAt, sale.createdAt),
      endsAt: sale.endsAt.getTime(),
      paused: sale.pausedAt !== null,
      closed: sale.closedAt !== null,
      challenged: sale.challengedAt !== null,
      hasDelivery: sale.delivery !== null || undefined,
      waitedFor: sale.waitingCount > 0,
      gone: sale.removed + sale.taken - sale.returned,
      releases: releases.map((release) => ({
        at: dueMs(stock.dueTimeOf(release), release.createdAt),
        quantity: release.quantity,
      })),
      room: sale.roomId ?? undefined,
      group: sale.groupName ?? undefined,
      early:
        sale.earlyGroup === null
          ? undefined
          : { group: sale.earlyGroup, at: dueMs(stock.opensAt, sale.createdAt) },
    },
    opensAtMs: stock.opensAt.getTime(),
    isOver: status === 'ended',
    shutUntilMs,
    soldOutUntilMs:
      status === 'open' && stock.isVisible(nowMs) ? Math.min(shutUntilMs, sale.endsAt.getTime()) : 0,
    winWeight: sale.taken,
  };
}
