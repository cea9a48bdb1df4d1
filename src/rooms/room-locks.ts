import { Injectable } from '@nestjs/common';
import { Outbox } from '../events';
import { countTurn, TicketsRepository } from '../lines';
import { distinct, groupBy, type Locking, present, type Tx, underLock } from '../platform';
import { SalesRepository } from '../seckill';
import type { KnownRoom } from './known-rooms';
import { LockedRoom } from './locked-room';
import { RoomStock } from './room-stock';
import { RoomsRepository } from './rooms.repository';
import { callView } from './places.view';

/** Locks rooms, and stores what has changed in them. Their sales are only read, so a room never holds up a purchase. */
@Injectable()
export class RoomLocks {
  constructor(
    private readonly rooms: RoomsRepository,
    private readonly sales: SalesRepository,
    private readonly tickets: TicketsRepository,
    private readonly outbox: Outbox,
  ) {}

  lock(tx: Tx, known: KnownRoom[]): Locking<LockedRoom[]> {
    const rooms = distinct(known);
    const locking = this.rooms.lock(
      tx,
      rooms.map(({ room }) => room.id),
    );
    const reading = this.sales.stocksOf(tx, distinct(rooms.flatMap(({ saleIds }) => saleIds)));
    return underLock(locking, [reading], (locked, stocks) => {
      const byRoom = groupBy(stocks, ({ sale }) => sale.roomId);
      // A rehearsal's sale may have been removed since its room was known.
      return locked.flatMap((room) => {
        const own = byRoom.get(room.id);
        return own ? new LockedRoom(room, new RoomStock(own, +tx.now, room)) : [];
      });
    });
  }

  write(tx: Tx, locked: LockedRoom): void {
    const { room, changes } = locked;
    const columns = locked.finish();
    if (columns.length > 0) this.rooms.queueUpdate(tx, [room], columns);
    this.tickets.queueSave(tx, changes.tickets, changes.joined);
    this.rooms.queuePasses(
      tx,
      changes.called.map(({ userId, passEndsAtMs }) => ({
        roomId: room.id,
        userId,
        endsAtMs: present(passEndsAtMs),
      })),
    );
    this.outbox.emit(tx, {
      'place.called': changes.called.map((ticket) => callView(ticket, room, locked.clockMs, tx.now)),
    });
    for (const ticket of changes.called) countTurn(tx, ticket);
  }
}
