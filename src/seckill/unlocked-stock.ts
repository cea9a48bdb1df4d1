import { isQuiet } from '../gate';
import type { Buyer, LockedStock } from './locked-stock';
import type { Stock } from './stock';

/** What was reserved in a sale that is not locked. It stands if more than that is still left of `released`. */
export interface Reservation {
  stock: Stock;
  units: number;
  released: number;
}

/**
 * Sales as they were read with no lock. Only a buyer's first units can be reserved from that, since a unique key
 * then stands in for the lock on their holding. The last unit cannot, since taking it ends a release.
 */
export class UnlockedStock {
  /** By sale. */
  readonly reservations = new Map<string, Reservation>();

  constructor(
    private readonly now: Date,
    readonly copy: LockedStock,
  ) {}

  /** Reserves through `reserve`, if that is safe. That returns nothing if it has reserved nothing. */
  reserveWith<T>(
    units: Buyer & { quantity: number },
    atMs: number,
    reserve: () => T | undefined,
  ): T | undefined {
    const stock = this.copy.of(units.saleId);
    if (!stock || !this.copy.isNewcomer(units)) return undefined;
    const { id, removed, taken, returned, endsAt } = stock.sale;
    if (endsAt <= this.now || isQuiet(stock.sale, this.now)) return undefined;
    const reservation = this.reservations.get(id) ?? { stock, units: 0, released: stock.released(atMs) };
    if (removed + taken - returned + units.quantity >= reservation.released) return undefined;

    const result = reserve();
    if (result === undefined) return undefined;
    reservation.units += units.quantity;
    this.reservations.set(id, reservation);
    return result;
  }
}
