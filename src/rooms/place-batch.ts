import { gateRefusal } from '../gate';
import { type Entrant, MAX_REJOINS, type NumberedTicket } from '../lines';
import { Answer, type Batch, indexBy, type Refusal, refuse, type Result } from '../platform';
import { type Buyer, nameOfBuyer } from '../seckill';
import type { KnownRoom } from './known-rooms';
import type { LockedRoom } from './locked-room';
import { hasValidPass, type PlaceView, placeView } from './places.view';

const MAX_PLACES = 5_000_000;

/** `saleId` is the room's id. */
export interface PlaceRequest extends Buyer {
  known: KnownRoom;
  /** Without it, the user leaves. */
  entrant?: Entrant;
}

export type Placed = Result<Answer<PlaceView | undefined>>;

/** Users who join rooms or leave them, decided in order under those rooms' row locks. */
export class PlaceBatch implements Batch<PlaceRequest, Placed> {
  private readonly rooms: Map<string, LockedRoom>;

  /** `tickets` are by `nameOfBuyer`. */
  constructor(
    rooms: LockedRoom[],
    private readonly tickets: Map<string, NumberedTicket>,
    readonly write: () => void,
  ) {
    this.rooms = indexBy(rooms, ({ room }) => room.id);
  }

  decide(request: PlaceRequest): Placed {
    const { saleId, userId, known, entrant } = request;
    const locked = this.rooms.get(saleId);
    if (!locked) return refuse('not_found');
    const { room, stock, clockMs } = locked;
    const earlier = this.tickets.get(nameOfBuyer(request));
    if (!entrant) {
      if (earlier) locked.leave(earlier);
      return earlier ? new Answer(204, undefined) : refuse('not_found');
    }
    if (earlier && (earlier.state === 'waiting' || hasValidPass(earlier, clockMs)))
      return new Answer(200, placeView(earlier, room, known, stock.atMs, clockMs));
    const refusal = whyNoPlace(locked, entrant, earlier);
    if (refusal) return refusal;
    const ticket = locked.join(userId, stock.givesEarlyAccess(entrant.groups), earlier);
    this.tickets.set(nameOfBuyer(request), ticket);
    return new Answer(201, placeView(ticket, room, known, stock.atMs, clockMs));
  }
}

function whyNoPlace(
  { room, stock }: LockedRoom,
  entrant: Entrant,
  earlier?: NumberedTicket,
): Refusal | undefined {
  if (!stock.isVisible) return refuse('not_found');
  if (stock.live.length === 0) return refuse('ended');
  if (!stock.admits(entrant.groups)) return refuse('not_eligible');
  if (!stock.takesPlaces) return refuse('not_started', 'The room is not open yet.');
  if ((earlier?.rejoins ?? 0) >= MAX_REJOINS) return refuse('too_many_attempts');
  if (room.earlyCount + room.mainCount >= MAX_PLACES)
    return refuse('sold_out', `A room has at most ${MAX_PLACES} places.`);
  return stock.needsChallenge && !entrant.proved ? gateRefusal('challenge_required', entrant) : undefined;
}
