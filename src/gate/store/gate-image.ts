/** All that a gate knows of its subject, as MySQL had it at one moment. */
export interface GateImage<Terms extends object = object> {
  /** It grows with every change to `terms`, so a gate can tell the newer of two images, whoever sends them. */
  version: number;
  /** The terms and the counters that the rules read. Lua sees `null` as a value, so leave absent ones out. */
  terms: Terms;
  /** The gate is kept until then though nobody asks, if that is within a day. */
  opensAtMs: number;
  /** It has ended, so a missing gate is no fault. */
  isOver: boolean;
  /** Nothing can be won before then, unless the subject is changed. See `holders/lease.ts`. */
  shutUntilMs: number;
  /** Until then, whoever holds nothing and meets the terms is told `sold_out`. */
  soldOutUntilMs: number;
  /** The weight of all wins so far, by which a list of winners is known to be whole. */
  winWeight: number;
  /** Lists of numbers to load into a new gate's `shares`, one after another. */
  shares?: () => Iterable<number[]>;
}

/** As the scripts take it. */
export const encode = ({ version, terms, opensAtMs }: GateImage) => ({
  version,
  terms: JSON.stringify(terms),
  opensAtMs,
});
