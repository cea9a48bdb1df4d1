import { applyDecorators } from '@nestjs/common';
import { ApiExtension } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { NARROW_ROLES, type OperatorRole } from '../config/operator-roles';
import { Configured } from './route-config';

/** Who may call a route: `anyone`, a `user` with a token, a browser with the queues' `pass`, or operators in one of these roles. */
export type Callers = 'anyone' | 'user' | 'pass' | OperatorRole[];

declare module 'fastify' {
  interface FastifyContextConfig {
    callers?: Callers;
  }
}

type Declaration = ['anyone' | 'user' | 'operator'] | [OperatorRole, ...OperatorRole[]];

export const EVERY_OPERATOR: OperatorRole[] = ['admin', ...NARROW_ROLES];

/**
 * Says who may call a route, which every route must. `operator` is any admin token. Otherwise name the roles, to which
 * `admin` is added. A merchandiser gets no route whose answer can name a user, and only finance one that spends a wallet.
 */
export function For(...who: Declaration): MethodDecorator {
  const callers = callersOf(who);
  return applyDecorators(Configured({ callers }), ApiExtension('x-callers', callers));
}

function callersOf(who: Declaration): Callers {
  const [first] = who;
  if (first === 'anyone' || first === 'user') return first;
  const named = new Set<string>(['admin', ...who]);
  return EVERY_OPERATOR.filter((role) => first === 'operator' || named.has(role));
}

/** Says who may call the routes that start with `prefix` and are added from now on, for those that no controller has. */
export function declareRoutes(fastify: FastifyInstance, prefix: string, callers: Callers): void {
  fastify.addHook('onRoute', (route) => {
    if (route.url.startsWith(prefix)) route.config = { callers, ...route.config };
  });
}
