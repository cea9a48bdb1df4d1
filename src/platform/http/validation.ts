import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { validateSync, type ValidationError } from 'class-validator';
import type { FieldError, Mistake } from '../field-errors';
import { invalid, Refusal, type Result } from '../refusal';
import { type Dto, isRecord, readDto } from './dto';
import { BadInput } from './faults.filter';
import { passesQuickCheck } from './quick-check';

const MAX_ERRORS = 50;
const QUICK = { quick: true };
/** Each field gets one error at most, and a DTO may have no fields. */
const OPTIONS = { stopAtFirstError: true, forbidUnknownValues: false };

/** No input at all counts as `{}`. With `quick`, the library is asked only if the quick check fails. */
export function validate<T extends object>(
  type: Dto<T>,
  input: unknown = {},
  { quick = false } = {},
): Result<T> {
  if (!isRecord(input)) return invalid('body', 'malformed', 'must be a JSON object');
  const errors: FieldError[] = [];
  const dto = readDto(type, input, '', errors);
  if (!quick || !passesQuickCheck(dto)) errors.push(...fieldErrorsOf(validateSync(dto, OPTIONS)));
  return errors.length > 0 ? new Refusal('validation_failed', { errors: errors.slice(0, MAX_ERRORS) }) : dto;
}

function fieldErrorsOf(errors: ValidationError[], prefix = ''): FieldError[] {
  return errors.flatMap(({ property, contexts = {}, children = [] }) => [
    ...Object.values<Mistake>(contexts).map((mistake) => ({ field: prefix + property, ...mistake })),
    ...fieldErrorsOf(children, `${prefix}${property}.`),
  ]);
}

/** Like `validate`, but a refusal is thrown. A `@FastRoute` reads its body with it. */
export function checked<T extends object>(type: Dto<T>, input: unknown, options = QUICK): T {
  const result = validate(type, input, options);
  if (result instanceof Refusal) throw new BadInput(result);
  return result;
}

/** Validates every `@Body()` and `@Query()` against its DTO. */
export class DtoPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || !metatype || metatype === Object) return value;
    return checked(metatype as Dto, value, { quick: false });
  }
}
