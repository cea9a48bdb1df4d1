import type { Zone } from 'luxon';
import { type Currency, distinct, zoneNamed } from '../../platform';
import { fromText } from './as-text';
import { readGroup, readLength, readYesOrNo, yesOrNoOr } from './audience';
import type { Column, Field, Value } from './columns';
import { type DateOrder, ordersThatFit } from './days';
import { Unreadable } from './flaws';
import { isScientific, isZeroMoney, numberStyleOf, readCount, readCountOrZero, readMoney } from './numbers';
import type { Sheet } from './sheet';
import { readTime, splitTime } from './times';

export type CellReaders = Record<Field, (text: string) => Value | Unreadable>;

const SCALE = /\b(cents?|fen|minor|thousands?|k)\b|000|[分角千万]/i;
const TIME_FIELDS: Field[] = [
  'startsAt',
  'endsAt',
  'releaseAt',
  'visibleAt',
  'earlyAccess',
  'raffle',
  'raffleClosesAt',
];
/** What people write for a time zone, as against a note such as `required` or `yyyy/mm/dd`. */
const ZONE_HINTS = [
  /\b([A-Z]{1,4}T|MSK)\b/,
  /\b(utc|gmt|[a-z][sd]t\b|cet\b)|(^|\s)[+-]\d/i,
  /zone|\w time\b|beijing|shanghai|china|pacific|eastern|central|\b(africa|america|asia|australia|europe)\//i,
  /.[时時][间間]$|[时時][区區]|[东東西].+[区區]|北京/,
];

/** What the caller states about a sheet. */
export interface Stated {
  zone?: Zone;
  dateOrder?: DateOrder;
  allowFree?: boolean;
}

/** A reader for each column. Where a number or a date is ambiguous, the sheet's other cells decide how it is read. */
export function cellReaders(
  sheet: Sheet,
  currency: Currency,
  { zone, dateOrder, allowFree }: Stated,
): CellReaders {
  const cellsOf = (fields: Field[]) =>
    distinct(sheet.rows.flatMap(({ cells }) => fields.flatMap((field) => cells[field] ?? [])));
  const style = numberStyleOf(cellsOf(['price', 'listPrice']), sheet.delimiter);
  const orders = dateOrder
    ? [dateOrder]
    : ordersThatFit(cellsOf(TIME_FIELDS).map((cell) => splitTime(cell).dayText));
  const money = (cell: string) => readMoney(cell, currency, style);
  const free = allowFree ? 0 : new Unreadable('free_price');
  const count = (cell: string) => readCount(cell, style);
  // A header such as `Start (UTC)` gives its offset to all the cells below it.
  const time = (field: Field, role?: 'end') =>
    timeReader(zoneNamed(sheet.columns.get(field)?.note ?? '') ?? zone, role, orders);
  const earlyTime = time('earlyAccess');
  const earlyAccess = (cell: string) =>
    readLength(cell, sheet.columns.get('earlyAccess')?.header ?? '') ??
    (/\d[-/.年]\d|\d{4}/.test(cell) ? earlyTime(cell) : new Unreadable('no_early_length'));
  return {
    sku: readSku,
    title: (cell) => fromText(cell).normalize('NFC'),
    price: (cell) => (isZeroMoney(cell, currency) ? free : money(cell)),
    listPrice: money,
    quantity: count,
    startsAt: time('startsAt'),
    endsAt: time('endsAt', 'end'),
    releaseAt: time('releaseAt'),
    visibleAt: time('visibleAt'),
    perUserLimit: count,
    paymentWindowSeconds: count,
    paymentGraceSeconds: (cell) => readCountOrZero(cell, style),
    imageUrl: (cell) => cell,
    strategy: (cell) => cell.toLowerCase(),
    challenge: readYesOrNo,
    group: readGroup,
    membersOnly: yesOrNoOr(readGroup),
    earlyGroup: readGroup,
    earlyAccess,
    raffle: yesOrNoOr(time('raffle', 'end')),
    raffleClosesAt: yesOrNoOr(time('raffleClosesAt', 'end')),
    waitingList: readYesOrNo,
  };
}

/** A header's note is otherwise ignored, so one that gives the numbers another meaning must stop the import. */
export function namesAnotherUnit({ field, note }: Column, currency: Currency): boolean {
  if (field === 'quantity') return SCALE.test(note);
  if (field !== 'price' && field !== 'listPrice') return false;
  const isCurrency =
    /\p{Sc}|[元円]$/u.test(note) || Intl.supportedValuesOf('currency').includes(note.toUpperCase());
  return SCALE.test(note) || (isCurrency && !currency.signs.includes(note.toUpperCase()));
}

/** Such a column would otherwise be read in the caller's zone, hours from what its header says. */
export function namesUnknownZone({ field, note }: Column): boolean {
  return TIME_FIELDS.includes(field) && !zoneNamed(note) && ZONE_HINTS.some((hint) => hint.test(note));
}

/** Time zones are slow to consult, and a sheet repeats a few times in all its rows. */
function timeReader(
  zone: Zone | undefined,
  role: 'end' | undefined,
  orders: readonly DateOrder[],
): CellReaders[Field] {
  const known = new Map<string, Date | Unreadable>();
  return (text) => {
    const time = known.get(text) ?? readTime(text, zone, role, orders);
    known.set(text, time);
    return time instanceof Date ? time.toISOString() : time;
  };
}

function readSku(text: string): string | Unreadable {
  return isScientific(text) && text.includes('+') ? new Unreadable('rounded_sku') : fromText(text);
}
