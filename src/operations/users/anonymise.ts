import { unescape } from 'node:querystring';
import { erasedFormOf, isRecord, toUserId } from '../../platform';

/** The fields that hold user ids. */
export const NAMING = ['userId', 'userIds', 'senderId', 'recipients'];
export const FREE_TEXT = ['metadata', 'greeting', 'note', 'address'];
/** The host chooses these, and may have built them from the user's id. */
export const HOST_TEXT = ['reference', 'group'];
/** A shorter id may turn up in other text by chance. */
const UNMISTAKABLE_LENGTH = 8;

export interface Renaming {
  userId: string;
  alias: string;
}

/** The host may have sent the id as a number. */
const isUser = (value: unknown, userId: string) => toUserId(value) === userId;

/** Whether it is the user's order, packet, refund or the like, and not only one that names them. */
export function belongsTo(value: unknown, userId: string): boolean {
  return isRecord(value) && (isUser(value.userId, userId) || isUser(value.senderId, userId));
}

/** Whether the text holds the id, plain or URL-encoded. A short id does not count as part of a longer word or number. */
export function namesUser(text: string, userId: string): boolean {
  const literal = userId.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const like = (character = '') => (/\d/.test(character) ? '\\d' : '[A-Za-z]');
  const apart = `(?<!${like(userId.at(0))})${literal}(?!${like(userId.at(-1))})`;
  const pattern = new RegExp(userId.length < UNMISTAKABLE_LENGTH ? apart : literal);
  return [text, unescape(text), unescape(unescape(text))].some(
    (each) => pattern.test(each) || pattern.test(each.replaceAll('+', ' ')),
  );
}

/** A copy of an event's data or of a logged request, with the alias for the id. What is the user's own loses the `removed` fields. */
export function anonymise(data: unknown, { userId, alias }: Renaming, isOwn = false, removed = FREE_TEXT) {
  const copy = (value: unknown, field: string, isOwn: boolean): unknown => {
    if (isOwn && removed.includes(field)) return null;
    if (Array.isArray(value)) return value.map((item) => copy(item, field, isOwn));
    if (isRecord(value)) {
      const areOwn = (isOwn || belongsTo(value, userId)) && !isPaymentByQiang(value);
      return mapFields(value, (each, name) => copy(each, name, areOwn));
    }
    if (NAMING.includes(field) && isUser(value, userId)) return alias;
    const isHostText = isOwn && HOST_TEXT.includes(field) && typeof value === 'string';
    return isHostText && namesUser(value, userId) ? erasedFormOf(value) : value;
  };
  return copy(data, '', isOwn);
}

/** A copy for the user to see, in which no other user and no operator is named. */
export function withoutOthers(value: unknown, userId: string, field = ''): unknown {
  if (FREE_TEXT.includes(field)) return value;
  if (Array.isArray(value) && NAMING.includes(field)) return value.filter((item) => isUser(item, userId));
  if (Array.isArray(value)) return value.map((item) => withoutOthers(item, userId));
  if (isRecord(value) && !(value instanceof Date))
    return mapFields(value, (each, name) => withoutOthers(each, userId, name));
  return field === 'operator' || (NAMING.includes(field) && !isUser(value, userId)) ? null : value;
}

/** Its reference is Qiang's or a provider's. */
const isPaymentByQiang = (value: Record<string, unknown>) =>
  'outcome' in value && (Boolean(value.checkoutId) || value.provider === 'wallet');

function mapFields(record: object, map: (value: unknown, name: string) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));
}
