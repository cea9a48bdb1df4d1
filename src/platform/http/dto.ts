import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { IsDefined, IsOptional, ValidateBy, ValidateIf, type ValidationOptions } from 'class-validator';
import { fieldError, type FieldError, type FieldErrorCode, type Mistake, type Values } from '../field-errors';
import { ESCAPED_ASCII_BYTES, type JsonSize, objectSize, textSize, valueSize } from './json-size';

/** More characters than any number, time, id or choice has. */
const SCALAR_LENGTH = 40;
/** An unknown field's name is quoted back, so a huge one would make the answer as large as the request. */
const MAX_QUOTED_NAME = 200;

export type Dto<T extends object = object> = new () => T;

/** What one field accepts, said once for class-validator, for the error, for the body's limit and for OpenAPI. */
export interface Rule {
  mustBe: string;
  /** `malformed` by default. */
  code?: FieldErrorCode;
  values?: Values;
  /** Turns what the client sent into the value to check, or leaves it as it is. */
  read?: (value: unknown, path: string, errors: FieldError[]) => unknown;
  /** Decorators of class-validator. */
  checks: (options: ValidationOptions) => PropertyDecorator[];
  schema: ApiPropertyOptions;
  /** The most that a list or an object takes as JSON. For text it follows from the schema. */
  size?: JsonSize;
}

/** The `checks` of a rule that the library has no decorator for. */
export function passing(validate: (value: unknown) => boolean): Rule['checks'] {
  return (options) => [ValidateBy({ name: 'passing', validator: { validate } }, options)];
}

/** A DTO's prototype keeps its rules under this key, so a subclass starts with its parent's. */
const RULES = Symbol('rules');
const rulesOf = (dto: object) => (dto as { [RULES]?: Map<string, Rule> })[RULES];

function field(rule: Rule, presence: PropertyDecorator, schema: object): PropertyDecorator {
  const { code = 'malformed', values = {}, mustBe } = rule;
  const context: Mistake = { code, values, message: `must be ${mustBe}` };
  const decorators = [
    presence,
    ...rule.checks({ message: context.message, context }),
    ApiProperty({ ...rule.schema, ...schema }),
  ];
  return (prototype, name) => {
    Reflect.set(prototype, RULES, new Map(rulesOf(prototype)).set(name as string, rule));
    for (const decorate of decorators) decorate(prototype, name);
  };
}

export function Required(rule: Rule): PropertyDecorator {
  const context: Mistake = { code: 'required', values: {}, message: `must be ${rule.mustBe}` };
  return field(rule, IsDefined({ context }), { required: true });
}

const IfGiven = ValidateIf((_, value) => value !== undefined);

/** The field may be left out, but not be `null`, which is what JSON makes of `NaN` and of an invalid date. */
export const Optional = (rule: Rule) => field(rule, IfGiven, { required: false });
/** The field may be left out or be `null`. Use it only where `null` clears a value, or can do no harm. */
export const Nullable = (rule: Rule) => field(rule, IsOptional(), { required: false, nullable: true });

export function sizeOf({ size, schema: { maxLength } }: Rule): JsonSize {
  return size ?? (maxLength ? textSize(maxLength) : valueSize(SCALAR_LENGTH * ESCAPED_ASCII_BYTES));
}

/** The most that a valid instance can take as JSON. */
export function sizeOfDto(type: Dto): JsonSize {
  return objectSize([...(rulesOf(new type()) ?? [])].map(([name, rule]) => [name, sizeOf(rule)]));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Copies only declared fields. The library's own whitelist lets keys such as `constructor` through. */
export function readDto<T extends object>(
  type: Dto<T>,
  input: Record<string, unknown>,
  prefix: string,
  errors: FieldError[],
): T {
  const dto = new type();
  const fields = dto as Record<string, unknown>;
  for (const name of Object.keys(input)) {
    const value = input[name];
    const rule = rulesOf(dto)?.get(name);
    if (rule) fields[name] = rule.read ? rule.read(value, prefix + name, errors) : value;
    else
      errors.push(
        fieldError(prefix + name.slice(0, MAX_QUOTED_NAME), 'unknown_field', 'is not a known field'),
      );
  }
  return dto;
}
