import { createHash } from 'node:crypto';

const ROUNDS = 64;
const PIVOT_BYTES = 6;
const ROUND_BYTES = PIVOT_BYTES + 4;

/**
 * A keyed permutation of 0 to `size - 1`, which places any one number without the others. It is the swap-or-not
 * shuffle of Hoang, Morris and Rogaway: each round pairs the numbers around a pivot, and a coin swaps each pair or not.
 * Nobody sees a result before all numbers are given, so the coins must be even but need not be cryptographic.
 */
export class Shuffle {
  private readonly rounds: { pivot: number; coinKey: number }[];

  constructor(
    key: string,
    private readonly size: number,
  ) {
    const bytes = createHash('shake256', { outputLength: ROUNDS * ROUND_BYTES })
      .update(`${key}:${size}`)
      .digest();
    this.rounds = Array.from({ length: ROUNDS }, (_, round) => ({
      pivot: bytes.readUIntBE(round * ROUND_BYTES, PIVOT_BYTES) % size,
      coinKey: bytes.readInt32BE(round * ROUND_BYTES + PIVOT_BYTES),
    }));
  }

  positionOf(number: number): number {
    return this.rounds.reduce(this.swap, number);
  }

  numberAt(position: number): number {
    return this.rounds.reduceRight(this.swap, position);
  }

  /** Both of a pair see the same coin, so a round undoes itself. */
  private readonly swap = (number: number, { pivot, coinKey }: Shuffle['rounds'][number]) => {
    const partner = (pivot + this.size - number) % this.size;
    return isHeads(Math.max(number, partner) ^ coinKey) ? partner : number;
  };
}

/** The top bit of MurmurHash3's final mix. */
function isHeads(value: number): boolean {
  const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) < 0;
}
