import { type Currency, distinct } from '../../platform';
import { Unreadable } from './flaws';

const MAX_LENGTH = 40;

/** Each captures the whole part and the decimals. A mark is a thousands separator only between groups of three. */
const FORMS = [
  /^(\d+)(?:[.,](\d+))?$/,
  /^([1-9]\d{0,2}(?:[ '’]\d{3})+)(?:[.,](\d+))?$/,
  /^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/,
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/,
];
const THOUSANDS_OR_DECIMALS = /^([1-9]\d{0,2})([.,])(\d{3})$/;
const ZERO = /^0+([.,]0+)?$/;
const DECIMALS = /\d([.,])\d\d?(?![\d.,])/;

export const isScientific = (text: string): boolean => /^\d([.,]\d+)?E[+-]\d+$/i.test(text);

/** What a sheet shows about a `1,800` or a `1.800`. */
export interface NumberStyle {
  /** The decimal mark of its prices, if they all agree. */
  decimalMark?: string;
  /** Commas separate its cells, or it is a workbook, so a point is unlikely to separate thousands. */
  favoursPoint?: boolean;
}

export function numberStyleOf(prices: string[], delimiter: string | undefined): NumberStyle {
  const marks = distinct(prices.flatMap((cell) => DECIMALS.exec(cell.normalize('NFKC'))?.[1] ?? []));
  // A workbook's numbers come with a point, and only its text can have a decimal comma.
  if (delimiter === undefined) return marks.includes(',') ? { favoursPoint: true } : { decimalMark: '.' };
  return marks.length === 1 ? { decimalMark: marks[0] } : { favoursPoint: delimiter === ',' };
}

export function readCount(text: string, style: NumberStyle = {}): number | Unreadable {
  return readScaled(text.normalize('NFKC'), 0, new Unreadable('not_a_count'), style);
}

export function readCountOrZero(text: string, style: NumberStyle): number | Unreadable {
  const written = text.normalize('NFKC');
  return ZERO.test(written) ? 0 : readScaled(written, 0, new Unreadable('not_a_whole_number'), style);
}

/** Reads major units, as in `¥19.90`, and returns minor units. */
export function readMoney(text: string, currency: Currency, style: NumberStyle = {}): number | Unreadable {
  const { code, digits } = currency;
  const values = { currency: code, digits, example: currency.toMajorUnits(1990) };
  const otherwise = new Unreadable(digits ? 'not_a_price' : 'not_a_whole_price', values);
  return readScaled(withoutSigns(text, currency), digits, otherwise, style);
}

export function isZeroMoney(text: string, currency: Currency): boolean {
  return ZERO.test(withoutSigns(text, currency));
}

function withoutSigns(text: string, { signs }: Currency): string {
  const written = text.normalize('NFKC').toUpperCase();
  const before = signs.find((sign) => written.startsWith(sign.toUpperCase())) ?? '';
  const after = signs.find((sign) => written.endsWith(sign.toUpperCase())) ?? '';
  return written.slice(before.length, written.length - after.length).trim();
}

/** The number times 10 to the power of `digits`, made by joining digits and never by multiplying. */
function readScaled(
  text: string,
  digits: number,
  otherwise: Unreadable,
  style: NumberStyle,
): number | Unreadable {
  const [, head, mark, tail] = THOUSANDS_OR_DECIMALS.exec(text) ?? [];
  const role = head && mark && tail ? roleOf(mark, tail, digits, style) : 'decimals';
  if (role === 'thousands') return readScaled(`${head}${tail}`, digits, otherwise, style);
  if (role === undefined)
    return new Unreadable('ambiguous_number', { mark: `${mark}`, plain: `${head}${tail}` });
  if (isScientific(text)) return new Unreadable('scientific_number');
  const match = text.length <= MAX_LENGTH && FORMS.map((form) => form.exec(text)).find(Boolean);
  const [, whole, fraction = ''] = match || [];
  const decimals = fraction.replace(/0+$/, '');
  const value = whole ? Number(whole.replace(/\D/g, '') + decimals.padEnd(digits, '0')) : 0;
  return value > 0 && decimals.length <= digits ? value : otherwise;
}

/** What a mark before three digits separates, if that can be told. */
function roleOf(mark: string, tail: string, digits: number, { decimalMark, favoursPoint }: NumberStyle) {
  // Where a currency has three decimals, 1.250 is the plain way to write a price.
  if (digits === 3) return mark === (decimalMark ?? '.') ? 'decimals' : undefined;
  if (decimalMark) return mark === decimalMark ? 'decimals' : 'thousands';
  if (favoursPoint) return mark === ',' ? 'thousands' : undefined;
  return tail.replace(/0+$/, '').length > digits ? 'thousands' : undefined;
}
