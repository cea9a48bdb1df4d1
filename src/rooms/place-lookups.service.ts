import { Injectable } from '@nestjs/common';
import { TicketsRepository } from '../lines';
import {
  byId,
  Clock,
  Database,
  distinct,
  instantAt,
  onlyPage,
  type Page,
  present,
  refuse,
  type Result,
  toPage,
} from '../platform';
import { type Buyer, nameOfBuyer } from '../seckill';
import { CalledUsers } from './called-users';
import { KnownRoom, KnownRooms } from './known-rooms';
import { numbersAfter } from './ranks';
import type { PlacesQuery } from './rooms.dto';
import { RoomsRepository } from './rooms.repository';
import { type AdminPlaceView, adminPlaceView, type AdminRoomView, adminRoomView } from './admin-rooms.view';
import { type PlaceView, placeView } from './places.view';
import type { RoomView } from './rooms.view';

/** What users, operators and the public see of rooms and places. */
@Injectable()
export class PlaceLookups {
  /** A user's last place in a room, which is gone if it was a rehearsal's. The room is read second, so it knows the rank of a place that was called. */
  readonly read = this.database.batchedRead(async (sql, users: Buyer[]) => {
    const [tickets, rooms] = await Promise.all([
      this.tickets.ofUsers(sql, users),
      this.rooms.findAll(sql, distinct(users.map(({ saleId }) => saleId))).then(byId),
    ]);
    for (const room of rooms.values()) this.called.noteSeen(room);
    return users.map((user) => ({
      ticket: tickets.get(nameOfBuyer(user)),
      room: rooms.get(user.saleId),
    }));
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly known: KnownRooms,
    private readonly called: CalledUsers,
    private readonly rooms: RoomsRepository,
    private readonly tickets: TicketsRepository,
  ) {}

  publicRoom(id: string): Result<RoomView> | Promise<Result<RoomView>> {
    const known = this.known.find(id);
    return known instanceof KnownRoom ? this.shown(known) : known.then((found) => this.shown(found));
  }

  async placeOf(roomId: string, userId: string): Promise<Result<PlaceView>> {
    const known = await this.known.find(roomId);
    const { ticket, room } = known ? await this.read({ saleId: roomId, userId }) : {};
    if (!known || !room || !ticket || ticket.state === 'withdrawn') return refuse('not_found');
    return placeView(ticket, room, known, this.clock.now().getTime());
  }

  async room(id: string): Promise<Result<AdminRoomView>> {
    const known = await this.known.read(id);
    return known ? adminRoomView(known) : refuse('not_found');
  }

  /** Those whose turn has come, latest first, or one user's. The cursor is a rank. */
  async places(
    id: string,
    { userId, cursor = Infinity, limit }: PlacesQuery,
  ): Promise<Result<Page<AdminPlaceView>>> {
    const known = await this.known.read(id);
    if (!known) return refuse('not_found');
    if (userId !== undefined) {
      const { ticket, room } = await this.read({ saleId: id, userId });
      return onlyPage(ticket && room ? [adminPlaceView(ticket, room)] : []);
    }
    const { room } = known;
    const last = Math.min(room.reachedRank, cursor - 1);
    const count = Math.min(limit + 1, last);
    const numbers = numbersAfter(room, last - count, count).reverse();
    const tickets = await this.database.session((sql) => this.tickets.withNumbers(sql, id, numbers));
    const views = tickets.map((ticket) => adminPlaceView(ticket, room));
    return toPage(views, limit, ({ rank }) => present(rank));
  }

  private shown(known: KnownRoom | undefined): Result<RoomView> {
    if (!known?.stock.isVisible) return refuse('not_found');
    return { ...known.view, serverTime: instantAt(this.clock.now().getTime()) };
  }
}
