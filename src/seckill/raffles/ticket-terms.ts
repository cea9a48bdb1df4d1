import { invalid, present, Refusal, refuse } from '../../platform';
import type { Sale } from '../sale.entities';
import type { EditSaleDto } from '../sales.dto';

type TicketTerms = Pick<EditSaleDto, 'raffle' | 'waitingList'>;

/** Units that come back are offered to those who wait until a day after the sale's end. The second says so in SQL, of a sale `s`. */
export const OFFERS_AFTER_END_MS = 86_400_000;
export const OFFERS_END = 's.endsAt + INTERVAL 1 DAY';

export function makesOffers({ closedAt, endsAt }: Sale, atMs: number): boolean {
  return !closedAt && atMs < endsAt.getTime() + OFFERS_AFTER_END_MS;
}

export function newTicketTerms({ raffle, waitingList }: TicketTerms, now: Date) {
  return {
    raffleClosesAt: raffle?.closesAt ?? null,
    rafflePhase: raffle ? ('open' as const) : null,
    waitingListAt: waitingList ? now : null,
    ticketCount: 0,
    waitingCount: 0,
    offerCount: 0,
    reachedRank: 0,
    lastOfferAt: null,
  };
}

/** Whether a raffle's list can still change. */
export function takesTickets({ rafflePhase, raffleClosesAt }: Sale, now: Date): boolean {
  return rafflePhase === 'open' && now < present(raffleClosesAt);
}

/** A waiting list has them from the start, and a raffle from its draw. */
export const hasRanks = ({ rafflePhase }: Sale) => rafflePhase === null || rafflePhase === 'drawn';

export function editTicketTerms(
  sale: Sale,
  { raffle, waitingList }: TicketTerms,
  now: Date,
): Refusal | undefined {
  if (raffle && raffle.closesAt.getTime() !== sale.raffleClosesAt?.getTime()) {
    if (!sale.raffleClosesAt) return refuse('invalid_state', 'A sale cannot become a raffle.');
    if (!takesTickets(sale, now)) return refuse('invalid_state', 'The raffle has closed.');
    // The tickets that it has taken stay in its list, so it cannot have closed before them.
    sale.raffleClosesAt = raffle.closesAt > now ? raffle.closesAt : now;
  }
  if (waitingList === false && sale.waitingListAt && sale.waitingCount > 0)
    return refuse('invalid_state', 'People are waiting, so the waiting list must stay.');
  if (typeof waitingList === 'boolean') sale.waitingListAt = waitingList ? (sale.waitingListAt ?? now) : null;
  return undefined;
}

/** Once a raffle is sealed, its sale's start and end may move freely. */
export function flawInTicketTerms(sale: Sale): Refusal | undefined {
  const { raffleClosesAt: closesAt, startsAt, endsAt } = sale;
  if (closesAt && sale.waitingListAt)
    return invalid(
      'waitingList',
      'not_for_a_raffle',
      'must be left out, since a raffle is its own waiting list',
    );
  if (!closesAt || sale.rafflePhase !== 'open') return undefined;
  if (closesAt <= startsAt) return invalid('raffle.closesAt', 'not_after_start', 'must be after startsAt');
  if (closesAt >= endsAt) return invalid('raffle.closesAt', 'not_before_end', 'must be before endsAt');
  return undefined;
}
