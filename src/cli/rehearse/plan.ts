import type { Shape } from '../../crowd';
import { SetupError } from '../../platform';
import { MAX_LIFE_SECONDS } from '../../rehearsals';

/** For the last answers, the last expiries and the reading of the books. */
const AFTERWARDS_SECONDS = 120;
const LOWEST_RATE = 50;
/** For the last who are called to look at their place, and find that out. */
const LOOK_SECONDS = 8;

export interface Flags {
  crowd: number;
  seconds: number;
  shape: Shape;
  stock?: number;
  rate?: number;
  room: boolean;
  payWithin: number;
  connections: number;
}

export interface Plan extends Omit<Flags, 'room'> {
  url: URL;
  stock: number;
  /** There is none without a waiting room. */
  rate?: number;
  /** After this long whoever still waits goes home, unless every unit was paid for sooner. */
  saleSeconds: number;
  lifeSeconds: number;
}

export function planOf(url: URL, { room, ...flags }: Flags): Plan {
  if (!room && flags.rate)
    throw new SetupError('--rate is that of the waiting room, so it cannot go with --no-room.');
  const stock = flags.stock ?? Math.ceil(flags.crowd / 10);
  const rate = room ? (flags.rate ?? Math.max(Math.ceil(stock / 5), LOWEST_RATE)) : undefined;
  const callingSeconds = rate ? Math.ceil(Math.min(stock, flags.crowd) / rate) + LOOK_SECONDS : 0;
  // Time for an order to expire, and for its unit to be bought again.
  const saleSeconds = flags.seconds + callingSeconds + 2 * flags.payWithin;
  const lifeSeconds = saleSeconds + flags.payWithin + AFTERWARDS_SECONDS;
  if (lifeSeconds > MAX_LIFE_SECONDS) {
    const advice = 'Raise --rate, or lower --seconds or --pay-within.';
    throw new SetupError(
      `That could take ${lifeSeconds} s, and the limit is ${MAX_LIFE_SECONDS} s. ${advice}`,
    );
  }
  return { ...flags, url, stock, rate, saleSeconds, lifeSeconds };
}
