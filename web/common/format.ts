import { locale } from './language';

export const currency = document.documentElement.dataset.currency ?? '';
export const decimals = Number(document.documentElement.dataset.decimals);

const numbers = new Intl.NumberFormat(locale);
const times = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
const amounts = new Intl.NumberFormat(locale, {
  style: 'currency',
  currency,
  currencyDisplay: 'narrowSymbol',
  minimumFractionDigits: decimals,
  maximumFractionDigits: decimals,
});

export const currencySign = amounts.formatToParts(0).find(({ type }) => type === 'currency')?.value ?? '';

/** Money goes between minor and major units as text, so that no float ever rounds it. */
export const money = (minor: number) => amounts.format(`${minor}e-${decimals}` as `${number}`);

export const count = (number: number) => numbers.format(number);
export const time = (instant: string | null) => (instant ? times.format(new Date(instant)) : '–');
