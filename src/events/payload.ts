import { isRecord } from '../platform';

/** One field of all the events: each one's value, or one value that all share, or the fields of an object. */
type Column = unknown[] | { [field: string]: Column };

/**
 * Stores the `data` of some events by field, which names a field once and a shared value once. The orders
 * of one batch differ in three fields out of sixteen.
 */
export function toPayload(items: object[]): string {
  return JSON.stringify(columnOf(items));
}

/**
 * Returns a function that gives the `data` of the event at an index. It also reads the plain lists that 0.1.0 stored.
 */
export function fromPayload(payload: string): (index: number) => Record<string, unknown> {
  const column = JSON.parse(payload) as Column;
  return (index) => valueAt(column, index) as Record<string, unknown>;
}

function columnOf(values: unknown[]): Column {
  const [first] = values;
  if (values.every((value) => value === first)) return [first];
  const fields = fieldsOf(first);
  if (fields.length === 0 || !values.every((value) => hasExactly(value, fields))) return values;
  const objects = values as Record<string, unknown>[];
  return Object.fromEntries(fields.map((field) => [field, columnOf(objects.map((each) => each[field]))]));
}

function valueAt(column: Column, index: number): unknown {
  if (Array.isArray(column)) return column[column.length === 1 ? 0 : index];
  return Object.fromEntries(Object.entries(column).map(([field, own]) => [field, valueAt(own, index)]));
}

/** A date has no fields, so it is stored as one value. */
function fieldsOf(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

function hasExactly(value: unknown, fields: string[]): boolean {
  const own = fieldsOf(value);
  return own.length === fields.length && own.every((field, index) => field === fields[index]);
}
