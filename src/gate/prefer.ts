import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

/** Whether the request waits for the commit, which it does unless it says `Prefer: respond-async`. */
export const Waits = createParamDecorator((_: unknown, context: ExecutionContext): boolean => {
  const { prefer } = context.getArgByIndex<FastifyRequest>(0).headers;
  return prefer === undefined || !/(^|,)\s*respond-async\s*($|[,;])/i.test(String(prefer));
});
