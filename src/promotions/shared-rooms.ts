import type { Sale } from '../seckill';

/** A promotion's waiting rooms: one for each slot, or one for all its sales. */
export class SharedRooms {
  private readonly idsBySlot: Map<number | null, string | null>;

  constructor(sales: Sale[]) {
    this.idsBySlot = new Map(
      sales.filter((sale) => sale.roomSharedAt).map((sale) => [sale.slot, sale.roomId]),
    );
  }

  /** The first sale of a slot gives its id to the room. */
  enrol(sale: Sale, now: Date): void {
    sale.roomId = this.idsBySlot.get(sale.slot) ?? sale.id;
    sale.roomSharedAt ??= now;
    this.idsBySlot.set(sale.slot, sale.roomId);
  }
}
