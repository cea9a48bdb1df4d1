import { timeOfId } from '../platform';

/** The number that a provider gets is an order's or a refund's id, plus one base-36 digit that counts from 1. */
export const MAX_NUMBERS = 35;

const OWN_NUMBER = /^[0-9a-z]{11}[0-9a-f]{20}[1-9a-z]$/;
const OWN_YEARS = { from: Date.UTC(2025, 0), to: Date.UTC(2200, 0) };

/** An order's nth checkout, or a refund's nth attempt. It has 32 characters, the most that WeChat Pay takes. */
export const numberOf = (id: string, nth: number) => id + nth.toString(36);

export const idInNumber = (number: string) => number.slice(0, -1);

/**
 * Whether Qiang made this number. The merchant account has the shop's other payments too. Our numbers start with a
 * recent time in base 36, which no purely hexadecimal id does.
 */
export function isOwnNumber(number: string | null | undefined): number is string {
  if (!number || !OWN_NUMBER.test(number) || /^[0-9a-f]+$/.test(number)) return false;
  const timeMs = timeOfId(number).getTime();
  return timeMs >= OWN_YEARS.from && timeMs < OWN_YEARS.to;
}
