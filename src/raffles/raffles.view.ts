import { hash } from 'node:crypto';
import type { NumberedTicket } from '../lines';
import { fromJsonText, present } from '../platform';
import { hasRanks, makesOffers, Raffle, Sale, takesTickets } from '../seckill';
import { type Chain, timeOfRound } from '../verifier';

export class PublicTicketView {
  id!: string;
  /** Counts from 1. A raffle's tickets have none before the draw. */
  rank!: number | null;
  /** `entered` awaits the draw, and `waiting` its turn. It is `lost` if that has not come by the sale's close, or a day after its end. */
  status!: 'entered' | 'waiting' | 'offered' | 'passed_over' | 'withdrawn' | 'lost';
  /** Why it was passed over: `blocked`, `limit_reached` or `purchase_in_progress`. */
  reason!: string | null;
}

export class TicketView extends PublicTicketView {
  saleId!: string;
  userId!: string;
  /** Of its offer. That order has the ticket's id as its `purchaseId`. */
  orderId!: string | null;
  /** How its offer ended. It stays `paid` after a refund. */
  outcome!: 'paid' | 'cancelled' | 'expired' | null;
  metadata!: Record<string, string> | null;
  createdAt!: Date;
}

/** As drand's `/info` gave it. Its times are in seconds. */
export class ChainView {
  hash!: string;
  publicKey!: string;
  scheme!: string;
  genesisTime!: number;
  period!: number;
  groupHash!: string;
  beaconId!: string;
}

/** Each value is `null` until it may be known, and never changes after that. */
export class RaffleView {
  saleId!: string;
  /** It is `closed` if its sale was closed before the draw, which then never comes. */
  status!: 'scheduled' | 'open' | 'drawing' | 'awaiting_beacon' | 'drawn' | 'closed';
  closesAt!: Date;
  /** The SHA-256 of `seed`. */
  commitment!: string;
  /** `null` without drand. */
  chain!: ChainView | null;
  /** It changes until the close. With `hideFigures`, the public sees it only from the freeze. */
  ticketCount!: number | null;
  frozenAt!: Date | null;
  listHash!: string | null;
  /** Of the chain: the first that comes 30 s or more after `frozenAt`. */
  round!: number | null;
  roundAt!: Date | null;
  /** Why the draw waits although its round is due. */
  trouble!: string | null;
  /** The round's randomness, or empty without drand. */
  beacon!: string | null;
  signature!: string | null;
  previousSignature!: string | null;
  seed!: string | null;
  drawnAt!: Date | null;
}

/** By the status of the offer's order. */
const OUTCOMES: Record<string, TicketView['outcome']> = {
  paid: 'paid',
  refunded: 'paid',
  cancelled: 'cancelled',
  expired: 'expired',
};

export function publicTicketView(ticket: NumberedTicket, sale: Sale, now: Date): PublicTicketView {
  const { id, state, reason } = ticket;
  const isRanked = hasRanks(sale);
  const waiting = !makesOffers(sale, now.getTime()) ? 'lost' : isRanked ? 'waiting' : 'entered';
  const status = state === 'waiting' ? waiting : state === 'unlisted' ? 'withdrawn' : state;
  return { id, rank: isRanked ? ticket.number : null, status: status as PublicTicketView['status'], reason };
}

export function ticketView(ticket: NumberedTicket, sale: Sale, now: Date): TicketView {
  const { saleId, userId, orderId, createdAt } = ticket;
  const metadata = fromJsonText(ticket.metadata);
  const outcome = OUTCOMES[ticket.orderStatus ?? ''] ?? null;
  return { ...publicTicketView(ticket, sale, now), saleId, userId, orderId, outcome, metadata, createdAt };
}

export function raffleView(raffle: Raffle, sale: Sale, now: Date): RaffleView {
  const { seed, frozenAt, round, beacon, drawnAt } = raffle;
  const chain = fromJsonText<Chain>(raffle.chain);
  return {
    saleId: raffle.id,
    status: raffleStatus(raffle, sale, now),
    closesAt: present(sale.raffleClosesAt),
    commitment: hash('sha256', seed),
    chain,
    ticketCount: sale.ticketCount,
    frozenAt,
    listHash: raffle.listHash,
    round,
    roundAt: chain && round ? timeOfRound(chain, round) : null,
    trouble: raffle.trouble,
    beacon,
    signature: raffle.signature,
    previousSignature: raffle.previousSignature,
    seed: drawnAt && seed,
    drawnAt,
  };
}

function raffleStatus({ drawnAt, frozenAt, beacon }: Raffle, sale: Sale, now: Date): RaffleView['status'] {
  if (drawnAt) return 'drawn';
  if (sale.closedAt) return 'closed';
  if (takesTickets(sale, now)) return now < sale.startsAt ? 'scheduled' : 'open';
  return frozenAt && beacon === null ? 'awaiting_beacon' : 'drawing';
}
