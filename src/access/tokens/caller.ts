import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Refusal } from '../../platform';

export type Caller = NonNullable<FastifyRequest['caller']>;

/** Why a caller may not go on, or nothing if they may. */
export type MaybeRefusal = Refusal | undefined;

/** The user whose token came with the request. */
export const User = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.getArgByIndex<FastifyRequest>(0).caller,
);

/** The name of the admin token that asks. */
export const OperatorName = createParamDecorator(
  (_: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<FastifyRequest>().operator?.name,
);
