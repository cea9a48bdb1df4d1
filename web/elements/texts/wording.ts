import type { Problem, Schemas } from 'qiang/client';
import { now } from '../core/clock';
import type { CommonProperties } from '../public';
import { EN, type Texts } from './en';
import { ZH } from './zh';

const HOUR = { hour: 'numeric', minute: '2-digit' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;

export type Wording = ReturnType<typeof wordingOf>;

/** The nearest `lang`, through any shadow roots, or else the browser's. */
function localeOf(element: Element): string {
  const given = element.closest('[lang]')?.getAttribute('lang');
  const root = element.getRootNode();
  if (!given) return root instanceof ShadowRoot ? localeOf(root.host) : navigator.language;
  try {
    return new Intl.Locale(given.replace('_', '-')).toString();
  } catch {
    return 'en';
  }
}

/** Texts, amounts and times in the element's language. */
export function wordingOf(host: HTMLElement & CommonProperties, info?: Schemas['InfoView']) {
  const locale = localeOf(host);
  const isChinese = locale.startsWith('zh');
  const texts: Record<string, string> = { ...(isChinese ? ZH : EN), ...host.texts };
  const { currency = 'XXX', decimals = 0 } = info ?? {};
  const numbers = new Intl.NumberFormat(locale);
  const amounts = new Intl.NumberFormat(locale, {
    style: 'currency',
    currency,
    currencyDisplay: 'narrowSymbol',
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  const count = (number: number) => numbers.format(number);
  /** For a name that comes from the API, which may be newer than this script. */
  const textOr = (name: string, otherwise: string) =>
    (Object.hasOwn(texts, name) && texts[name]) || otherwise;

  function text(name: keyof Texts, values: Record<string, string | number> = {}): string {
    return String(texts[name]).replace(/\{(\w+)\}/g, (blank, key: string) => {
      const value = values[key] ?? blank;
      return typeof value === 'number' ? count(value) : value;
    });
  }

  const show = (instant: string, parts: Intl.DateTimeFormatOptions) =>
    new Date(instant).toLocaleString(locale, parts);
  const isToday = (instant: string) => new Date(instant).toDateString() === new Date(now()).toDateString();

  return {
    locale,
    /** Of the texts, for a screen reader's voice. */
    language: isChinese || host.texts ? locale : 'en',
    text,
    textOr,
    count,
    /** With its day, unless that is today. */
    time: (instant: string) => show(instant, isToday(instant) ? HOUR : { ...DAY, ...HOUR }),
    hour: (instant: string) => show(instant, HOUR),
    day: (instant: string) => (isToday(instant) ? text('today') : show(instant, DAY)),
    /** It goes from minor to major units as text, so that no float ever rounds it. */
    money: (minor: number) => amounts.format(`${minor}e-${decimals}` as `${number}`),
    /** The other way, for what a user has typed. */
    toMinor: (typed: string): number | undefined => {
      const [, whole, fraction = ''] =
        /^(\d{1,9})(?:[.,。](\d*))?$/.exec(typed.normalize('NFKC').trim()) ?? [];
      return whole && fraction.length <= decimals
        ? Number(whole + fraction.padEnd(decimals, '0'))
        : undefined;
    },
    explain: ({ code }: Problem) => textOr(code, text('failed')),
  };
}
