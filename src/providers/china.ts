import { DateTime } from 'luxon';
import { Currency, type Settings, SetupError } from '../platform';
import { ProviderError } from './provider';

// What WeChat Pay and Alipay have in common.

export const CHINA = 'UTC+8';

export const inChina = (time: Date | number) => DateTime.fromMillis(Number(time), { zone: CHINA });

export const YUAN = new Currency('CNY');

/** Converts `19.90` to 1990 by its digits, since `19.90 * 100` is not exact. The minus sign of a refund is dropped. */
export function toFen(yuan = ''): number {
  const [, whole, fraction = ''] = /^-?(\d+)(?:\.(\d\d?))?$/.exec(yuan.trim()) ?? [];
  if (!whole) throw new ProviderError('an amount cannot be read');
  return Number(whole + fraction.padEnd(2, '0'));
}

/** Removes emoji, control characters and the signs that WeChat Pay and Alipay refuse or garble in a title. */
export function plainTitle(title: string, maxLength: number): string {
  return (
    title
      .replace(/[^\p{L}\p{N} .,()%-]|[^\0-\uffff]/gu, ' ')
      .trim()
      .slice(0, maxLength) || 'Order'
  );
}

export function requireYuan({ currency }: Settings, provider: string): void {
  if (currency !== YUAN.code) throw new SetupError(`${provider} needs CURRENCY to be CNY`);
}
