import type { FastifyReply } from 'fastify';
import { PROBLEMS, Refusal } from '../refusal';

/** A result whose status is not always the same. */
export class Answer<T> {
  constructor(
    readonly status: number,
    readonly body: T,
    readonly location?: string,
  ) {}
}

/** The refusal as an RFC 9457 document. */
export function problemOf(
  { code, fields }: Refusal,
  requestId: string,
): { status: number; [member: string]: unknown } {
  const [status, title] = PROBLEMS[code];
  return { type: `urn:qiang:problem:${code}`, title, status, code, requestId, ...fields };
}

/** The status that a batched route's result is sent with. */
export function statusOf(result: unknown): number {
  if (result instanceof Refusal) return PROBLEMS[result.code][0];
  return result instanceof Answer ? result.status : 200;
}

/** Sets the status and headers that a route's result calls for, and returns the body to send. */
export function render(reply: FastifyReply, result: unknown): unknown {
  if (result instanceof Refusal) {
    const problem = problemOf(result, reply.request.id);
    reply.request.refusal = result.code;
    setStatus(reply, problem.status, result.fields.retryAfterSeconds);
    reply.type('application/problem+json');
    return problem;
  }
  if (result instanceof Answer) {
    setStatus(reply, result.status);
    if (result.location) reply.header('location', result.location);
    return result.body;
  }
  return result;
}

function setStatus(reply: FastifyReply, status: number, retryAfterSeconds = 1): void {
  reply.code(status);
  if (status === 429 || status === 503) reply.header('retry-after', retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
}
