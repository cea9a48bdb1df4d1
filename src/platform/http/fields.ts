import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { isISO8601, isRFC3339, isURL } from 'class-validator';
import { sum } from '../collections';
import type { FieldErrorCode, Mistake, Values } from '../field-errors';
import { isId } from '../ids';
import { zoneNamed } from '../time-zones';
import { ESCAPED_ASCII_BYTES, type JsonSize, listSize, textSize, valueSize } from './json-size';
import { type Dto, isRecord, readDto, type Reader, registerField, sizeOfDto } from './validation';

export const MAX_MONEY = 1e12;
const MAX_USER_ID_LENGTH = 128;
const MAX_METADATA_VALUES = 20;
const MAX_METADATA_BYTES = 2_048;
/** More characters than any number, time, id or choice has. */
const SCALAR_LENGTH = 40;
/** Lua prints 14 digits, which holds milliseconds far beyond this. */
const LAST_TIME_MS = Date.UTC(2200, 0);

export type Metadata = Record<string, string>;

/** What one field accepts, said once for validation, for the error message, for the body's limit and for OpenAPI. */
export interface Rule {
  mustBe: string;
  /** `malformed` by default. */
  code?: FieldErrorCode;
  values?: Values;
  accepts(value: unknown): boolean;
  read?: Reader;
  schema: ApiPropertyOptions;
  /** The most that a list or an object takes as JSON. For text it follows from the schema. */
  size?: JsonSize;
}

function sizeOf({ size, schema: { maxLength } }: Rule): JsonSize {
  return size ?? (maxLength ? textSize(maxLength) : valueSize(SCALAR_LENGTH * ESCAPED_ASCII_BYTES));
}

function field(rule: Rule, { required = false, nullable = false }): PropertyDecorator {
  const { code = 'malformed', values = {} } = rule;
  const message = `must be ${rule.mustBe}`;
  const mistakeIn = (value: unknown): Mistake | undefined => {
    if (required && (value === undefined || value === null)) return { code: 'required', values: {}, message };
    if (value === undefined || (nullable && value === null)) return undefined;
    return rule.accepts(value) ? undefined : { code, values, message };
  };
  return (prototype, name) => {
    registerField(prototype, name as string, {
      read: rule.read ?? ((value) => value),
      size: sizeOf(rule),
      mistakeIn,
    });
    ApiProperty({ ...rule.schema, required, ...(nullable && { nullable }) } as ApiPropertyOptions)(
      prototype,
      name,
    );
  };
}

export const Required = (rule: Rule) => field(rule, { required: true });
/** The field may be left out, but not be `null`, which is what JSON makes of `NaN` and of an invalid date. */
export const Optional = (rule: Rule) => field(rule, {});
/** The field may be left out or be `null`. Use it only where `null` clears a value, or can do no harm. */
export const Nullable = (rule: Rule) => field(rule, { nullable: true });

/** Lengths count characters, not UTF-16 units. */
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
  accepts: (value) => Number.isInteger(value) && (value as number) >= minimum && (value as number) <= maximum,
  schema: { type: 'integer', minimum, maximum },
});

const moneyFrom = (minimum: number): Rule => ({
  ...integer(minimum, MAX_MONEY),
  mustBe: `an integer of minor units, from ${minimum} to ${MAX_MONEY}`,
  code: 'amount_out_of_range',
});

const boolean: Rule = {
  mustBe: 'true or false',
  accepts: (value) => typeof value === 'boolean',
  schema: { type: 'boolean' },
};

/** The rules for fields: `@Required(is.money)`, `@Optional(is.text(200))`. */
export const is = {
  integer,

  money: moneyFrom(1),

  /** It may be 0. */
  price: moneyFrom(0),

  fraction: {
    mustBe: 'a number from 0 to 1',
    code: 'not_a_fraction',
    accepts: (value) => typeof value === 'number' && value >= 0 && value <= 1,
    schema: { type: 'number', format: 'double', minimum: 0, maximum: 1 },
  } as Rule,
  /** An integer in a query string. */
  digits: (minimum: number, maximum: number): Rule => ({
    ...integer(minimum, maximum),
    read: (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  }),

  boolean,

  /** A boolean in a query string. */
  flag: {
    ...boolean,
    read: (value) => (value === 'true' || value === 'false' ? value === 'true' : value),
  } as Rule,

  text: (maxLength: number, minLength = 1): Rule => ({
    mustBe: `text of ${minLength} to ${maxLength} characters, with no NUL or lone surrogate`,
    code: 'bad_length',
    values: { minLength, maxLength },
    accepts: (value) => isText(value, maxLength, minLength),
    schema: { type: 'string', minLength, maxLength },
  }),

  oneOf: (choices: readonly string[]): Rule => ({
    mustBe: `one of ${choices.join(', ')}`,
    code: 'not_a_choice',
    values: { choices: choices.join(', ') },
    accepts: (value) => choices.includes(value as string),
    schema: { type: 'string', enum: [...choices] },
  }),

  id: {
    mustBe: 'an id: 6 to 32 characters of [0-9a-z]',
    code: 'not_an_id',
    accepts: isId,
    schema: { type: 'string' },
  } as Rule,

  userId: {
    mustBe: `a user id: 1 to ${MAX_USER_ID_LENGTH} characters, or a safe integer`,
    code: 'bad_length',
    values: { minLength: 1, maxLength: MAX_USER_ID_LENGTH },
    read: (value) => toUserId(value) ?? value,
    accepts: (value) => toUserId(value) !== undefined,
    schema: { type: 'string', minLength: 1, maxLength: MAX_USER_ID_LENGTH },
  } as Rule,

  time: {
    mustBe: 'an RFC 3339 time with an offset, such as 2030-11-11T10:00:00+08:00, from 1970 to 2199',
    code: 'not_a_time',
    read: readTime,
    accepts: (value) => value instanceof Date && value.getTime() >= 0 && value.getTime() < LAST_TIME_MS,
    schema: { type: 'string', format: 'date-time' },
  } as Rule,

  day: {
    mustBe: 'a day such as 2030-11-11',
    code: 'not_a_day',
    accepts: (value) =>
      typeof value === 'string' && /^2\d{3}-\d\d-\d\d$/.test(value) && isISO8601(value, { strict: true }),
    schema: { type: 'string', format: 'date' },
  } as Rule,

  timeZone: {
    mustBe: 'a time zone such as Asia/Shanghai, UTC or +08:00 (in a URL, %2B08:00)',
    code: 'not_a_time_zone',
    accepts: (value) => isText(value, SCALAR_LENGTH) && zoneNamed(value) !== undefined,
    schema: { type: 'string', example: 'Asia/Shanghai' },
  } as Rule,

  url: {
    mustBe: 'an http or https URL of up to 2048 characters',
    code: 'not_a_url',
    accepts: (value) =>
      isText(value, 2_048) &&
      isURL(value, {
        protocols: ['http', 'https'],
        require_protocol: true,
        require_tld: false,
        allow_underscores: true,
      }),
    schema: { type: 'string', format: 'uri', maxLength: 2_048 },
  } as Rule,

  metadata: {
    mustBe: `an object of up to ${MAX_METADATA_VALUES} strings, ${MAX_METADATA_BYTES} bytes in all`,
    accepts: isMetadata,
    schema: { type: 'object', additionalProperties: { type: 'string' } },
    size: listSize(
      MAX_METADATA_VALUES,
      valueSize((MAX_METADATA_BYTES / MAX_METADATA_VALUES) * ESCAPED_ASCII_BYTES),
    ),
  } as Rule,

  object: (type: Dto): Rule => ({
    mustBe: 'a JSON object',
    read: (value, path, errors) => (isRecord(value) ? readDto(type, value, path, errors) : value),
    accepts: (value) => value instanceof type,
    schema: { type },
    size: sizeOfDto(type),
  }),

  listOf: (item: Rule, maxItems: number, minItems = 1): Rule => {
    const fits = (value: unknown): value is unknown[] =>
      Array.isArray(value) && value.length >= minItems && value.length <= maxItems;
    return {
      mustBe: `a list of ${minItems} to ${maxItems} items, each ${item.mustBe}`,
      code: 'bad_list',
      values: { minItems, maxItems },
      read: (value, path, errors) =>
        fits(value)
          ? value.map((each, index) => item.read?.(each, `${path}.${index}`, errors) ?? each)
          : value,
      accepts: (value) => fits(value) && value.every((each) => item.accepts(each)),
      schema: { type: item.schema.type, isArray: true, minItems, maxItems } as ApiPropertyOptions,
      size: listSize(maxItems, sizeOf(item)),
    };
  },
};

/** JSON is stored as text: MySQL's JSON type would reorder the keys. */
export function toJsonText(value: object | null | undefined): string | null {
  return value ? JSON.stringify(value) : null;
}

export function fromJsonText<T = Metadata>(text: string | null): T | null {
  return text === null ? null : (JSON.parse(text) as T);
}
