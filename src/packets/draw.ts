import { randomFillSync } from 'node:crypto';
import type { Packet } from './packet.entities';

/** Every share of a packet lies within these, both included. */
export interface Bounds {
  min: number;
  max: number;
}

/** Returns an integer from 0 to `count - 1`, each as likely as any other. */
export type Uniform = (count: number) => number;

const WORD_RANGE = 2 ** 53;

/** An equal packet is a lucky one whose bounds are a cent apart, so one draw serves both. */
export function boundsOf(
  packet: Pick<Packet, 'kind' | 'amount' | 'count' | 'minShare' | 'maxShare'>,
): Bounds {
  const { kind, amount, count, minShare, maxShare } = packet;
  if (kind === 'equal') return { min: Math.floor(amount / count), max: Math.ceil(amount / count) };
  return { min: minShare ?? 1, max: maxShare ?? amount };
}

/**
 * The double-mean draw in integers. `u` spreads the share evenly around the mean, and `v` rounds the
 * division up exactly as often as its remainder calls for, so the expected share is `cents / shares`.
 * `draw.lua` is its twin.
 */
export function draw(
  cents: number,
  shares: number,
  bounds: Bounds,
  uniform: Uniform = secureUniform,
): number {
  if (shares === 1) return cents;
  const spread = spreadOf(cents, shares, bounds);
  const u = uniform(2 * spread + 1);
  const v = uniform(shares);
  return Math.floor((cents - spread + u + v) / shares);
}

/** Whether `draw` can return `share`. */
export function canBeDrawn(share: number, cents: number, shares: number, bounds: Bounds): boolean {
  if (shares === 1) return share === cents;
  const spread = spreadOf(cents, shares, bounds);
  return (
    Number.isInteger(share) &&
    share >= Math.floor((cents - spread) / shares) &&
    share <= Math.ceil((cents + spread) / shares)
  );
}

/** `shares * max` can pass 2^53 and lose digits, but only when the other term is far the smaller. */
function spreadOf(cents: number, shares: number, { min, max }: Bounds): number {
  return Math.min(cents - shares * min, shares * max - cents);
}

/** Skips the words above the last whole multiple of `count`, which would favour the low results. */
export function uniformFrom(nextWord: () => number): Uniform {
  return (count) => {
    const limit = WORD_RANGE - (WORD_RANGE % count);
    let word = nextWord();
    while (word >= limit) word = nextWord();
    return word % count;
  };
}

const pool = new Uint32Array(512);
let poolOffset = pool.length;

export const secureUniform = uniformFrom(() => {
  if (poolOffset === pool.length) {
    randomFillSync(pool);
    poolOffset = 0;
  }
  return ((pool[poolOffset++] as number) >>> 11) * 2 ** 32 + (pool[poolOffset++] as number);
});
