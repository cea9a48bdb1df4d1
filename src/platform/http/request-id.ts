import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export const REQUEST_ID = 'x-request-id';

/** It takes UUIDs, base64 and what load balancers make, and nothing that needs escaping in a header, a log or a page. */
export const REQUEST_ID_PATTERN = /^[A-Za-z0-9_.:=+/-]{1,128}$/;

export function requestIdOf({ headers }: Pick<IncomingMessage, 'headers'>): string {
  const given = headers[REQUEST_ID];
  return typeof given === 'string' && REQUEST_ID_PATTERN.test(given) ? given : randomUUID();
}
