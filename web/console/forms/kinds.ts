import type { InputHTMLAttributes } from 'preact';
import { MISTAKES } from '../../common/explain';
import { currency, currencySign, decimals, time as timeInWords } from '../../common/format';
import { t } from '../../common/language';
import { readSpelling, spellOut, trimBlanks } from '../../common/unseen';

const MAX_MONEY = 1e12;
const MAX_UNITS = 1e9;

/** Why a field's text is no value. */
export class Wrong {
  constructor(readonly message: string) {}
}

/** How a value goes into an input and comes out of it. `parse` gets text that is trimmed and not blank. */
export interface Kind<T> {
  attributes?: Pick<InputHTMLAttributes, 'step' | 'max' | 'inputMode' | 'spellcheck'> & {
    type?: 'date' | 'datetime-local';
  };
  /** Follows the label. */
  unit?: string;
  /** It may hold personal data or a secret, so a draft never takes it into the browser's storage. */
  isPrivate?: boolean;
  show(value: T): string;
  parse(text: string): T | Wrong;
  /** What is wrong with a value by now, even if the field began with it. */
  mistake?(value: T): string | false;
  /** What the operator must confirm about a value, in any dialog that has such a field. */
  doubt?(value: T, label: string): string | false;
}

const text = (maxLength: number): Kind<string> => ({
  isPrivate: true,
  show: String,
  parse: (typed) => ([...typed].length <= maxLength ? typed : new Wrong(MISTAKES.bad_length({ maxLength }))),
});

/** Text that is compared exactly, such as a user id. It is written as the lists show it. */
const exact = (maxLength: number): Kind<string> => ({
  attributes: { spellcheck: false },
  isPrivate: true,
  show: spellOut,
  parse(typed) {
    const trimmed = trimBlanks(typed);
    const value = readSpelling(trimmed);
    const spelling = spellOut(value);
    // A path cannot carry these two.
    if (value === '.' || value === '..') return new Wrong(MISTAKES.malformed());
    if (spelling === trimmed || spelling === trimmed.replaceAll('␣', ' '))
      return text(maxLength).parse(value);
    return new Wrong(
      t('This has characters that cannot be seen. Remove them, or write {spelling}', { spelling }),
    );
  },
});

const id: Kind<string> = {
  ...exact(32),
  parse: (typed) =>
    /^[0-9a-z]{6,32}$/.test(trimBlanks(typed)) ? trimBlanks(typed) : new Wrong(MISTAKES.not_an_id()),
};

const withoutThousands = (digits: string) =>
  /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits) ? digits.replaceAll(',', '') : digits;

const integer = (minimum: number, maximum = MAX_UNITS): Kind<number> => ({
  attributes: { inputMode: 'numeric' },
  show: String,
  parse(typed) {
    const digits = withoutThousands(typed.normalize('NFKC'));
    const isInRange = /^\d+$/.test(digits) && Number(digits) >= minimum && Number(digits) <= maximum;
    return isInRange ? Number(digits) : new Wrong(MISTAKES.out_of_range({ minimum, maximum }));
  },
});

function toMajorText(minor: number): string {
  const digits = String(minor).padStart(decimals + 1, '0');
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/** Takes `19.90`, `19,90`, `¥19.90` and `1,299`. */
function toMinor(typed: string): number | undefined {
  const signs = [currency, currencySign.normalize('NFKC'), ...(currency === 'CNY' ? ['元'] : [])];
  let written = typed.normalize('NFKC').replace('。', '.').toUpperCase();
  for (const sign of signs.map((each) => each.toUpperCase())) {
    if (written.startsWith(sign)) written = written.slice(sign.length).trim();
    if (written.endsWith(sign)) written = written.slice(0, -sign.length).trim();
  }
  // With three decimals, 1,250 could be either.
  if (decimals < 3) written = withoutThousands(written);
  const [, whole, fraction = ''] =
    /^(\d+)(?:\.(\d*))?$/.exec(written) ?? /^(\d+),(\d\d?)$/.exec(written) ?? [];
  return whole && fraction.length <= decimals ? Number(whole + fraction.padEnd(decimals, '0')) : undefined;
}

const notAnAmount = () => new Wrong(t('Enter an amount such as {amount}.', { amount: toMajorText(1_990) }));

const moneyFrom = (minimum: number): Kind<number> => ({
  attributes: { inputMode: 'decimal' },
  unit: currency,
  show: toMajorText,
  parse(typed) {
    const minor = toMinor(typed);
    if (minor === undefined) return notAnAmount();
    const isInRange = minor >= minimum && minor <= MAX_MONEY;
    return isInRange ? minor : new Wrong(MISTAKES.amount_out_of_range({ minimum, maximum: MAX_MONEY }));
  },
});

/** An amount that may be nothing or negative. */
const signedMoney: Kind<number> = {
  unit: currency,
  show: (minor) => (minor < 0 ? '-' : '') + toMajorText(Math.abs(minor)),
  parse(typed) {
    const [, minus, amount = ''] = /^([-−－])?\+?(.*)$/s.exec(typed) ?? [];
    const minor = toMinor(amount.trim());
    return minor === undefined ? notAnAmount() : minus && minor ? -minor : minor;
  },
};

/** Its value is a fraction of 1. */
const percent: Kind<number> = {
  attributes: { inputMode: 'decimal' },
  unit: '%',
  show: (fraction) => String(Number((fraction * 100).toPrecision(12))),
  parse(typed) {
    const [, whole, part = ''] = /^(\d+)(?:[.,](\d*))?\s*%?$/.exec(typed.normalize('NFKC')) ?? [];
    const fraction = Number(`${whole}.${part}e-2`);
    return fraction <= 1 ? fraction : new Wrong(MISTAKES.not_a_fraction());
  },
};

const day: Kind<string> = {
  attributes: { type: 'date', max: '2199-12-31' },
  show: String,
  parse: (typed) => (/^2[01]\d\d-/.test(typed) ? typed : new Wrong(MISTAKES.not_a_day())),
};

/** Takes `10:00, 20:00` and `9:00 21:00`. */
const timesOfDay: Kind<string[]> = {
  show: (times) => times.join(', '),
  parse(typed) {
    const times = typed
      .normalize('NFKC')
      .split(/[\s,;、]+/)
      .filter(Boolean)
      .map((each) => each.padStart(5, '0'));
    const areTimes = times.length > 0 && times.every((each) => /^([01]\d|2[0-3]):[0-5]\d$/.test(each));
    return areTimes ? times : new Wrong(MISTAKES.not_a_time_of_day());
  },
};

/** The value of a `datetime-local` input, which is in the browser's time zone. */
function toLocalText(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** Its values are in UTC, as the API's are, so they compare as text. */
const anyTime: Kind<string> = {
  attributes: { type: 'datetime-local', step: 1, max: '2199-12-31T00:00' },
  show: toLocalText,
  parse(typed) {
    const date = new Date(typed);
    if (!(date.getTime() >= 0 && date.getUTCFullYear() < 2200)) return new Wrong(MISTAKES.not_a_time());
    const instant = date.toISOString();
    return toLocalText(instant).startsWith(typed)
      ? instant
      : new Wrong(t('This time does not exist: the clocks skip it for daylight saving.'));
  },
};

export const hasPassed = (instant: string) => Date.parse(instant) <= Date.now();

const futureTime: Kind<string> = {
  ...anyTime,
  mistake: (instant) => hasPassed(instant) && t('This time has passed.'),
};

/** When something opens. */
const time: Kind<string> = {
  ...anyTime,
  doubt: (instant, label) =>
    hasPassed(instant) &&
    t('{label}: {time} has passed, so this opens at once.', { label, time: timeInWords(instant) }),
};

/** The kinds of field: `required(is.money, …)`, `optional(is.text(200), …)`. */
export const is = {
  text,
  exact,
  id,
  userId: exact(128),
  title: { ...text(200), isPrivate: false },
  /** A SKU, or the name of a group. */
  code: { ...exact(128), isPrivate: false },
  timeZone: { ...text(40), isPrivate: false },
  integer,
  units: integer(1),
  money: moneyFrom(1),
  price: moneyFrom(0),
  signedMoney,
  percent,
  day,
  timesOfDay,
  time,
  futureTime,
  anyTime,
};
