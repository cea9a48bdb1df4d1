import { DateTime } from 'luxon';
import type { X509Certificate } from 'node:crypto';
import { Currency, diagnosis, type Diagnosis, type Settings, SetupError } from '../platform';
import { ProviderError } from './provider';

// What WeChat Pay and Alipay have in common.

export const CHINA = 'UTC+8';

const WARNING_DAYS = 30;

export const inChina = (time: Date | number) => DateTime.fromMillis(Number(time), { zone: CHINA });

export const YUAN = new Currency('CNY');

/** Converts `19.90` to 1990 by its digits, since `19.90 * 100` is not exact. The minus sign of a refund is dropped. */
export function toFen(yuan = ''): number {
  const [, whole, fraction = ''] = /^-?(\d+)(?:\.(\d\d?))?$/.exec(yuan.trim()) ?? [];
  if (!whole) throw new ProviderError('an amount cannot be read');
  return Number(whole + fraction.padEnd(2, '0'));
}

/** Reads a time of a bill, such as `2030-11-11 20:00:00`. */
export function timeInChina(text = ''): Date {
  const time = new Date(`${text.replace(' ', 'T')}+08:00`);
  if (Number.isNaN(time.getTime())) throw new ProviderError('a time cannot be read');
  return time;
}

/** Both want to know what a transfer is for. The merchant must have applied for this scene. */
export const CASH_PROMOTION = {
  wechatId: '1000',
  alipayName: '现金营销',
  title: '红包提现',
  report: [
    { info_type: '活动名称', info_content: '红包活动' },
    { info_type: '奖励说明', info_content: '红包奖励提现' },
  ],
};

const CHARACTERS = new Intl.Segmenter();

/** A title with a space for what its provider forbids, and cut to its limit between two whole characters. */
export function titleFor(title: string, forbidden: RegExp, maxBytes: number): string {
  const allowed = [...CHARACTERS.segment(title)]
    .map(({ segment }) => (forbidden.test(segment) || /\p{Cc}/u.test(segment) ? '\0' : segment))
    .join('')
    .replace(/ *\0[\0 ]*/g, ' ')
    .trim();
  let kept = '';
  for (const { segment } of CHARACTERS.segment(allowed)) {
    if (Buffer.byteLength(kept + segment) > maxBytes) break;
    kept += segment;
  }
  return kept || 'Order';
}

/** Nothing, unless the certificate has expired or soon will. */
export function checkExpiry(setting: string, { validTo }: X509Certificate): Diagnosis[] {
  const end = DateTime.fromJSDate(new Date(validTo), { zone: CHINA });
  const daysLeft = end.diffNow().as('days');
  if (daysLeft > WARNING_DAYS) return [];
  const message = `${setting} is valid only until ${end.toFormat('yyyy-MM-dd')}. Download the new certificate.`;
  return [diagnosis(daysLeft < 0 ? 'failed' : 'warning', message)];
}

export function requireYuan({ currency }: Settings, provider: string): void {
  if (currency !== YUAN.code) throw new SetupError(`${provider} needs CURRENCY to be CNY`);
}
