import type { FieldError, Problem } from 'qiang/client';
import { count, money } from './format';
import { fill, isChinese, t, word } from './language';
import { CAUSES } from './zh/causes';
import { SHEET_REMARKS } from './zh/sheet-remarks';

type Bounds = Record<
  'minimum' | 'maximum' | 'maxLength' | 'maxItems' | 'round' | 'line' | 'expected' | 'actual',
  number
>;

type Names = Record<'name' | 'sku', string>;

/** What to say at a field, by the API's code. The forms say the same when they find the mistake first. */
export const MISTAKES = {
  required: () => t('This is needed.'),
  unknown_field: () => t('This is not understood.'),
  malformed: () => t('This is not understood.'),
  out_of_range: ({ minimum, maximum }: Pick<Bounds, 'minimum' | 'maximum'>) =>
    t('Enter a whole number from {minimum} to {maximum}.', {
      minimum: count(minimum),
      maximum: count(maximum),
    }),
  amount_out_of_range: ({ minimum, maximum }: Pick<Bounds, 'minimum' | 'maximum'>) =>
    t('Enter an amount from {minimum} to {maximum}.', { minimum: money(minimum), maximum: money(maximum) }),
  not_a_fraction: () => t('Enter a percentage from 0 to 100.'),
  bad_length: ({ maxLength }: Pick<Bounds, 'maxLength'>) =>
    t('Use at most {maxLength} characters.', { maxLength }),
  bad_list: ({ maxItems }: Bounds) => t('Give at most {maxItems}.', { maxItems }),
  not_a_choice: ({ choices }: { choices?: string }) =>
    choices ? t('Enter one of these: {choices}.', { choices }) : t('This is not one of the choices.'),
  not_an_id: () => t('An id has 6 to 32 digits and small letters.'),
  not_a_time: () => t('Enter a whole date and time, before the year 2200.'),
  bad_period: ({ maximum }: Bounds) =>
    t('A period has 1 to {maximum} days, from its first day to its last.', { maximum }),
  not_a_day: ({ days }: { days?: number } = {}) =>
    days
      ? t('Enter today, or one of the last {days} days.', { days })
      : t('Enter a day from the years 2000 to 2199.'),
  not_a_url: () => t('Enter a web address.'),
  not_a_time_zone: () => t('Enter a time zone, such as Asia/Shanghai or +08:00.'),
  not_an_encoding: () => t('Enter an encoding, such as utf-8 or gbk.'),
  blank: () => t('This needs a character that can be seen.'),
  not_after_start: () => t('This must be after the start.'),
  not_before_end: () => t('This must be before the end of the sale.'),
  not_for_a_raffle: () => t('A raffle is its own waiting list.'),
  second_line: () => t('A sale has a waiting room, a raffle or a waiting list, and never two of them.'),
  total_too_high: ({ maximum }: Bounds) =>
    t(
      'The price times the limit per user is above {maximum}, the most that an order may total. Lower one of them.',
      { maximum: money(maximum) },
    ),
  too_many_releases: ({ maximum }: Bounds) => t('A sale has at most {maximum} releases.', { maximum }),
  too_many_units: ({ maximum }: Bounds) =>
    t('A sale has at most {maximum} units.', { maximum: count(maximum) }),
  too_many_sales: ({ maximum }: Bounds) =>
    t('A promotion has at most {maximum} sales, over all its slots.', { maximum: count(maximum) }),
  repeated_sku: () => t('The promotion has this SKU at the same time already.'),
  overlapping_slots: ({ day, time }: Record<'day' | 'time', string>) =>
    t('The slot of {day} at {time} would start before the one before it has ended.', { day, time }),
  has_passed: () => t('This time has passed.'),
  has_orders: ({ name }: Names) => t('“{name}” has orders, so its start cannot move.', { name }),
  has_begun: ({ name }: Names) => t('“{name}” has begun, so only its end can move.', { name }),
  has_ended: ({ name }: Names) => t('“{name}” has ended, so it cannot change.', { name }),
  raffle_has_closed: ({ name }: Names) => t('The raffle “{name}” has closed, so it cannot move.', { name }),
  not_a_slot: () => t('Someone has changed the slots meanwhile. Go back, and look at them again.'),
  last_slot: () => t('A promotion keeps at least one slot. To end it, close it.'),
  skipped_slot: ({ name }: Names) => t('“{name}” would move to a time that the clocks skip.', { name }),
  does_not_fit: ({ name, sku }: Names) =>
    t('{sku} has a release or another time of its own that would be outside “{name}”.', { name, sku }),
  set_by_promotion: () => t('The promotion has set this already. Change it there.'),
  needs_slots: () => t('This needs daily slots.'),
  not_a_time_of_day: () => t('Enter times such as 10:00, 20:00.'),
  overlapping_rounds: ({ round }: Bounds) => t('This overlaps round {round}.', { round }),
  too_many_rounds: ({ maximum }: Bounds) => t('A rain has at most {maximum} rounds.', { maximum }),
  nothing_to_win: () => t('A round needs shares, unless it has only prizes and no amount.'),
  repeated_code: () => t('Another one has this code.'),
  round_has_begun: () => t('This round has begun, and can no longer be changed.'),
  not_a_coupon: ({ line }: Bounds) =>
    t('Line {line} is not one code. Save the codes alone, as UTF-8 text, and not rounded like 1.2E+15.', {
      line,
    }),
  repeated_coupon: ({ line }: Bounds) => t('The code on line {line} is in this rain already.', { line }),
  coupon_count: ({ expected, actual }: Bounds) =>
    t('The file has {actual} codes, and the prize needs {expected}. A list holds at most 50,000.', {
      expected: count(expected),
      actual: count(actual),
    }),
  not_a_country: () => t('Enter a country code of two letters, such as CN.'),
  not_delivered_there: () => t('This option does not deliver to that country.'),
  too_many_bytes: () => t('This is too long. Use shorter titles or fewer countries.'),
  balance_too_high: ({ maximum }: Bounds) =>
    t('A wallet holds at most {maximum}.', { maximum: money(maximum) }),
  more_than_left: ({ maximum }: Pick<Bounds, 'maximum'>) =>
    t('Only {maximum} is left to refund.', { maximum: money(maximum) }),
  more_than_unspent: ({ maximum }: Bounds) =>
    t('Only {maximum} of the top-up is unspent.', { maximum: money(maximum) }),
  more_than_balance: ({ amount, balance }: Record<'amount' | 'balance', number>) =>
    t('This needs {amount}, and the wallet holds {balance}: it is {shortfall} short.', {
      amount: money(amount),
      balance: money(balance),
      shortfall: money(amount - balance),
    }),
  more_than_usable: (funds: Record<'balance' | 'unripe' | 'toppedUp' | 'held', number>) =>
    t(
      'Too little of the wallet’s {balance} can be used for this: {unripe} is unripe winnings, {toppedUp} was topped up, and {held} is held.',
      {
        balance: money(funds.balance),
        unripe: money(funds.unripe),
        toppedUp: money(funds.toppedUp),
        held: money(funds.held),
      },
    ),
  more_than_held: ({ maximum }: Bounds) => t('The order holds only {maximum}.', { maximum: count(maximum) }),
  erased_user: () => t('This is the alias of an erased user.'),
  reference_failed: () => t('This reference was reported as failed. Another attempt needs its own.'),
};

/** In the page's language and units. What the API says of a sheet is in the sheet's own units already. */
export function explainField({
  code,
  values,
  message,
}: Pick<FieldError, 'code' | 'values' | 'message'>): string {
  if (code === 'malformed') return t('This is not understood: {cause}.', { cause: inOwnWords(message) });
  if (Object.hasOwn(MISTAKES, code)) return MISTAKES[code as keyof typeof MISTAKES](values as never);
  const chinese = isChinese && SHEET_REMARKS[code as keyof typeof SHEET_REMARKS];
  return chinese ? fill(chinese, values) : message;
}

/** The API's fields that a form may be refused for, though it does not have them. */
const LABELS: Partial<Record<string, string>> = {
  'raffle.closesAt': t('Tickets close'),
  'waitingRoom.opensAt': t('Places can be taken from'),
};

/** These would fit any field. */
const GENERAL: string[] = [
  ...['required', 'unknown_field', 'malformed', 'not_a_choice'],
  ...['out_of_range', 'amount_out_of_range', 'bad_length', 'bad_list'],
];

const headed = (heading: string, text: string) => t('{heading}: {text}', { heading, text });

/** For an error that is shown away from its field. */
export function explainWithField(error: FieldError): string {
  const label = LABELS[error.field] ?? (GENERAL.includes(error.code) && error.field);
  return label ? headed(label, explainField(error)) : explainField(error);
}

const PATTERNS = Object.entries(CAUSES).map(([english, chinese]) => {
  const literal = english.replace(/[.()?*+]/g, '\\$&');
  return { pattern: new RegExp(`^${literal.replace(/\{(\w+)\}/g, '(?<$1>.+)')}$`, 's'), english, chinese };
});

/** The API gives a cause only in English. One that has no Chinese yet is shown as it came, and never dropped. */
function inOwnWords(cause: string): string {
  const known = PATTERNS.find(({ pattern }) => pattern.test(cause));
  if (!known) return cause;
  const { status = '', ...values } = known.pattern.exec(cause)?.groups ?? {};
  return fill(isChinese ? known.chinese : known.english, { ...values, status: word(status).toLowerCase() });
}

export function explain({ code, title, detail, errors }: Problem): string {
  if (code === 'no_answer') return t('No answer came. Trying again is safe.');
  if (errors.length > 0) return errors.map(explainWithField).join(' ');
  const heading = isChinese ? word(code) : title;
  return detail ? headed(heading, inOwnWords(detail)) : heading;
}
