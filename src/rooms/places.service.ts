import { Injectable } from '@nestjs/common';
import { type Caller, RateLimits } from '../access';
import { Door, type Entrant, TicketsRepository } from '../lines';
import { Batching, Refusal, refuse } from '../platform';
import { KnownRooms } from './known-rooms';
import { PlaceBatch, type Placed, type PlaceRequest } from './place-batch';
import { RoomLocks } from './room-locks';
import type { PlaceDto } from './rooms.dto';

const BATCH_SIZE = 1_000;

/** Joining and leaving a room. Places are not scarce, so they go straight into shared transactions, as tickets do. */
@Injectable()
export class PlacesService {
  private readonly requests = this.batching.queue({
    name: 'place',
    size: BATCH_SIZE,
    subjectOf: ({ saleId }: PlaceRequest) => saleId,
    homeOf: ({ saleId }) => saleId,
    open: async (tx, requests) => {
      const known = requests.map((request) => request.known);
      const [rooms, tickets] = await Promise.all([
        this.locks.lock(tx, known),
        this.tickets.ofUsers(tx, requests),
      ]);
      return new PlaceBatch(rooms, tickets, () => rooms.forEach((room) => this.locks.write(tx, room)));
    },
  });

  constructor(
    private readonly batching: Batching,
    private readonly door: Door,
    private readonly limits: RateLimits,
    private readonly known: KnownRooms,
    private readonly locks: RoomLocks,
    private readonly tickets: TicketsRepository,
  ) {}

  async join(caller: Caller, roomId: string, { solution }: PlaceDto): Promise<Placed> {
    const entrant = await this.door.admit(caller, roomId, solution);
    return entrant instanceof Refusal ? entrant : this.request(caller, roomId, entrant);
  }

  async leave(caller: Caller, roomId: string): Promise<Placed> {
    return (await this.limits.countAttempt(caller, roomId)) ?? this.request(caller, roomId);
  }

  private async request({ userId }: Caller, roomId: string, entrant?: Entrant): Promise<Placed> {
    const known = await this.known.find(roomId);
    return known ? this.requests.add({ saleId: roomId, userId, known, entrant }) : refuse('not_found');
  }
}
