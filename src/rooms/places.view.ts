import type { NumberedTicket } from '../lines';
import { instantAt, present } from '../platform';
import type { Chance } from './forecast';
import type { KnownRoom } from './known-rooms';
import { passFor } from './pass';
import { rankedCount, rankOf } from './ranks';
import type { Room } from './room.entity';

const LONGEST_RETRY_SECONDS = 30;
/** Someone whose turn may come at any moment asks at least this often during the time of a pass. */
const LOOKS_PER_PASS = 8;

export class PlaceView {
  roomId!: string;
  /** It is `entered` before the start. A restock can take it back from `over`, with the same rank. */
  status!: 'entered' | 'waiting' | 'called' | 'lapsed' | 'over';
  /** Counts from 1. There is none before the start, and it never changes. */
  rank!: number | null;
  /** Whether it is among those who go first, and are called before the start. */
  earlyAccess!: boolean;
  /** The ranks before it that have yet to get their turn. */
  ahead!: number | null;
  /** Until its turn, if that is expected to come. */
  etaSeconds!: number | null;
  /** Of its turn coming while units are left. */
  chance!: Chance | null;
  /** For the `pass` of a purchase, while it is `called`. */
  pass!: string | null;
  /** A pause moves it. */
  passExpiresAt!: Date | null;
  /** Whether the pass was used. It shows within a second. */
  hasBought!: boolean;
  /** Why it was passed over at its turn, and so has lapsed: `blocked` or `limit_reached`. */
  reason!: string | null;
  /** When to ask again, as in the `Retry-After` header. */
  retryAfterSeconds!: number;
}

/** It has no pass in it, since only its user may have that. */
export class CallView {
  roomId!: string;
  userId!: string;
  rank!: number;
  calledAt!: Date;
  passExpiresAt!: Date;
}

/** A pass that was used stays good until its end, for a promotion's other sales. */
export function hasValidPass({ state, passEndsAtMs }: NumberedTicket, clockMs: number): boolean {
  return (state === 'called' || state === 'bought') && clockMs < present(passEndsAtMs);
}

/** `room` is newer than `known`, which has the stock and the forecast. */
export function placeView(
  ticket: NumberedTicket,
  room: Room,
  known: KnownRoom,
  nowMs: number,
  clockMs = known.stock.clockOf(room, nowMs),
): PlaceView {
  const rank = rankOf(room, present(ticket.number));
  const view: PlaceView = {
    roomId: room.id,
    status: 'lapsed',
    rank,
    earlyAccess: present(ticket.number) < 0,
    ahead: rank === null ? null : Math.max(rank - room.reachedRank - 1, 0),
    etaSeconds: null,
    chance: null,
    pass: null,
    passExpiresAt: null,
    hasBought: ticket.state === 'bought',
    reason: ticket.reason,
    retryAfterSeconds: LONGEST_RETRY_SECONDS,
  };
  const isCalled = hasValidPass(ticket, clockMs);
  if (!isCalled && ticket.state !== 'waiting') return view;
  // A call that `known` has not seen is for a unit that has come since.
  if (known.isOver && !(isCalled && present(rank) > known.room.reachedRank))
    return Object.assign(view, { status: 'over', chance: 'unlikely' });
  if (!isCalled) return Object.assign(view, prospectsOf(ticket, rank, room, known, nowMs));
  const pass = passFor(room, ticket.userId, ticket.id);
  const passExpiresAt = instantAt(nowMs + present(ticket.passEndsAtMs) - clockMs);
  return Object.assign(view, { status: 'called', etaSeconds: 0, chance: 'likely', pass, passExpiresAt });
}

function prospectsOf(
  { number }: NumberedTicket,
  rank: number | null,
  room: Room,
  { room: earlier, stock, forecast, view }: KnownRoom,
  nowMs: number,
): Partial<PlaceView> {
  if (rank === null) {
    const isEarly = present(number) < 0;
    const untilStartMs = (isEarly ? stock.earlyAtMs : stock.startsAtMs) - nowMs;
    const chance = forecast.chanceAmong(isEarly ? room.earlyCount : room.waitingCount);
    return { status: 'entered', chance, retryAfterSeconds: retryAfter(untilStartMs / 1_000) };
  }
  // Those who have left keep their ranks, and are taken to be spread evenly.
  const stillThere = Math.min(room.waitingCount / Math.max(rankedCount(room) - room.reachedRank, 1), 1);
  const ahead = Math.max(rank - earlier.reachedRank - 1, 0) * stillThere;
  const turnAtMs = view.status === 'paused' ? undefined : forecast.turnAtMs(ahead);
  const etaSeconds = turnAtMs === undefined ? null : Math.max(Math.round((turnAtMs - nowMs) / 1_000), 0);
  const soonest = Math.max(rank - room.reachedRank - 1, 0) * (stillThere / view.rate);
  const patience = Math.min((etaSeconds ?? Infinity) / 4, stock.terms.passSeconds / LOOKS_PER_PASS);
  const retryAfterSeconds = retryAfter(Math.max(soonest, patience));
  return { status: 'waiting', etaSeconds, chance: forecast.chanceWith(ahead), retryAfterSeconds };
}

const retryAfter = (seconds: number) => Math.min(Math.max(Math.floor(seconds), 1), LONGEST_RETRY_SECONDS);

export function callView(
  { userId, number, passEndsAtMs }: NumberedTicket,
  room: Room,
  clockMs: number,
  now: Date,
): CallView {
  const rank = present(rankOf(room, present(number)));
  const passExpiresAt = instantAt(now.getTime() + present(passEndsAtMs) - clockMs);
  return { roomId: room.id, userId, rank, calledAt: now, passExpiresAt };
}
