import type { OpenAPIObject } from '@nestjs/swagger';
import { FIELD_ERRORS } from '../field-errors';
import { PROBLEMS } from '../refusal';

type AnySchema = NonNullable<NonNullable<OpenAPIObject['components']>['schemas']>[string];

export type Schema = Exclude<AnySchema, { $ref: string }> & { $ref?: string };
export type Schemas = Record<string, Schema>;

const FIELD_ERROR_CODES = Object.entries(FIELD_ERRORS).map(([code, meaning]) => `- \`${code}\`: ${meaning}`);

const FIELD_ERROR_SCHEMA: Schema = {
  type: 'object',
  required: ['field', 'code', 'values', 'message'],
  properties: {
    field: { type: 'string' },
    code: {
      type: 'string',
      description: ['One of these, or for a sheet one of `SheetWarningView`.', ...FIELD_ERROR_CODES].join(
        '\n',
      ),
    },
    values: { type: 'object', additionalProperties: { oneOf: [{ type: 'string' }, { type: 'integer' }] } },
    message: { type: 'string' },
    row: { description: 'In a sheet.', type: 'integer', nullable: true },
    column: { description: 'In a sheet: its header.', type: 'string', nullable: true },
  },
};

export const PROBLEM_SCHEMA: Schema = {
  type: 'object',
  required: ['type', 'title', 'status', 'code'],
  properties: {
    type: { type: 'string' },
    title: { type: 'string' },
    status: { type: 'integer', format: 'int32' },
    code: { type: 'string', enum: Object.keys(PROBLEMS) },
    requestId: { description: 'As the `X-Request-Id` header.', type: 'string' },
    detail: { type: 'string' },
    errors: {
      description:
        'What is wrong with each field: always with `validation_failed`, and with some other codes.',
      type: 'array',
      items: FIELD_ERROR_SCHEMA,
    },
    purchaseId: { description: 'With `purchase_in_progress`: the open purchase.', type: 'string' },
    deliveryStatus: {
      description: 'With `order_incomplete`: what the order waits for.',
      type: 'string',
      enum: ['needed', 'awaiting_approval'],
    },
    roomId: { description: 'With `pass_required`: the waiting room.', type: 'string' },
    reasons: {
      description: 'With the `invalid_state` of an erasure: all that stands in its way.',
      type: 'array',
      items: { type: 'string', enum: ['blocked', 'balance', 'open_order', 'money_owed', 'live_part'] },
    },
    retryAfterSeconds: {
      description:
        'With `rate_limited`, and for a checkout that waits its turn: as the `Retry-After` header.',
      type: 'integer',
    },
  },
};

export function resolve(schema: Schema, schemas: Schemas): Schema {
  const parts: Schema[] = schema.allOf ?? [];
  const reference = schema.$ref ?? parts[0]?.$ref;
  return schemas[reference?.split('/').at(-1) ?? ''] ?? schema;
}

export function propertiesOf(schema: Schema): [string, Schema][] {
  return Object.entries(schema.properties ?? {});
}

/**
 * Every number with no format is an integer. A generated client takes a plain one for 32 bits, so it is `int64`
 * unless its bounds show that it fits.
 */
export function markIntegers(node: unknown): void {
  if (typeof node !== 'object' || node === null) return;
  const schema = node as Schema;
  if ((schema.type === 'number' || schema.type === 'integer') && !schema.format) {
    const { minimum = -Infinity, maximum = Infinity } = schema;
    schema.type = 'integer';
    if (Math.max(-minimum, maximum) >= 2 ** 31) schema.format = 'int64';
  }
  Object.values(node).forEach(markIntegers);
}

/** The compiler lists a union's members in no stable order. */
export function sortEnums(schemas: Schemas): void {
  for (const [, property] of Object.values(schemas).flatMap(propertiesOf))
    if (property.enum) property.enum = property.enum.toSorted();
}
