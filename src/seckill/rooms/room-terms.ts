import { invalid, type Refusal, refuse } from '../../platform';
import type { Audience, Sale } from '../sale.entities';
import type { EditWaitingRoomDto } from '../sales.dto';

const DEFAULT_PASS_SECONDS = 120;

export const ROOM_TERMS = ['roomOpensAt', 'roomRate', 'passSeconds'] as const;

export function setRoomTerms(terms: Audience, { opensAt, rate, passSeconds }: EditWaitingRoomDto): void {
  if (opensAt !== undefined) terms.roomOpensAt = opensAt;
  terms.roomRate = rate ?? terms.roomRate;
  terms.passSeconds = passSeconds ?? terms.passSeconds ?? DEFAULT_PASS_SECONDS;
}

/** Changes a sale's room, or gives it one. Every buyer must have been called, so a room comes before the first. */
export function editRoom(sale: Sale, dto: EditWaitingRoomDto): Refusal | undefined {
  if (!sale.roomId && sale.taken + sale.ticketCount > 0)
    return refuse('invalid_state', 'A waiting room cannot be added after the first order or ticket.');
  sale.roomId ??= sale.id;
  setRoomTerms(sale, dto);
  return flawInRoomTerms(sale);
}

export function flawInRoomTerms(sale: Sale): Refusal | undefined {
  if (!sale.roomId) return undefined;
  if (sale.roomRate === null) return invalid('waitingRoom.rate', 'required', 'must be given for a new room');
  if (sale.raffleClosesAt || sale.waitingListAt)
    return invalid(
      'waitingRoom',
      'second_line',
      'cannot go with a raffle or a waiting list: a sale has one line',
    );
  if (sale.roomOpensAt && sale.roomOpensAt >= sale.endsAt)
    return invalid('waitingRoom.opensAt', 'not_before_end', 'must be before endsAt');
  return undefined;
}
