import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock, Database, present, Refusal } from '../platform';
import { SalesRepository } from '../seckill';
import { CalledUsers } from './called-users';
import { KnownRooms } from './known-rooms';
import { ticketIdIn } from './pass';
import { PlaceLookups } from './place-lookups.service';
import { rankOf } from './ranks';
import { hasValidPass } from './places.view';

/** What a valid pass adds to a purchase's request. A challenge that was solved at the door is not asked again. */
interface Admitted {
  room: string;
  proved?: true;
}

/** A waiting room as a purchase sees it. */
@Injectable()
export class Passes {
  /** By sale, for those whose room this process has met. A sale never leaves its room, but it may be hidden again. */
  private readonly roomIds = new LRUCache<string, string>({ max: 20_000, ttl: 1_000 });
  private readonly readSale = this.database.batchedFind((sql, ids) => this.sales.findAll(sql, ids));

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly sales: SalesRepository,
    private readonly known: KnownRooms,
    private readonly called: CalledUsers,
    private readonly places: PlaceLookups,
  ) {}

  /** For someone who has no genuine pass, and cannot be a winner who asks again. */
  refusalFromMemory(saleId: string, userId: string, pass: string | null | undefined): Refusal | undefined {
    const roomId = this.roomIds.get(saleId);
    const room = roomId === undefined ? undefined : this.called.roomIfUncalled(roomId, userId);
    return room && !(pass && ticketIdIn(pass, room, userId)) ? passRequired(room.id) : undefined;
  }

  /** For someone whom the gate or settlement has refused. */
  async refusalFor(saleId: string): Promise<Refusal> {
    return passRequired(present((await this.roomOf(saleId))?.room.id));
  }

  /** Nothing if the pass is not good for this user and sale now. */
  async check(saleId: string, userId: string, pass: string): Promise<Admitted | undefined> {
    const known = await this.roomOf(saleId);
    const ticketId = known && ticketIdIn(pass, known.room, userId);
    if (!ticketId) return undefined;
    const { ticket, room } = await this.places.read({ saleId: known.room.id, userId });
    if (!room) return undefined;
    const clockMs = known.stock.clockOf(room, this.clock.now().getTime());
    if (ticket?.id !== ticketId || !hasValidPass(ticket, clockMs)) return undefined;
    await this.called.outwaitLeases(room.id, present(rankOf(room, present(ticket.number))));
    const challengedAt = known.stock.stocks.find(({ sale }) => sale.id === saleId)?.sale.challengedAt;
    return challengedAt && challengedAt <= ticket.createdAt
      ? { room: room.id, proved: true }
      : { room: room.id };
  }

  private async roomOf(saleId: string) {
    const roomId = this.roomIds.get(saleId) ?? (await this.readSale(saleId))?.roomId;
    if (!roomId) return undefined;
    // A room that was only just added may still be cached as unknown.
    const known = present((await this.known.find(roomId)) ?? (await this.known.read(roomId)));
    const stock = known.stock.stocks.find(({ sale }) => sale.id === saleId);
    if (stock?.isVisible(known.stock.atMs)) this.roomIds.set(saleId, roomId);
    return known;
  }
}

const passRequired = (roomId: string) => new Refusal('pass_required', { roomId });
