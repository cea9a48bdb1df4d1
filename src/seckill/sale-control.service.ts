import { Injectable } from '@nestjs/common';
import { whyNotReopened } from '../gate';
import {
  type Answer,
  type Creation,
  Database,
  Idempotency,
  type IdempotencyKey,
  invalid,
  newId,
  present,
  Refusal,
  refuse,
  type Result,
  RowWaits,
  type Tx,
} from '../platform';
import { flawInDelivery } from './delivery/delivery-terms';
import {
  flawInEnd,
  flawInNewTime,
  hasOrders,
  moveAnnouncements,
  moveSale,
  obstacleTo,
  obstructed,
} from './postponement';
import { QuotasRepository } from './quotas/quotas.repository';
import { editTicketTerms } from './raffles/ticket-terms';
import { comingRelease, cutFrom, removeUnits } from './removals';
import { editRoom } from './rooms/room-terms';
import {
  applyEdit,
  flawInLine,
  flawInReleases,
  flawInTerms,
  followLimit,
  newRelease,
  setPause,
} from './sale-rules';
import { SaleWrites } from './sale-writes';
import type { Sale } from './sale.entities';
import type { EditSaleDto, PostponeSaleDto, ReleaseDto, RemovalDto } from './sales.dto';
import { SalesRepository } from './sales.repository';
import { SalesService } from './sales.service';
import {
  type AdminSaleView,
  releaseView,
  type ReleaseView,
  removalView,
  type RemovalView,
} from './sales.view';
import type { Stock } from './stock';

type Change = (stock: Stock, tx: Tx) => Promise<Refusal | void> | Refusal | void;

/** Changes to one sale, which are made in this order. */
export interface Revision {
  terms: EditSaleDto;
  removals: RemovalDto[];
  releases: ReleaseDto[];
}

const CLOSED = refuse('invalid_state', 'The sale is closed.');

/** An operator's changes to a sale, running or not. Each takes the row lock, so it falls between two batches. */
@Injectable()
export class SaleControlService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly rowWaits: RowWaits,
    private readonly sales: SalesRepository,
    private readonly quotas: QuotasRepository,
    private readonly salesService: SalesService,
    private readonly writes: SaleWrites,
  ) {}

  edit(id: string, dto: EditSaleDto): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, (stock, tx) => this.editTerms(tx, stock, dto));
  }

  /** Makes all of a revision or nothing. `revisionOf` is asked under the sale's lock, and may write in its transaction. */
  revise(
    id: string,
    revisionOf: (stock: Stock, tx: Tx) => Promise<Result<Revision>>,
  ): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, async (stock, tx) => {
      const revision = await revisionOf(stock, tx);
      if (revision instanceof Refusal) return revision;
      let refusal = await this.editTerms(tx, stock, revision.terms);
      for (const removal of revision.removals) refusal ||= this.takeOff(tx, stock, newId(tx.now), removal);
      for (const release of revision.releases) refusal ||= this.load(tx, stock, newId(tx.now), release);
      return refusal;
    });
  }

  postpone(id: string, { startsAt }: PostponeSaleDto): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, (stock, tx) => {
      const { sale } = stock;
      if (sale.closedAt) return CLOSED;
      if (sale.slot !== null || sale.roomSharedAt)
        return invalid('startsAt', 'set_by_promotion', "must be moved with its promotion's slot or room");
      const obstacle = obstacleTo(stock, tx.now);
      if (obstacle) return obstructed('startsAt', obstacle, sale.sku);
      const ms = startsAt.getTime() - sale.startsAt.getTime();
      moveSale(stock, ms, ms);
      moveAnnouncements(sale, ms, tx.now);
      this.sales.queueEditedReleases(tx, stock.releases);
      return flawInNewTime('startsAt', startsAt, tx.now) ?? flawInEnd(sale);
    });
  }

  setPaused(id: string, paused: boolean): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, ({ sale }, tx) =>
      sale.closedAt ? CLOSED : setPause(sale, 'ownPausedAt', paused ? tx.now : null),
    );
  }

  /** The pause of a hold is neither the sale's own nor its promotion's, so those two outlast it. */
  setHeld(id: string, isHeld: boolean): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, ({ sale }, tx) =>
      isHeld ? void (sale.pausedAt ??= tx.now) : setPause(sale, 'ownPausedAt', sale.ownPausedAt),
    );
  }

  close(id: string): Promise<Result<AdminSaleView>> {
    return this.changeAndShow(id, ({ sale }, tx) => {
      sale.closedAt ??= tx.now;
    });
  }

  addRelease(key: IdempotencyKey, saleId: string, dto: ReleaseDto): Promise<Result<Answer<ReleaseView>>> {
    return this.once(key, saleId, {
      create: async (tx, id) => {
        const stock = await this.change(tx, saleId, (stock) => this.load(tx, stock, id, dto));
        return stock instanceof Refusal ? stock : releaseView(stock, present(stock.releases.at(-1)));
      },
      find: async (sql, id) => {
        const [stock] = await this.sales.stocksOf(sql, [saleId]);
        return releaseView(present(stock), await this.sales.getRelease(sql, saleId, id));
      },
    });
  }

  async deleteRelease(saleId: string, id: string): Promise<Refusal | undefined> {
    const result = await this.changeAndShow(saleId, (stock, tx) => {
      const release = comingRelease(stock, id, tx.now);
      if (release instanceof Refusal) return release;
      this.sales.queueEditedReleases(tx, cutFrom(stock, [release], release.quantity, tx.now).releases);
    });
    return result instanceof Refusal ? result : undefined;
  }

  remove(key: IdempotencyKey, saleId: string, dto: RemovalDto): Promise<Result<Answer<RemovalView>>> {
    return this.once(key, saleId, {
      create: async (tx, id) => {
        const stock = await this.change(tx, saleId, (stock) => this.takeOff(tx, stock, id, dto));
        return stock instanceof Refusal ? stock : { id, saleId, quantity: dto.quantity, createdAt: tx.now };
      },
      find: async (sql, id) => removalView(await this.sales.getRemoval(sql, saleId, id)),
    });
  }

  private async editTerms(tx: Tx, stock: Stock, dto: EditSaleDto): Promise<Refusal | undefined> {
    const { sale } = stock;
    if (sale.closedAt) return CLOSED;
    const losing = sale.delivery !== null && dto.delivery === null ? [stock] : [];
    const undelivered = flawInDelivery(dto.delivery) ?? (await this.writes.whyDeliveryStays(tx, losing));
    if (undelivered) return undelivered;
    const isReopened = sale.endsAt <= tx.now && (dto.endsAt ?? sale.endsAt) > tx.now;
    const refusal = isReopened && (await whyNotReopened(tx, [sale.id, sale.quotaId]));
    if (refusal) return refusal;
    applyEdit(sale, dto, tx.now);
    const unfollowed = dto.followsPromotionLimit && (await this.followPromotion(tx, sale, dto));
    if (unfollowed) return unfollowed;
    if (dto.waitingRoom && sale.roomSharedAt)
      return invalid(
        'waitingRoom',
        'set_by_promotion',
        "must be left out, since the room is the promotion's",
      );
    const roomless = dto.waitingRoom && editRoom(sale, dto.waitingRoom);
    const flaw = flawInTerms(sale) ?? editTicketTerms(sale, dto, tx.now) ?? roomless ?? flawInLine(sale);
    if (flaw || !hasOrders(sale) || stock.available(tx.now.getTime()) >= 0) return flaw;
    const field = dto.startsAt ? 'startsAt' : 'earlyAccess';
    return obstructed(field, 'has_orders', sale.sku, 'insufficient_stock');
  }

  private load(tx: Tx, stock: Stock, id: string, dto: ReleaseDto): Refusal | undefined {
    const { sale } = stock;
    if (stock.status(tx.now.getTime()) === 'ended') return refuse('invalid_state', 'The sale has ended.');
    if (dto.at && dto.at >= sale.endsAt)
      return invalid('at', 'not_before_end', "must be before the sale's end");
    const at = dto.at ?? (sale.startsAt > tx.now ? undefined : tx.now);
    const release = newRelease(id, sale.id, { ...dto, at }, tx.now);
    stock.releases.push(release);
    this.sales.queueRelease(tx, release);
    return flawInReleases(stock, 'quantity');
  }

  private takeOff(tx: Tx, stock: Stock, id: string, dto: RemovalDto): Refusal | undefined {
    const cut = removeUnits(stock, dto, tx.now);
    if (cut instanceof Refusal) return cut;
    this.sales.queueEditedReleases(tx, cut.releases);
    this.sales.queueSoldOut(tx, stock.noteSoldOut(tx.now.getTime()));
    const removal = { id, saleId: stock.sale.id, quantity: dto.quantity, createdAt: tx.now };
    this.sales.queueRemoval(tx, { ...removal, unreleased: cut.units });
    return undefined;
  }

  /** The quota has a copy of the promotion's limit. It cannot change meanwhile, since that takes this sale's lock. */
  private async followPromotion(tx: Tx, sale: Sale, { perUserLimit }: EditSaleDto): Promise<Refusal | void> {
    if (!sale.quotaId) return refuse('invalid_state', 'The sale is in no promotion.');
    if (perUserLimit)
      return invalid('perUserLimit', 'set_by_promotion', 'must be left out with followsPromotionLimit');
    followLimit(sale, present(await this.quotas.find(tx, sale.quotaId)).perUserLimit, tx.now);
  }

  private once<T>(key: IdempotencyKey, saleId: string, creation: Creation<T>): Promise<Result<Answer<T>>> {
    return this.rowWaits.change(saleId, () => this.idempotency.once(key, creation));
  }

  private changeAndShow(id: string, change: Change): Promise<Result<AdminSaleView>> {
    return this.rowWaits.change(id, () =>
      this.database.transaction(async (tx) => {
        const stock = await this.change(tx, id, change);
        return stock instanceof Refusal ? stock : present((await this.salesService.viewsOf(tx, [stock]))[0]);
      }),
    );
  }

  private async change(tx: Tx, id: string, change: Change): Promise<Result<Stock>> {
    const [stock] = await this.sales.lockStocks(tx, [id]);
    if (!stock) return refuse('not_found');
    stock.beginEdit(tx.now);
    const refusal = await change(stock, tx);
    if (refusal) return refusal;
    await this.writes.keepRemoved(tx, stock);
    if (stock.available(tx.now.getTime()) < 0) return refuse('insufficient_stock');

    const columns = Object.keys(stock.sale).filter((column) => column !== 'id') as (keyof Sale)[];
    this.writes.save(tx, [stock], columns);
    return stock;
  }
}
