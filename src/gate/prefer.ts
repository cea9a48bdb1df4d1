import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';

const documentHeader: ParameterDecorator = (controller, method = '') => {
  const header = ApiHeader({
    name: 'Prefer',
    required: false,
    description: '`respond-async` answers 202 without waiting for the commit.',
  });
  header(controller, method, Object.getOwnPropertyDescriptor(controller, method) as PropertyDescriptor);
};

/** Whether the request waits for the commit, which it does unless it says `Prefer: respond-async`. */
export const Waits = createParamDecorator(
  (_: unknown, context: ExecutionContext): boolean => {
    const { prefer } = context.getArgByIndex<FastifyRequest>(0).headers;
    return prefer === undefined || !/(^|,)\s*respond-async\s*($|[,;])/i.test(String(prefer));
  },
  [documentHeader],
);
