import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { hash } from 'node:crypto';
import { sortedBy } from '../collections';
import { BadInput } from '../http/faults.filter';
import { isRecord } from '../http/dto';
import { invalid, refuse } from '../refusal';

const MAX_KEY_LENGTH = 255;

declare module 'fastify' {
  interface FastifyRequest {
    /** Who asks, once a user's token is verified. `address` is read only if a limit needs it. */
    caller?: { userId: string; groups: string[]; address?: string };
  }
}

export interface IdempotencyKey {
  scope: string;
  key: string;
  /** Digests the request. It walks the body, so call it only after validation has bounded the depth. */
  fingerprint(): string;
}

/** An empty header counts as none. */
export function optionalKeyOf(request: FastifyRequest): string | undefined {
  const key = request.headers['idempotency-key'];
  if (typeof key !== 'string' || key === '') return undefined;
  if (key.length <= MAX_KEY_LENGTH) return key;
  throw new BadInput(
    invalid('Idempotency-Key', 'bad_length', `must be 1 to ${MAX_KEY_LENGTH} characters`, {
      minLength: 1,
      maxLength: MAX_KEY_LENGTH,
    }),
  );
}

/**
 * The request's `Idempotency-Key`, scoped to its user or to all operators together. An operator's is kept only as a
 * digest: it may hold a user's id, and a repeat must still be recognised after that user's erasure.
 */
export function idempotencyKeyOf(request: FastifyRequest): IdempotencyKey {
  const key = optionalKeyOf(request);
  if (key === undefined) throw new BadInput(refuse('idempotency_key_required'));
  return {
    scope: request.caller ? `user:${request.caller.userId}` : 'operator-digests',
    key: request.caller ? key : hash('sha256', key, 'base64'),
    fingerprint: () => digest([request.routeOptions.url, request.params, request.body ?? {}]),
  };
}

export const Key = createParamDecorator((_: unknown, context: ExecutionContext) =>
  idempotencyKeyOf(context.switchToHttp().getRequest<FastifyRequest>()),
);

/** Neither the order of an object's keys nor a `null` for an absent field makes it another request. */
function digest(value: unknown): string {
  const canonical = JSON.stringify(value, (_, each: unknown) => {
    if (!isRecord(each)) return each;
    const fields = Object.entries(each).filter(([, field]) => field !== null);
    return Object.fromEntries(sortedBy(fields, ([name]) => name));
  });
  return hash('sha256', canonical, 'base64');
}
