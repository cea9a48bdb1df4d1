import { createHash } from 'node:crypto';
import { isRecord } from '../../platform';

const SECRET_NAME = /pass|secret|token|credential|authorization|^address$/i;
const HIDDEN = '[hidden]';
const MAX_TEXT_LENGTH = 512;
const MAX_ITEMS = 100;
const MAX_DEPTH = 4;
const MAX_JSON_BYTES = 8_192;

/** What a caller sent, as JSON text of bounded size with no secret or address in it. It need not have been validated. */
export function abridge(value: unknown): string | null {
  if (value === undefined) return null;
  // A body that was encoded twice is one text, in which a secret cannot be found by its name.
  if (typeof value === 'string') return JSON.stringify({ length: value.length });
  const json = JSON.stringify(Buffer.isBuffer(value) ? describeFile(value) : prune(value, MAX_DEPTH));
  return Buffer.byteLength(json) <= MAX_JSON_BYTES ? json : JSON.stringify(cut(json, MAX_JSON_BYTES / 4));
}

/** Keeps the names of all fields, and the values of those that are `shown`. */
export function hideExcept(body: unknown, shown: string[]): object | undefined {
  if (!isRecord(body)) return undefined;
  const fields = Object.entries(body);
  return Object.fromEntries(fields.map(([name, value]) => [name, shown.includes(name) ? value : HIDDEN]));
}

function describeFile(file: Buffer): object {
  return { bytes: file.length, sha256: createHash('sha256').update(file).digest('hex') };
}

function prune(value: unknown, depth: number): unknown {
  if (typeof value === 'string') return cut(value, MAX_TEXT_LENGTH);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === 0) return '…';
  if (isRecord(value)) {
    const fields = Object.entries(value).slice(0, MAX_ITEMS);
    return Object.fromEntries(
      fields.map(([name, field]) => [name, SECRET_NAME.test(name) ? HIDDEN : prune(field, depth - 1)]),
    );
  }
  const items = value as unknown[];
  const kept = items.slice(0, MAX_ITEMS).map((item) => prune(item, depth - 1));
  return items.length > MAX_ITEMS ? [...kept, `… ${items.length - MAX_ITEMS} more`] : kept;
}

function cut(text: string, maxLength: number): string {
  return (text.length > maxLength ? `${text.slice(0, maxLength)}…` : text).toWellFormed();
}
