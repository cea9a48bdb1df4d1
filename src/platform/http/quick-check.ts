import { getMetadataStorage, type ValidationArguments, ValidationTypes } from 'class-validator';
import type { Dto } from './dto';

const storage = getMetadataStorage();
const compiled = new Map<unknown, ReturnType<typeof compile>>();

/**
 * Whether class-validator would find nothing wrong. The library gathers a class's validators anew for each object,
 * which takes ten times as long as running them. This runs the same validators, gathered once.
 */
export function passesQuickCheck(dto: object): boolean {
  let fields = compiled.get(dto.constructor);
  if (!fields) compiled.set(dto.constructor, (fields = compile(dto.constructor as Dto)));
  for (const { name, applies, tests } of fields) {
    const value = (dto as Record<string, unknown>)[name];
    if (applies && !applies(dto, value)) continue;
    for (const test of tests) if (!test(value)) return false;
  }
  return true;
}

function compile(type: Dto) {
  const declared = storage.getTargetValidationMetadatas(type, '', false, false);
  return Object.entries(storage.groupByPropertyName(declared)).map(([name, checks]) => {
    const condition = checks.find((check) => check.type === ValidationTypes.CONDITIONAL_VALIDATION);
    const applies = condition?.constraints[0] as ((dto: object, value: unknown) => boolean) | undefined;
    return { name, applies, tests: checks.filter((check) => check !== condition).map(testOf) };
  });
}

function testOf(check: ReturnType<typeof storage.getTargetValidationMetadatas>[number]) {
  const validator = storage.getTargetValidatorConstraints(check.constraintCls)[0]?.instance;
  const args = { constraints: check.constraints } as ValidationArguments;
  const test =
    check.type === ValidationTypes.NESTED_VALIDATION
      ? (value: unknown) => passesQuickCheck(value as object)
      : (value: unknown) => validator?.validate(value, args) === true;
  return check.each ? (value: unknown) => Array.isArray(value) && value.every(test) : test;
}
