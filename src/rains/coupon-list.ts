import { invalid, type Result } from '../platform';

export const MAX_COUPONS = 50_000;
export const MAX_LIST_BYTES = 4 * 1024 * 1024;

const HEADING = /^(?:(?:coupon|voucher)[ _-]?)?codes?$|^coupons?$|^(?:优惠券码?|券码|兑换码)$/i;
/** Printable ASCII, without what separates or quotes columns. */
const CODE = /^(?:(?![",;|])[ -~]){1,128}$/;
/** What a spreadsheet makes of a long number. The digits that it dropped are lost. */
const ROUNDED = /^\d(?:\.\d+)?E\+\d+$/i;

/** A spreadsheet may quote a cell, and end its line with separators. */
const cellOf = (line: string) =>
  (/^(?:"([^"]*)"|([^",;]*))[,;]*$/.exec(line.trim())?.slice(1).join('') ?? line).trim();

/** The line of each code, in the order of the list. An error names a line and never a code, which is secret. */
export function readCoupons(file: Buffer, count: number): Result<Map<string, number>> {
  const lines = new Map<string, number>();
  for (const [index, text] of file
    .toString()
    .split(/\r\n?|\n/, 4 * MAX_COUPONS)
    .entries()) {
    const [code, line] = [cellOf(text), index + 1];
    if (code === '' || (lines.size === 0 && HEADING.test(code))) continue;
    if (!CODE.test(code) || ROUNDED.test(code)) {
      const wanted =
        'one code of up to 128 ASCII characters, with no other column and not rounded like 1.2E+15';
      return invalid('body', 'not_a_coupon', `must be UTF-8 text whose line ${line} is ${wanted}`, { line });
    }
    if (lines.has(code)) return repeatedOn(line);
    lines.set(code, line);
  }
  // With one line too many, a heading would be given to a winner.
  if (lines.size === count && count <= MAX_COUPONS) return lines;
  const message = `must have exactly the prize's ${count} codes, at most ${MAX_COUPONS}, and has ${lines.size}`;
  return invalid('body', 'coupon_count', message, { expected: count, actual: lines.size });
}

export const repeatedOn = (line: number) =>
  invalid('body', 'repeated_coupon', `must not repeat a code of this rain, as line ${line} does`, { line });
