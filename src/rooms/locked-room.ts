import { newTicket, type NumberedTicket } from '../lines';
import { type Code, instantAt, present } from '../platform';
import type { Pass } from '../seckill';
import { calledBy, callLogOf, withCalls } from './call-log';
import { rankOf } from './ranks';
import type { RoomStock } from './room-stock';
import type { Room } from './room.entity';

/** A pass keeps its units this long after its end, for a purchase that is on its way. */
export const PASS_GRACE_MS = 1_000;
const RATE_WINDOW_MS = 1_000;
/** The last part of a buyer's share of the units need not be there. */
const ROUNDING = 0.25;

export class RoomChanges {
  readonly tickets = new Set<NumberedTicket>();
  readonly joined: NumberedTicket[] = [];
  readonly called: NumberedTicket[] = [];
}

/** A room under its row lock. It is the only code that changes a room or a place, all in memory. */
export class LockedRoom {
  readonly changes = new RoomChanges();
  private readonly before: Room;
  /** The time on the passes' clock. */
  readonly clockMs: number;
  private readonly nowMs = this.stock.atMs;
  private readonly now = instantAt(this.nowMs);
  /** How many more fit into the rate, and how many the free units can serve. They are worked out when first needed. */
  private limits?: { byRate: number; byStock: number };

  constructor(
    readonly room: Room,
    readonly stock: RoomStock,
  ) {
    this.before = { ...room };
    this.clockMs = stock.clockOf(room, this.nowMs);
    if (this.nowMs >= stock.earlyAtMs) room.earlyShuffled ??= room.earlyCount;
    if (this.nowMs >= stock.startsAtMs) room.mainShuffled ??= room.mainCount;
  }

  /** How many can be called now. End the passes that are over before asking. */
  get callable(): number {
    const { byRate, byStock } = (this.limits ??= this.findLimits());
    return Math.max(Math.min(byRate, byStock) - this.changes.called.length, 0);
  }

  /** When the rate lets the next one be called, if it is all that is in the way. */
  get rateFreesAtMs(): number | undefined {
    if (!this.limits || this.limits.byStock <= this.changes.called.length) return undefined;
    const [oldestMs = this.nowMs] =
      callLogOf(this.room).find(([atMs]) => atMs > this.nowMs - RATE_WINDOW_MS) ?? [];
    return oldestMs + RATE_WINDOW_MS;
  }

  /** Gives a place at the back, and calls a newcomer at once if nobody waits. `earlier` is the user's last place. */
  join(userId: string, isEarly: boolean, earlier: NumberedTicket | undefined): NumberedTicket {
    const { room } = this;
    if (earlier?.state === 'called') this.move(earlier, 'lapsed');
    const ticket = newTicket({ saleId: room.id, userId }, earlier, this.now);
    ticket.number = isEarly && room.mainShuffled === null ? -++room.earlyCount : ++room.mainCount;
    room.waitingCount++;
    this.changes.joined.push(ticket);
    this.changes.tickets.add(ticket);
    const isNext = !earlier && rankOf(room, ticket.number) === room.reachedRank + 1;
    if (isNext && this.callable > 0) this.takeTurn(ticket);
    return ticket;
  }

  leave(ticket: NumberedTicket): void {
    if (ticket.state === 'waiting' || ticket.state === 'called') this.move(ticket, 'withdrawn');
  }

  /** Gives the next rank its turn. That is a pass, unless it has left or must be passed over. */
  takeTurn(ticket: NumberedTicket, whyNot?: Code): void {
    const { room } = this;
    room.reachedRank++;
    if (ticket.state !== 'waiting') return;
    this.move(ticket, whyNot ? 'passed_over' : 'called');
    if (whyNot) return void (ticket.reason = whyNot);
    ticket.calledAt = this.now;
    ticket.passEndsAtMs = this.clockMs + this.stock.terms.passSeconds * 1_000;
    room.busyUntilMs = Math.max(room.busyUntilMs, ticket.passEndsAtMs + PASS_GRACE_MS);
    room.calledCount++;
    this.changes.called.push(ticket);
  }

  /** Stops keeping units for a pass that was used or has run out. A slow purchase may come after the lapse. */
  endPass({ endsAtMs }: Pass, ticket: NumberedTicket): void {
    if (endsAtMs === null && (ticket.state === 'called' || ticket.state === 'lapsed'))
      this.move(ticket, 'bought');
    else if (ticket.state === 'called') this.move(ticket, 'lapsed');
  }

  /** Stores the time on the passes' clock. Anyone starts the clock, but only a worker moves it on, so it stops with them. */
  tick(): void {
    const { room } = this;
    room.clockMs = this.clockMs;
    const isRunning = this.stock.isOpen && room.clockMs < room.busyUntilMs;
    room.tickedAt = isRunning ? new Date(Math.max(this.nowMs, +(room.tickedAt ?? 0))) : null;
  }

  /** Completes the row, and returns the columns that have changed. */
  finish(): (keyof Room)[] {
    const { room, before } = this;
    if (!room.tickedAt) this.tick();
    if (this.changes.called.length > 0)
      room.calls = JSON.stringify(withCalls(callLogOf(room), this.nowMs, room.calledCount));
    return (Object.keys(room) as (keyof Room)[]).filter((column) => room[column] !== before[column]);
  }

  private findLimits() {
    const { room, stock } = this;
    const lately = room.calledCount - calledBy(callLogOf(room), this.nowMs - RATE_WINDOW_MS);
    const { freeUnits } = stock;
    const buyers = Math.max(
      Math.floor(freeUnits / stock.unitsPerBuyer(room) + ROUNDING),
      Math.min(freeUnits, 1),
    );
    return { byRate: stock.terms.rate - lately, byStock: buyers - room.passCount };
  }

  private move(ticket: NumberedTicket, state: NumberedTicket['state']): void {
    this.room[present(COUNTERS[ticket.state])]--;
    const counter = COUNTERS[state];
    if (counter) this.room[counter]++;
    ticket.state = state;
    this.changes.tickets.add(ticket);
  }
}

/** The room's count of the places in each state. */
export const COUNTERS: Partial<Record<NumberedTicket['state'], keyof Room & `${string}Count`>> = {
  waiting: 'waitingCount',
  called: 'passCount',
  bought: 'boughtCount',
  lapsed: 'lapsedCount',
  withdrawn: 'leftCount',
};
