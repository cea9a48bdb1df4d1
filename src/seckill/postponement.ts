import { type Code, invalid, LAST_TIME, type Refusal, refuseField } from '../platform';
import { takesTickets } from './raffles/ticket-terms';
import type { Audience, Sale } from './sale.entities';
import type { Stock } from './stock';

/** The columns of a sale that moving it may change. */
export const TIMES = ['startsAt', 'endsAt', 'raffleClosesAt', 'visibleAt', 'roomOpensAt'] as const;

const OBSTACLES = {
  has_orders: 'has orders, so its start cannot move',
  has_begun: 'has begun, so only its end can move',
  has_ended: 'has ended, so it cannot change',
  raffle_has_closed: 'is a raffle that has closed, so it cannot move',
};

export type Obstacle = keyof typeof OBSTACLES;

const later = (time: Date, ms: number) => new Date(time.getTime() + ms);

export const hasOrders = ({ taken, returned }: Sale) => taken > returned;

/** `name` is a sale's sku, or a slot's start by its own clock. */
export function obstructed(field: string, obstacle: Obstacle, name: string, code: Code = 'invalid_state') {
  return refuseField(code, field, obstacle, `“${name}” ${OBSTACLES[obstacle]}.`, { name });
}

export function obstacleTo({ sale }: Stock, now: Date): Obstacle | undefined {
  if (hasOrders(sale)) return 'has_orders';
  if (sale.closedAt) return undefined;
  if (sale.endsAt <= now) return 'has_ended';
  return sale.raffleClosesAt && !takesTickets(sale, now) ? 'raffle_has_closed' : undefined;
}

export function flawInNewTime(field: string, time: Date, now: Date): Refusal | undefined {
  return time > now ? undefined : invalid(field, 'has_passed', 'must be in the future');
}

/** Its timed releases and its raffle's close keep their distance from the start, as early access does by itself. */
export function moveSale({ sale, releases }: Stock, startMs: number, endMs: number): void {
  sale.startsAt = later(sale.startsAt, startMs);
  sale.endsAt = later(sale.endsAt, endMs);
  if (startMs === 0) return;
  if (sale.rafflePhase === 'open') sale.raffleClosesAt &&= later(sale.raffleClosesAt, startMs);
  for (const release of releases) {
    release.at &&= later(release.at, startMs);
    release.soldOutAt = null;
  }
}

/** What the public can already see stays visible, and a room that is open stays open, with its places. */
export function moveAnnouncements(
  terms: Audience & { visibleAt?: Date | null },
  ms: number,
  now: Date,
): void {
  for (const column of ['visibleAt', 'roomOpensAt'] as const) {
    const time = terms[column];
    if (time && time > now) terms[column] = later(time, ms);
  }
}

export function flawInEnd({ endsAt }: Sale): Refusal | undefined {
  return endsAt > LAST_TIME ? invalid('startsAt', 'not_a_time', 'must keep the end before 2200') : undefined;
}
