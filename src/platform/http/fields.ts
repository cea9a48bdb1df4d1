import {
  ArrayMaxSize,
  ArrayMinSize,
  IsBoolean,
  IsIn,
  IsInstance,
  IsInt,
  IsISO31661Alpha2,
  IsISO8601,
  isISO8601,
  isRFC3339,
  IsUrl,
  Matches,
  Max,
  MaxDate,
  Min,
  MinDate,
  ValidateNested,
} from 'class-validator';
import { sum } from '../collections';
import { isId } from '../ids';
import { zoneNamed } from '../time-zones';
import { ESCAPED_ASCII_BYTES, listSize, valueSize } from './json-size';
import { type Dto, isRecord, passing, readDto, type Rule, sizeOf, sizeOfDto } from './dto';

export const MAX_MONEY = 1e12;
const MAX_USER_ID_LENGTH = 128;
const MAX_ZONE_LENGTH = 40;
const MAX_URL_LENGTH = 2_048;
const MAX_METADATA_VALUES = 20;
const MAX_METADATA_BYTES = 2_048;
/** Lua prints 14 digits, which holds milliseconds far beyond this. */
export const LAST_TIME = new Date('2199-12-31T23:59:59.999Z');
const WEB_URL = {
  protocols: ['http', 'https'],
  require_protocol: true,
  require_tld: false,
  allow_underscores: true,
};

export type Metadata = Record<string, string>;

/** Lengths count characters as MySQL does. The library's `Length` would leave variation selectors out. */
export function isText(value: unknown, maxLength: number, minLength = 1): value is string {
  if (typeof value !== 'string' || value.length < minLength || value.length > 2 * maxLength) return false;
  return (
    (value.length <= maxLength || [...value].length <= maxLength) &&
    value.isWellFormed() &&
    !value.includes('\0')
  );
}

/** A user id is text, or a safe integer taken as its digits. */
export function toUserId(value: unknown): string | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  return isText(value, MAX_USER_ID_LENGTH) ? value : undefined;
}

function readTime(value: unknown): unknown {
  // RFC 3339's pattern allows 30 February. The strict ISO check knows the calendar.
  const valid =
    typeof value === 'string' && isRFC3339(value) && isISO8601(value.slice(0, 10), { strict: true });
  return valid ? new Date(value) : value;
}

function isMetadata(value: unknown): boolean {
  if (!isRecord(value) || Object.keys(value).length > MAX_METADATA_VALUES) return false;
  const texts = Object.entries(value).flat();
  return (
    texts.every((text) => isText(text, MAX_METADATA_BYTES, 0)) &&
    sum(texts, (text) => Buffer.byteLength(text)) <= MAX_METADATA_BYTES
  );
}

const integer = (minimum: number, maximum: number): Rule => ({
  mustBe: `an integer from ${minimum} to ${maximum}`,
  code: 'out_of_range',
  values: { minimum, maximum },
  checks: (options) => [IsInt(options), Min(minimum, options), Max(maximum, options)],
  schema: { type: 'integer', minimum, maximum },
});

const moneyFrom = (minimum: number): Rule => ({
  ...integer(minimum, MAX_MONEY),
  mustBe: `an integer of minor units, from ${minimum} to ${MAX_MONEY}`,
  code: 'amount_out_of_range',
});

const text = (maxLength: number, minLength = 1): Rule => ({
  mustBe: `text of ${minLength} to ${maxLength} characters, with no NUL or lone surrogate`,
  code: 'bad_length',
  values: { minLength, maxLength },
  checks: passing((value) => isText(value, maxLength, minLength)),
  schema: { type: 'string', minLength, maxLength },
});

const boolean: Rule = {
  mustBe: 'true or false',
  checks: (options) => [IsBoolean(options)],
  schema: { type: 'boolean' },
};

/** The rules for fields: `@Required(is.money)`, `@Optional(is.text(200))`. */
export const is = {
  integer,
  text,
  /** Text as a person types it into a form, without the spaces around it. */
  trimmed: (maxLength: number, minLength = 1): Rule => ({
    ...text(maxLength, minLength),
    read: (value) => (typeof value === 'string' ? value.trim() : value),
  }),
  boolean,
  money: moneyFrom(1),
  /** It may be 0. */
  price: moneyFrom(0),

  fraction: {
    mustBe: 'a number from 0 to 1',
    code: 'not_a_fraction',
    checks: (options) => [Min(0, options), Max(1, options)],
    schema: { type: 'number', format: 'double', minimum: 0, maximum: 1 },
  } as Rule,

  /** An integer in a query string. */
  digits: (minimum: number, maximum: number): Rule => ({
    ...integer(minimum, maximum),
    read: (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  }),

  /** A boolean in a query string. */
  flag: {
    ...boolean,
    read: (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  } as Rule,

  oneOf: (choices: readonly string[]): Rule => ({
    mustBe: `one of ${choices.join(', ')}`,
    code: 'not_a_choice',
    values: { choices: choices.join(', ') },
    checks: (options) => [IsIn(choices, options)],
    schema: { type: 'string', enum: [...choices] },
  }),

  id: {
    mustBe: 'an id: 6 to 32 characters of [0-9a-z]',
    code: 'not_an_id',
    checks: passing(isId),
    schema: { type: 'string' },
  } as Rule,

  userId: {
    ...text(MAX_USER_ID_LENGTH),
    mustBe: `a user id: 1 to ${MAX_USER_ID_LENGTH} characters, or a safe integer`,
    read: (value) => toUserId(value) ?? value,
  } as Rule,

  time: {
    mustBe: 'an RFC 3339 time with an offset, such as 2030-11-11T10:00:00+08:00, from 1970 to 2199',
    code: 'not_a_time',
    read: readTime,
    checks: (options) => [MinDate(new Date(0), options), MaxDate(LAST_TIME, options)],
    schema: { type: 'string', format: 'date-time' },
  } as Rule,

  day: {
    mustBe: 'a day such as 2030-11-11',
    code: 'not_a_day',
    checks: (options) => [Matches(/^2\d{3}-\d\d-\d\d$/, options), IsISO8601({ strict: true }, options)],
    schema: { type: 'string', format: 'date' },
  } as Rule,

  timeZone: {
    mustBe: 'a time zone such as Asia/Shanghai, UTC or +08:00 (in a URL, %2B08:00)',
    code: 'not_a_time_zone',
    checks: passing((value) => isText(value, MAX_ZONE_LENGTH) && zoneNamed(value) !== undefined),
    schema: { type: 'string', example: 'Asia/Shanghai' },
  } as Rule,

  country: {
    mustBe: 'a country code of two letters, such as CN',
    code: 'not_a_country',
    read: (value) => (typeof value === 'string' && /^[a-z]{2}$/i.test(value) ? value.toUpperCase() : value),
    checks: (options) => [Matches(/^[A-Z]{2}$/, options), IsISO31661Alpha2(options)],
    schema: { type: 'string', minLength: 2, maxLength: 2, example: 'CN' },
  } as Rule,

  url: {
    mustBe: `an http or https URL of up to ${MAX_URL_LENGTH} characters`,
    code: 'not_a_url',
    checks: (options) => [...text(MAX_URL_LENGTH).checks(options), IsUrl(WEB_URL, options)],
    schema: { type: 'string', format: 'uri', maxLength: MAX_URL_LENGTH },
  } as Rule,

  metadata: {
    mustBe: `an object of up to ${MAX_METADATA_VALUES} strings, ${MAX_METADATA_BYTES} bytes in all`,
    checks: passing(isMetadata),
    schema: { type: 'object', additionalProperties: { type: 'string' } },
    size: listSize(
      MAX_METADATA_VALUES,
      valueSize((MAX_METADATA_BYTES / MAX_METADATA_VALUES) * ESCAPED_ASCII_BYTES),
    ),
  } as Rule,

  object: (type: Dto): Rule => ({
    mustBe: 'a JSON object',
    read: (value, path, errors) => (isRecord(value) ? readDto(type, value, `${path}.`, errors) : value),
    checks: (options) => [IsInstance(type, options), ValidateNested(options)],
    schema: { type },
    size: sizeOfDto(type),
  }),

  listOf: (item: Rule, maxItems: number, minItems = 1): Rule => ({
    mustBe: `a list of ${minItems} to ${maxItems} items, each ${item.mustBe}`,
    code: 'bad_list',
    values: { minItems, maxItems },
    read: (value, path, errors) =>
      Array.isArray(value)
        ? value.map((each: unknown, index) => item.read?.(each, `${path}.${index}`, errors) ?? each)
        : value,
    checks: (options) => [
      ArrayMinSize(minItems, options),
      ArrayMaxSize(maxItems, options),
      ...item.checks({ ...options, each: true }),
    ],
    schema: { type: item.schema.type, isArray: true, minItems, maxItems } as Rule['schema'],
    size: listSize(maxItems, sizeOf(item)),
  }),
};

/** JSON is stored as text: MySQL's JSON type would reorder the keys. */
export function toJsonText(value: object | null | undefined): string | null {
  return value ? JSON.stringify(value) : null;
}

export function fromJsonText<T = Metadata>(text: string | null): T | null {
  return text === null ? null : (JSON.parse(text) as T);
}
