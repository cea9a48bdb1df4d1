import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { byId, Database, type Sql, sum } from '../platform';
import { FRESH_MS, InventoryRepository, type Sale, SalesRepository } from '../seckill';
import { Forecast } from './forecast';
import { RoomStock } from './room-stock';
import type { Room } from './room.entity';
import { RoomsRepository } from './rooms.repository';
import { type RoomView, roomView } from './rooms.view';

/** A room with its sales, as they were read. */
export class KnownRoom {
  readonly saleIds = this.stock.stocks.map(({ sale }) => sale.id);
  /** Nothing is free, nothing can come back unless it is restocked, and nothing is to come. */
  readonly isOver = this.unpaidUnits + this.stock.freeUnits === 0 && this.stock.comingUnits.length === 0;
  readonly view: RoomView = roomView(this.room, this.stock, this.isOver);
  #forecast?: Forecast;

  /** `unpaidUnits` are those of the sales that have not ended. */
  constructor(
    readonly room: Room,
    readonly stock: RoomStock,
    private readonly unpaidUnits: number,
  ) {}

  get forecast(): Forecast {
    return (this.#forecast ??= new Forecast(this.room, this.stock, this.unpaidUnits));
  }
}

/** Rooms as of half a second ago at most, so that a crowd costs MySQL two reads a second. */
@Injectable()
export class KnownRooms {
  /** As it is now. */
  readonly read = this.database.batchedRead(async (sql, ids: string[]) => {
    const firsts = byId(await this.sales.findAll(sql, ids));
    return Promise.all(ids.map((id) => this.readOne(sql, firsts.get(id))));
  });
  private readonly cache = new LRUCache<string, KnownRoom | 'unknown'>({
    max: 5_000,
    maxSize: 20_000,
    sizeCalculation: (known) => (known === 'unknown' ? 1 : known.saleIds.length),
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (id) => (await this.read(id)) ?? 'unknown',
  });

  constructor(
    private readonly database: Database,
    private readonly rooms: RoomsRepository,
    private readonly sales: SalesRepository,
    private readonly inventory: InventoryRepository,
  ) {}

  /** With no promise if it is at hand. */
  find(id: string): KnownRoom | Promise<KnownRoom | undefined> {
    const cached = this.cache.get(id);
    if (cached instanceof KnownRoom) return cached;
    return this.cache.fetch(id).then((known) => (known instanceof KnownRoom ? known : undefined));
  }

  private async readOne(sql: Sql, first: Sale | undefined): Promise<KnownRoom | undefined> {
    if (!first || first.roomId !== first.id) return undefined;
    const [room, saleIds] = await Promise.all([
      this.rooms.findOrCreate(sql, first.id),
      this.rooms.saleIdsOf(sql, first),
    ]);
    // In this order, a unit that is bought and paid meanwhile counts as unpaid, and the room is not over too soon.
    const [paid, stocks] = await Promise.all([
      this.inventory.paidUnitsOf(sql, saleIds),
      this.sales.stocksOf(sql, saleIds),
    ]);
    if (stocks.length === 0) return undefined;
    const stock = new RoomStock(stocks, sql.now.getTime(), room);
    const unpaid = sum(
      stock.live,
      ({ sale }) => sale.taken - sale.returned - sale.sold - (paid.get(sale.id) ?? 0),
    );
    return new KnownRoom(room, stock, unpaid);
  }
}
