import type { Mistake } from '../../platform';
import { fromText } from './as-text';
import type { Field, Value } from './columns';
import { Unreadable } from './flaws';
import { remark } from './remarks';

type Values = Partial<Record<Field, Value>>;

const NOT_IN_THE_API = ['membersOnly', 'earlyGroup', 'raffleClosesAt'];
const YES = /^(yes|y|true|x|✓|✔|√|是|开|开启|啟用|启用)$/i;
const NO = /^(no|n|false|none|-|–|—|否|无|無|关|关闭|不)$/i;
const EVERYONE = /^(all|any|anyone|everyone|public|全部|不限|所有人|所有用户|全部用户)$/i;
const UNDECIDED = /^(n\/a|nan|null|tb[cd]|\?+|待定)$/i;
const SECONDS_IN: [RegExp, number][] = [
  [/(\b|\d)s\b|sec|秒/i, 1],
  [/(\b|\d)m\b|min|分/i, 60],
  [/(\b|\d)(h|hrs?)\b|hour|小[时時]/i, 3_600],
  [/(\b|\d)d\b|day|天/i, 86_400],
];
const LENGTH =
  /^(\d+(?:\.\d{1,2})?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|秒|分[钟鐘]?|小[时時]|天)?$/i;

const says = (words: RegExp, text: string) => words.test(text.normalize('NFKC').replace(/[.!。]$/, ''));

export function readYesOrNo(text: string): boolean | Unreadable {
  if (text === '1' || says(YES, text)) return true;
  return text === '0' || says(NO, text) ? false : new Unreadable('not_yes_or_no');
}

/** `true` for a "yes" or the like, which names no group, and `false` for none. */
export function readGroup(text: string): Value | Unreadable {
  if (says(YES, text) || says(UNDECIDED, text)) return true;
  if (says(NO, text) || says(EVERYONE, text)) return false;
  return /[,;，；、\n]/.test(text) ? new Unreadable('several_groups') : fromText(text);
}

/** For a column such as `Members only`, which may say yes or no, or hold the value that a yes needs. */
export function yesOrNoOr(read: (text: string) => Value | Unreadable) {
  return (text: string): Value | Unreadable => {
    const answer = readYesOrNo(text);
    return answer instanceof Unreadable ? read(text) : answer;
  };
}

/** In seconds, by the unit in the cell or else in the header. Nothing if the text is no length of time. */
export function readLength(text: string, header: string): number | false | Unreadable | undefined {
  if (/^0+$/.test(text) || says(NO, text)) return false;
  const [, amount, unit = header.replaceAll('_', ' ')] = LENGTH.exec(text.normalize('NFKC')) ?? [];
  if (amount === undefined) return undefined;
  const seconds = SECONDS_IN.find(([name]) => name.test(unit))?.[1];
  return seconds ? Math.round(Number(amount) * seconds) : new Unreadable('no_early_length');
}

/** Turns the columns that say who may buy, and how, into the API's fields. A half that is missing is a mistake. */
export function withAudience(values: Values, report: (field: Field, mistake: Mistake) => void) {
  const { earlyGroup, earlyAccess, startsAt } = values;
  const agreed = (switchField: Field, field: Field, lack: Mistake) => {
    const said = [values[switchField], values[field]].filter((value) => value !== undefined);
    const named = said.find((value) => typeof value === 'string');
    if (named === undefined && said.includes(true)) report(values[switchField] ? switchField : field, lack);
    else if (said.some((value) => value !== true && value !== (named ?? false)))
      report(switchField, remark('contradicts_column', { other: field }));
    return named;
  };
  const group = agreed('membersOnly', 'group', remark('no_group'));
  const closesAt = agreed('raffle', 'raffleClosesAt', remark('no_raffle_close'));
  if (earlyGroup === true || (earlyAccess && !earlyGroup))
    report(earlyGroup ? 'earlyGroup' : 'earlyAccess', remark('no_early_group'));
  else if (earlyGroup && !earlyAccess) report('earlyGroup', remark('no_early_access'));
  const seconds =
    typeof earlyAccess === 'string'
      ? Math.round((Date.parse(String(startsAt)) - Date.parse(earlyAccess)) / 1_000)
      : earlyAccess;
  const isLate = typeof earlyAccess === 'string' && Number(seconds) <= 0;
  if (isLate) report('earlyAccess', remark('early_access_not_early'));
  const hasEarlyAccess = typeof earlyGroup === 'string' && Number(seconds) > 0;
  return {
    ...Object.fromEntries(Object.entries(values).filter(([field]) => !NOT_IN_THE_API.includes(field))),
    group,
    earlyAccess: hasEarlyAccess ? { group: earlyGroup, seconds } : undefined,
    raffle: closesAt && { closesAt },
  };
}
